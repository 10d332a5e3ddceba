"""The task heads inside other tools' checkpoints. All foreign weight names are kept here."""

import torch
from safetensors import safe_open
from torch import Tensor
from transformers.utils.hub import cached_file

from spanwise.runtime.reader_settings import Head

_PREFIXES: dict[Head, str] = {"pmr": "span_transfer.", "start_end": "qa_outputs."}
SPAN_BOUNDARY_HEAD = "cls.pair_target_predictions."  # SpanBERT's
COPY_HEAD = ""  # CorefBERT's one weight stands at the top
PMR_HEAD = _PREFIXES["pmr"]


def released_head(base: str) -> tuple[Head, dict[str, Tensor]] | None:
    """The kind and weights of a checkpoint's reader head, if it has one."""
    weights = saved_weights(base, tuple(_PREFIXES.values()))
    for head, prefix in _PREFIXES.items():
        if own := {k.removeprefix(prefix): v for k, v in weights.items() if k.startswith(prefix)}:
            return head, own
    return None


def saved_weights(base: str, prefixes: tuple[str, ...]) -> dict[str, Tensor]:
    """A Hugging Face checkpoint's weights whose names start so."""
    if path := _file(base, "model.safetensors"):
        with safe_open(path, framework="pt") as saved:
            keys = saved.keys()
            return {key: saved.get_tensor(key) for key in keys if key.startswith(prefixes)}
    if path := _file(base, "pytorch_model.bin"):
        weights = torch.load(path, map_location="cpu", weights_only=True)
        return {key: value for key, value in weights.items() if key.startswith(prefixes)}
    return {}


def _file(base: str, name: str) -> str | None:
    try:
        return cached_file(base, name)
    except OSError:
        return None
