"""The torch side of the runtime's back-end protocol."""

import torch

from spanwise.arrays import Arrays
from spanwise.learning.task import TaskModel
from spanwise.runtime.stopping import raise_if_stopped


class TorchBackend:
    """Runs a model's stages wherever the model is."""

    def __init__(self, model: TaskModel) -> None:
        self._model = model.eval()
        self._device = next(model.parameters()).device

    def run(self, stage: str, inputs: Arrays) -> Arrays:
        raise_if_stopped()
        wanted = self._model.stages[stage].axes
        tensors = {name: torch.tensor(inputs[name], device=self._device) for name in wanted}
        with torch.no_grad():
            outputs = getattr(self._model, stage)(**tensors)
        names = self._model.stages[stage].outputs
        return {name: tensor.cpu().numpy() for name, tensor in zip(names, outputs, strict=True)}
