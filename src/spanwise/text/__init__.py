"""Sentences, words, pieces and windows, each with exact offsets into the untouched text."""
