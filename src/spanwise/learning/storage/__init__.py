"""A trained model as a folder: its weights, its card and its ONNX export."""
