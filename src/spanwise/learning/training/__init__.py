"""The one training loop, with its recipe, data, schedule and checkpoints."""
