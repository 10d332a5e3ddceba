"""Hugging Face encoders, and the checkpoints that other tools released."""
