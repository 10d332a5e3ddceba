"""Readers from other tools' checkpoints: converted once, then read from a cache without torch."""

import hashlib
import os
import re
from pathlib import Path

from spanwise.errors import require_extra
from spanwise.runtime.folder import (
    FORMAT,
    MANIFEST,
    ModelFolder,
    find_model,
    no_such_model,
)
from spanwise.runtime.hub import is_hub_id

_OF_THE_MODEL = re.compile(r"config|token|vocab|merges|\.(bin|safetensors|model)\b")


def cache_folder() -> Path:
    if "SPANWISE_CACHE" in os.environ:
        return Path(os.environ["SPANWISE_CACHE"])
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "spanwise")


def open_or_convert(model: str | os.PathLike[str]) -> ModelFolder:
    """A spanwise model, or the conversion of a start/end QA or PMR checkpoint."""
    if is_hub_id(model) and (_cached(model) / MANIFEST).exists():
        return ModelFolder.open(_cached(model))
    path = find_model(model)
    if path is None and not is_hub_id(model):
        raise no_such_model(model)
    if path and ((path / MANIFEST).exists() or not (path / "config.json").exists()):
        return ModelFolder.open(path)

    target = _cached(path or model)
    if not (target / MANIFEST).exists():
        require_extra("train", f"Converting {os.fspath(model)}, which is done once,")
        from spanwise.learning.tasks.reader.conversion import convert_checkpoint

        convert_checkpoint(os.fspath(path or model), target)
    return ModelFolder.open(target)


def foreign_checkpoint(model: str | os.PathLike[str]) -> str | None:
    """The name to give transformers, unless the model is spanwise's own or is nothing at all."""
    path = find_model(model)
    if path is None:
        return os.fspath(model) if is_hub_id(model) else None
    return str(path) if (path / "config.json").exists() and not (path / MANIFEST).exists() else None


def _cached(source: str | os.PathLike[str]) -> Path:
    """A hub id is converted once for good, and a folder again when one of its files changes."""
    identity = os.fspath(source)
    if isinstance(source, Path):
        own = (f for f in source.iterdir() if _OF_THE_MODEL.search(f.name))
        files = sorted((f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in own)
        identity = f"{source.resolve()} {files}"
    digest = hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:12]
    name = re.sub(r"[^\w.-]", "-", Path(source).name)
    return cache_folder() / f"readers-{FORMAT}" / f"{name}-{digest}"
