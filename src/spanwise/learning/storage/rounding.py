"""Rounding to int8 that keeps what a short run has learned.

A bundled model's weights lie on int8's grid, and fine-tuning moves most of them by far less than
a step. Rounding to the nearest step would put them all back. Rounding up or down at random, in
proportion to the distance, keeps the change on average.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

_STEPS = 64  # on each side of zero in each row, as ONNX Runtime has for 7 bits
_LEAST_ALIGNMENT = 0.05  # 1 on the grid, and 0 for weights that know nothing of it


@contextmanager
def rounded_without_bias(model: nn.Module, *, smallest: int) -> Iterator[None]:
    """Meanwhile the model's matrices that lie near the grid lie on it. Others are left alone."""
    random = torch.Generator().manual_seed(0)
    linear = (layer.weight for layer in model.modules() if isinstance(layer, nn.Linear))
    originals = {weight: weight.data for weight in linear if weight.numel() >= smallest}
    try:
        for weight, values in originals.items():
            weight.data = _rounded(values, random)
        yield
    finally:
        for weight, values in originals.items():
            weight.data = values


def _rounded(weight: Tensor, random: torch.Generator) -> Tensor:
    step = (weight.abs().amax(dim=1, keepdim=True) / _STEPS).clamp(min=1e-12)
    places = weight / step
    if torch.cos(2 * math.pi * places).mean() < _LEAST_ALIGNMENT:
        return weight  # the nearest step is then unbiased too, and half as noisy
    chances = torch.rand(weight.shape, generator=random).clamp(1e-3, 1 - 1e-3)
    return (places + chances).floor().clamp(-_STEPS, _STEPS) * step
