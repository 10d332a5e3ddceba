"""Judging claims against a passage, and finding the spans of types that are given in words."""
