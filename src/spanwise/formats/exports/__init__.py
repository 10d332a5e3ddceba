"""Results in the formats of other tools. Each writer streams, and keeps users' text as text."""
