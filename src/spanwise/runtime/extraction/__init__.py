"""`Extractor`, and a predictor for each kind of model that it runs."""
