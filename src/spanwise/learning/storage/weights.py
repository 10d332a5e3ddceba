"""A model folder's weights: in full precision, or stored once inside its ONNX graphs.

A folder of the second kind has an index of the initializer that holds each weight. The index
file itself keeps the few weights that no graph holds as they are.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor, nn

from spanwise.arrays import Floats
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.encoders.masked_lm import MaskedLmEncoder
from spanwise.learning.storage.graph_files import read_initializers
from spanwise.learning.training.checkpoints import save_tensors
from spanwise.runtime.folder import ARCHITECTURE, WEIGHTS, ModelFolder
from spanwise.text.subwords import SubwordTokenizer

E = TypeVar("E", bound=Encoder)
WEIGHT_INDEX = "weight_index.safetensors"

_Initializers = dict[str, tuple[Floats, Floats | float]]  # the values, and their rounding step


def load_weights(model: nn.Module, folder: ModelFolder, *, fresh: tuple[str, ...] = ()) -> None:
    """Fill the model, but for the weights whose names start with one of `fresh`.

    A weight may have grown along an axis of labels; the saved values fill its first part.
    """
    full_precision = WEIGHTS in folder.manifest.files
    saved = load_file(folder.file(WEIGHTS)) if full_precision else _graph_weights(folder)
    for name, weight in model.state_dict().items():
        if name.startswith(fresh):
            continue
        if name not in saved or any(np.greater(saved[name].shape, weight.shape)):
            raise folder.damaged(f"the weight {name} is missing or has the wrong shape")
        weight[tuple(map(slice, saved[name].shape))] = saved[name]


def encoder_of(base: ModelFolder | str, *, dropout: float) -> tuple[Encoder, SubwordTokenizer]:
    """A Hugging Face encoder, or that of a spanwise model without its heads."""
    if isinstance(base, str):
        return Encoder.pretrained(base, dropout=dropout)
    if base.manifest.task != "pronoun":
        return saved_encoder(base, Encoder, dropout=dropout), base.tokenizer()
    whole = saved_encoder(base, MaskedLmEncoder, dropout=dropout)
    encoder = Encoder(whole.transformer.base_model)
    encoder.cases = whole.cases
    return encoder, base.tokenizer()


def saved_encoder(folder: ModelFolder, kind: type[E], *, dropout: float) -> E:
    config = json.loads(folder.file(ARCHITECTURE).read_bytes())["encoder"]
    encoder = kind.from_config(config, dropout=dropout)
    load_weights(nn.ModuleDict({"encoder": encoder}), folder)
    return encoder


def write_weight_index(model: nn.Module, graphs: Iterable[Path], path: Path) -> None:
    """Find each weight by its values, since exporters rename, transpose and merge them."""
    initializers = _initializers(graphs)
    index, rest = {}, {}
    for name, weight in model.state_dict().items():
        if place := _find(weight.cpu().numpy(), initializers):
            index[name] = place
        else:
            rest[name] = weight
    save_tensors(rest, path, {"index": json.dumps(index)})


def _find(weight: Floats, initializers: _Initializers) -> tuple[str, bool] | None:
    for key, (values, step) in initializers.items():
        for transposed, wanted in ((False, weight), (True, weight.T)):
            if values.shape == wanted.shape and (abs(values - wanted) <= 0.51 * step).all():
                return key, transposed
    return None


def _graph_weights(folder: ModelFolder) -> dict[str, Tensor]:
    graphs = [folder.graph_file(name) for name in folder.manifest.files if name.endswith(".onnx")]
    initializers = _initializers(graphs)
    weights = load_file(folder.file(WEIGHT_INDEX))
    with safe_open(folder.file(WEIGHT_INDEX), framework="pt") as saved:
        index = json.loads(saved.metadata()["index"])
    for name, (key, transposed) in index.items():
        values = initializers[key][0]
        weights[name] = torch.tensor(values.T if transposed else values)
    return weights


def _initializers(graphs: Iterable[Path]) -> _Initializers:
    found: _Initializers = {}
    for path in graphs:
        stored = read_initializers(path)
        for name, values in stored.items():
            key = f"{path.name}/{name}"
            if name.endswith("_quantized"):  # as ONNX Runtime's quantiser names the three parts
                stem = name.removesuffix("_quantized")
                scale, zero = stored[f"{stem}_scale"], stored.get(f"{stem}_zero_point", 0)
                found[key] = (values.astype(np.float32) - zero) * scale, scale
            elif values.dtype == np.float32:
                found[key] = values, 0.0
    return found
