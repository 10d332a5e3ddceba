"""Sentences, words, subwords and windows, each with exact offsets into the untouched text."""
