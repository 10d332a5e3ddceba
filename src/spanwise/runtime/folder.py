"""A model folder: a manifest, and the files whose checksums it holds."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec

from spanwise.errors import ModelError
from spanwise.formats.files import write_atomically
from spanwise.formats.records import explain
from spanwise.runtime.hub import fetch, is_hub_id, split_revision
from spanwise.text.subwords import SubwordTokenizer

T = TypeVar("T")
Precision = Literal["int8", "fp32"]

FORMAT = 1
MANIFEST = "spanwise.json"
TOKENIZER = "tokenizer.json"
ARCHITECTURE = "architecture.json"
WEIGHTS = "model.safetensors"
CARD = "README.md"
RECIPE = "recipe.toml"
BUNDLED = Path(__file__).parent.parent / "models"


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    task: str
    language: str | None = None
    precision: Precision | None = None  # of the ONNX graphs; None until there are some
    settings: dict[str, Any]  # the task's own
    files: dict[str, str] = {}  # name to SHA-256


@dataclass(frozen=True, slots=True)
class ModelFolder:
    path: Path
    manifest: Manifest

    @staticmethod
    def open(path: Path) -> ModelFolder:
        if not (path / MANIFEST).is_file():
            raise ModelError(
                f"{path} is not a spanwise model: it has no {MANIFEST}. A model folder comes from "
                "`spanwise train`; if that run was interrupted, give the same command again."
            )
        try:
            fields = msgspec.json.decode((path / MANIFEST).read_text("utf-8-sig"), type=dict)
            version = fields.get("format")
            if isinstance(version, int) and version > FORMAT:
                raise ModelError(
                    f"The model {path} has format {version}, which is newer than format {FORMAT} "
                    "that this spanwise reads. Upgrade spanwise."
                )
            return ModelFolder(path, msgspec.convert(fields, Manifest))
        except msgspec.DecodeError as error:
            raise _damaged(path, f"{MANIFEST}: {explain(error)}") from None
        except (OSError, UnicodeDecodeError) as error:
            raise _damaged(path, f"{MANIFEST} cannot be read ({error})") from None

    @staticmethod
    def seal(path: Path, manifest: Manifest, files: Iterable[str]) -> ModelFolder:
        """Write the manifest over files that are in place. This is what completes a folder."""
        checksums = {name: _checksum(path / name) for name in sorted(files)}
        manifest = msgspec.structs.replace(manifest, files=checksums)
        write_atomically(
            path / MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"
        )
        return ModelFolder(path, manifest)

    def file(self, name: str) -> Path:
        """The path of one of the model's files, after checking that it is whole."""
        path = self.path / name
        if name not in self.manifest.files or Path(name).name != name or not path.is_file():
            raise self.damaged(f"{name} is missing")
        if _checksum(path) != self.manifest.files[name]:
            raise self.damaged(f"{name} is cut off or changed")
        return path

    def tokenizer(self) -> SubwordTokenizer:
        return SubwordTokenizer(self.file(TOKENIZER).read_text("utf-8"))

    def graph_name(self, stage: str) -> str:
        return graph_name(stage, self.manifest.precision)

    def graph_file(self, name: str) -> Path:
        """As `file`, and the graph's weights are checked too where they lie beside it."""
        if data_name(name) in self.manifest.files:
            self.file(data_name(name))
        return self.file(name)

    def settings(self, task: str, schema: type[T]) -> T:
        if self.manifest.task != task:
            raise self.other_task(task)
        try:
            return msgspec.convert(self.manifest.settings, schema)
        except msgspec.ValidationError as error:
            raise self.damaged(f"the settings in {MANIFEST}: {explain(error)}") from None

    def other_task(self, needed: str) -> ModelError:
        return ModelError(
            f"The model {self.path} was trained for the task {self.manifest.task!r}, "
            f"and this needs a {needed!r} model."
        )

    def damaged(self, cause: str) -> ModelError:
        return _damaged(self.path, cause)


def graph_name(stage: str, precision: Precision | None) -> str:
    return f"{stage}.{precision}.onnx"


def data_name(graph: str) -> str:
    """The file that has the weights of a graph over 2 GB."""
    return f"{graph}.data"


def bundled_names() -> list[str]:
    """A model in another's folder is named by its path, as in "reader-en/claims"."""
    folders = (manifest.parent.relative_to(BUNDLED) for manifest in BUNDLED.rglob(MANIFEST))
    return sorted(folder.as_posix() for folder in folders)


def find_model(model: str | os.PathLike[str]) -> Path | None:
    """The folder of a bundled name, a path or a hub id; None if it is none of these.

    A bundled name wins over a folder of that name, which is then spelled "./name".
    """
    if isinstance(model, str) and model in bundled_names():
        return BUNDLED / model
    if (path := Path(model).expanduser()).is_dir():
        return path
    if isinstance(model, str) and model.partition("/")[0] in bundled_names():
        raise no_such_model(model)  # on the hub, anyone could own that name
    return _download(os.fspath(model)) if is_hub_id(model) else None


def open_model(model: str | os.PathLike[str]) -> ModelFolder:
    path = find_model(model)
    if path is None:
        raise no_such_model(model)
    return ModelFolder.open(path)


def no_such_model(model: str | os.PathLike[str]) -> ModelError:
    return ModelError(
        f"There is no model {os.fspath(model)!r}: it is not a folder, a bundled model "
        f"({', '.join(bundled_names())}) or a spanwise model that the hub can serve. A private "
        "one needs `hf auth login`."
    )


def _download(hub_id: str) -> Path | None:
    from huggingface_hub import snapshot_download

    try:
        manifest = fetch(hub_id, MANIFEST)
    except ModelError:
        if fetch(hub_id, "config.json"):  # another tool's checkpoint, which is in the cache
            return None
        raise
    if manifest is None:
        return None
    name, files = split_revision(hub_id)[0], list(ModelFolder.open(manifest.parent).manifest.files)
    try:
        snapshot_download(name, revision=manifest.parent.name, allow_patterns=[*files, CARD])
    except Exception as error:
        raise ModelError(f"The download of {hub_id} failed: {error}") from None
    return manifest.parent


def _damaged(path: Path, cause: str) -> ModelError:
    return ModelError(f"The model {path} is damaged: {cause}. Copy, install or train it again.")


def _checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
