"""Typed mentions, coreference and relations from one encoder pass."""
