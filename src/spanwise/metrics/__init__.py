"""Scores from 0 to 100, each summed over all documents before it is divided."""
