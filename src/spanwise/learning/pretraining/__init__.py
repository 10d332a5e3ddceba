"""Further pre-training of a Hugging Face encoder: masking schemes, objectives and the run."""
