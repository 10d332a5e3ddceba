"""Pre-training corpora, from Wikipedia and from plain text."""
