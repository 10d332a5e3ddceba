"""Many documents: parallel runs that can resume, and the corpora that pre-training reads."""
