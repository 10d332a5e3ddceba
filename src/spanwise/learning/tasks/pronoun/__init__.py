"""The task `pronoun`: a masked LM scores each candidate in the pronoun's place."""
