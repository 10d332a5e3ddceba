"""The claim model: whether a passage states a claim, and which spans have a type given in words."""
