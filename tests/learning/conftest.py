"""What only a GPU would run, on the CPU."""

from contextlib import nullcontext

import pytest
import torch
from torch.overrides import TorchFunctionMode

from spanwise.learning.encoders.batcher import Batcher
from spanwise.learning.task import TaskModel
from spanwise.learning.training import hardware, trainer


class CudaRules(TorchFunctionMode):
    """CUDA's autocast runs these in fp32 and the CPU's does not, so other types meet after them."""

    NAMES = "exp log pow softmax log_softmax logsumexp sum cumsum norm layer_norm softplus".split()

    def __torch_function__(self, function, _, arguments=(), keywords=None):
        if getattr(function, "__name__", "") in self.NAMES and arguments[0].is_floating_point():
            arguments = (arguments[0].float(), *arguments[1:])
        return function(*arguments, **keywords or {})


@pytest.fixture
def half_precision(monkeypatch):
    """Each batch runs in bf16 and in fp16, with no head spared. Gives the list of their losses."""
    totals = []

    def call(model, batch):
        both = []
        for kind in (torch.bfloat16, torch.float16):
            with torch.autocast("cpu", kind, cache_enabled=False), CudaRules():
                both.append(torch.nn.Module.__call__(model, batch))
            totals.append(sum(loss.item() for loss in both[-1].values()))
        return {name: sum(losses[name].float() for losses in both) for name in both[0]}

    monkeypatch.setattr(hardware, "autocast", lambda *_, **__: nullcontext())
    monkeypatch.setattr(TaskModel, "__call__", call)
    return totals


@pytest.fixture
def dev_batches(monkeypatch):
    """After its first time, dev is scored as on a GPU. Gives the list of the batches' sizes."""
    sizes, on_a_gpu, run = [], iter([False]), Batcher._run

    def counted(batcher, batch, length):
        sizes.append(len(batch))
        run(batcher, batch, length)

    monkeypatch.setattr(trainer, "batches_windows", lambda device: next(on_a_gpu, True))
    monkeypatch.setattr(Batcher, "_run", counted)
    return sizes
