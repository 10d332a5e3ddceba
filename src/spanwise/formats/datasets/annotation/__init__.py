"""Annotation tools: a document as their spans and links, and their files as documents again."""
