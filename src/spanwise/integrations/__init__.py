"""spanwise as a component of other frameworks."""
