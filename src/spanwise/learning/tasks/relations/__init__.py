"""The task `relations`: document-level relations between entities that are given."""
