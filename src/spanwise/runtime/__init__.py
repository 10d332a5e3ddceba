"""Inference: model folders, back ends, and the predictors of `Extractor` and `Reader`."""
