"""The file that gives the shapes of a model's encoder and heads."""

from typing import Any, Generic, TypeVar

import msgspec

from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.training.recipe import Section
from spanwise.runtime.folder import ARCHITECTURE, ModelFolder

S = TypeVar("S", bound=Section)


class Architecture(msgspec.Struct, Generic[S]):
    heads: S
    encoder: dict[str, Any]


def read_architecture(folder: ModelFolder, shape: type[S]) -> Architecture[S]:
    saved = msgspec.json.decode(folder.file(ARCHITECTURE).read_bytes())
    return Architecture(msgspec.convert(saved["heads"], shape), saved["encoder"])


def architecture_file(options: S, shape: type[S], encoder: Encoder) -> dict[str, bytes]:
    """It keeps those of the options that `shape` has."""
    heads = {key: getattr(options, key) for key in shape.__struct_fields__}
    content = msgspec.json.encode({"heads": heads, "encoder": encoder.config})
    return {ARCHITECTURE: msgspec.json.format(content) + b"\n"}
