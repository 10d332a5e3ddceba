"""From scores to spans, chains and relations, in NumPy. Training evaluates through this too."""
