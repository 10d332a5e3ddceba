"""Windows of unequal length as one batch of tensors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from accelerate.utils import send_to_device

from spanwise.arrays import Arrays

_LENGTH_STEP = 16  # kernels are compiled for each shape, so there should be few


def padded_subwords(windows: Sequence[Arrays], longest: int) -> Arrays:
    """The windows' "piece_" arrays as (batch, subword), and a "mask" that is False on padding."""
    lengths = np.array([len(window["piece_ids"]) for window in windows])
    width = min(-(-lengths.max() // _LENGTH_STEP) * _LENGTH_STEP, longest)
    batch: Arrays = {"mask": np.arange(width) < lengths[:, None]}
    for name in (name for name in windows[0] if name.startswith("piece_")):
        batch[name] = np.zeros((len(windows), width), dtype=np.int64)
        batch[name][batch["mask"]] = np.concatenate([window[name] for window in windows])
    return batch


def padded_rows(rows: torch.Tensor) -> torch.Tensor:
    """(row, width), with rows of zeros added so that their number takes few values."""
    return torch.nn.functional.pad(rows, (0, 0, 0, -len(rows) % _LENGTH_STEP))


def masked_pieces(
    window: Arrays, random: np.random.Generator, *, share: float, mask_id: int | None
) -> Arrays:
    """A copy of a window's inputs, with that share of its words' subwords hidden."""
    ids = window["piece_ids"].copy()
    words = ids[window["first_pieces"][0] : window["last_pieces"][-1] + 1]
    if mask_id is not None:
        words[random.random(len(words)) < share] = mask_id
    return window | {"piece_ids": ids}


def tensors_beside(tensor: torch.Tensor, value: Any) -> Any:
    """As `as_tensors`, on that tensor's device."""
    return send_to_device(as_tensors(value), tensor.device)


def as_tensors(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: as_tensors(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_tensors(item) for item in value]
    return torch.from_numpy(value) if isinstance(value, np.ndarray) else value
