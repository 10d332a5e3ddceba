"""Span representations, scorers and losses that tasks compose."""
