"""Readers and writers of files and data sets."""
