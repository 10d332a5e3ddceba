"""The models behind HTTP. No request names a path or a model, and nothing is stored."""
