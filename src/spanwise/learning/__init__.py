"""Everything that needs torch: the trainer, the tasks, their layers and the ONNX export."""
