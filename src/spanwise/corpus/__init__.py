"""Many documents: parallel runs that can resume, merging, and preparing corpora."""
