"""Filling a record: a schema's fields as typed spans of one document."""
