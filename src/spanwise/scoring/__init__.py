"""Benchmarks' files to metrics, and predictions to their submission formats."""
