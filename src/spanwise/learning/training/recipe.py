"""A recipe: everything that decides a training run, as validated TOML with overrides."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta

from spanwise.errors import DataError, UsageError
from spanwise.formats.datasets import DatasetReader
from spanwise.formats.files import read_text
from spanwise.formats.records import explain, nearest
from spanwise.limits import MAX_UNPACKED_MB

FORMAT = 1

S = TypeVar("S", bound=msgspec.Struct)
Count = Annotated[int, Meta(ge=1)]
Amount = Annotated[float, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, lt=1)]


class Section(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A table of a recipe. docs/training.md explains each key."""


class DataSource(Section, frozen=True, kw_only=True):
    path: str
    repeat: Count = 1
    share: Annotated[float, Meta(gt=0, le=1)] = 1.0
    last_epoch: Count | None = None
    incomplete: bool = False
    credit: str | None = None


class Card(Section, frozen=True, kw_only=True):
    name: str | None = None
    summary: str | None = None
    language: str | None = None
    licence: str | None = None
    base_credit: str | None = None
    teachers: str | None = None
    limits: list[str] = []


class Recipe(Section, frozen=True, kw_only=True):
    format: int = FORMAT
    task: str
    base: str | None = None
    seed: Annotated[int, Meta(ge=0)] = 0

    train: list[DataSource] = []
    dev: list[DataSource] = []
    dev_share: Share = 0.1
    dev_half: Literal[1, 2] | None = None
    shots: Count | None = None
    data_format: str | None = None
    strict: bool = False
    max_unpacked_mb: Count = MAX_UNPACKED_MB

    epochs: Count | None = None
    max_steps: Count | None = None
    min_steps: Count | None = None
    batch_size: Count = 2
    accumulation: Count = 1
    step_size: Count | None = None
    step_pieces: Count | None = None
    encoder_lr: Amount = 5e-5
    head_lr: Amount = 5e-4
    warmup: Share = 0.06
    weight_decay: Amount = 0.01
    clip: Annotated[float, Meta(gt=0)] = 1.0
    encoder_dropout: Share = 0.0
    freeze_embeddings: bool = True
    freeze_layers: Annotated[int, Meta(ge=0)] = 0

    eval_every: Count | Annotated[float, Meta(gt=0, lt=1)] | None = None  # or a share of an epoch
    select_by: str | None = None
    patience: Count | None = None
    max_minutes: Annotated[float, Meta(gt=0)] | None = None
    checkpoint_every: Count = 200
    log_every: Count = 20
    tensorboard: bool = False

    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    export: Literal["int8", "fp32", "none"] = "int8"

    model: dict[str, Any] = {}  # checked by the task
    card: Card = Card()

    @property
    def reader(self) -> DatasetReader:
        return DatasetReader(self.data_format, self.strict, self.max_unpacked_mb, "train")

    @property
    def dev_reader(self) -> DatasetReader:
        return replace(self.reader, split="test", half=self.dev_half)

    def to_toml(self) -> str:
        import tomli_w

        return tomli_w.dumps(_without_nones(msgspec.to_builtins(self)))

    def identity(self) -> dict[str, Any]:
        """The keys that decide the weights. A resumed run may change any of the others."""
        free = {"max_minutes", "checkpoint_every", "log_every", "tensorboard", "export", "card"}
        free |= {"device", "precision", "strict", "max_unpacked_mb"}
        return {key: value for key, value in msgspec.to_builtins(self).items() if key not in free}


def load_recipe(
    task: str,
    config: Path | None,
    overrides: Mapping[str, Any],
    defaults: Mapping[str, Any] | None = None,
) -> Recipe:
    """The file's keys under the overrides, where "model.window" names a key of a table."""
    fields = dict(defaults or {}) | (_read_toml(config) if config else {})
    where = str(config) if config else "Training settings"
    if fields.setdefault("task", task) != task:
        raise UsageError(f"{where}: the recipe is for the task {fields['task']!r}, not {task!r}.")
    if type(version := fields.get("format", FORMAT)) not in (int, float) or version < FORMAT:
        raise UsageError(
            f"{where}: `format` must be a number, as in `format = 1`, not {version!r}."
        )
    if version != FORMAT:
        raise UsageError(
            f"{where}: the recipe has format {version!r}, and this spanwise reads format "
            f"{FORMAT}. Upgrade spanwise."
        )
    parse_section(_with_source_tables(fields), Recipe, where)  # blames the file for its own faults
    for dotted, value in overrides.items():
        table, _, key = dotted.partition(".")
        if key or (isinstance(value, Mapping) and table in ("model", "card")):
            known = fields.get(table)
            fields[table] = (known if isinstance(known, dict) else {}) | (
                {key: value} if key else value
            )
        elif value is not None:
            fields[table] = os.fspath(value) if isinstance(value, os.PathLike) else value
    recipe = parse_section(_with_source_tables(fields), Recipe, "Training settings")
    if not recipe.train:
        flag = "--data DIR" if task == "pretrain" else "--train FILE"
        raise UsageError(f"There is no training data. Give {flag}, or `train` in the recipe.")
    return recipe


def parse_section(fields: Mapping[str, Any], schema: type[S], where: str) -> S:
    try:
        return msgspec.convert(fields, schema)
    except msgspec.ValidationError as error:
        unknown = re.search(r"unknown field `(.*)`$", str(error))
        meant = nearest(unknown[1], schema.__struct_fields__) if unknown else None
        hint = (
            f"Did you mean `{meant}`?" if meant else "The pages on training in docs/ list the keys."
        )
        raise UsageError(f"{where}: {explain(error)}. {hint}") from None


def parse_options(fields: Mapping[str, Any], schema: type[S]) -> S:
    return parse_section(fields, schema, "The recipe's [model]")


def parse_inherited(given: Mapping[str, Any], shape: Section, schema: type[S]) -> S:
    """The [model] table for training a model further, whose `shape` cannot change."""
    fixed = msgspec.structs.asdict(shape)
    if changed := [key for key in fixed if given.get(key, fixed[key]) != fixed[key]]:
        raise UsageError(
            f"`model.{changed[0]}` is {fixed[changed[0]]} in the base model and cannot change. "
            "To choose another, start from a Hugging Face encoder with --base."
        )
    return parse_options({**given, **fixed}, schema)


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path}: not valid TOML: {error}.") from None
    except DataError as error:
        raise UsageError(str(error)) from None


def _with_source_tables(fields: dict[str, Any]) -> dict[str, Any]:
    """Lets `train` and `dev` be one path or a list of paths, as well as a list of tables."""
    expanded = dict(fields)
    for key in {"train", "dev"} & fields.keys():
        items = fields[key] if isinstance(fields[key], list | tuple) else [fields[key]]
        expanded[key] = [
            {"path": os.fspath(item)} if isinstance(item, str | os.PathLike) else item
            for item in items
        ]
    return expanded


def _without_nones(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nones(item) for key, item in value.items() if item is not None}
    return [_without_nones(item) for item in value] if isinstance(value, list) else value
