"""Steps that put claims to the claim model: applying a schema, and checking a graph's edges."""
