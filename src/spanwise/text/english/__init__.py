"""What holds for English only: pronouns, a little grammar, and resolved text."""
