"""Prediction with no torch: model folders, back ends and the classes that users call."""
