"""The task `glue`: a class or a number for one text or a pair, from BERT's pooled first piece."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from msgspec import Meta
from torch import Tensor

from spanwise.arrays import Arrays, Floats
from spanwise.errors import DataError, warn
from spanwise.formats.datasets import DatasetReader, Labelled
from spanwise.formats.datasets.details import GlueMetric, GlueRow
from spanwise.formats.datasets.items import require_graded
from spanwise.formats.labels import distinct_labels
from spanwise.learning.batching import as_tensors, padded_pieces
from spanwise.learning.encoder import Encoder
from spanwise.learning.layers.losses import span_loss
from spanwise.learning.layers.pooling import PooledClassifier
from spanwise.learning.recipe import DataSource, Recipe, Section, Share, parse_section
from spanwise.learning.record_task import RecordTask, Runner
from spanwise.learning.released import load_pooler
from spanwise.learning.task import Stage, TaskModel
from spanwise.learning.weights import encoder_of, load_weights
from spanwise.metrics.glue import score_glue_classes, score_similarities
from spanwise.runtime.class_pass import CLASS_STAGE, GlueSettings
from spanwise.runtime.folder import ModelFolder
from spanwise.text.joined import joined_inputs
from spanwise.text.pieces import PieceTokenizer

_INPUTS = ("piece_ids", "piece_cases", "piece_segments")
_SELECTED_BY: dict[GlueMetric, tuple[str, ...]] = {
    "accuracy": ("accuracy",),
    "matthews": ("matthews",),
    "accuracy_and_f1": ("accuracy", "f1"),
    "correlation": ("pearson", "spearman"),
}


class GlueOptions(Section, frozen=True, kw_only=True):
    """docs/tasks.md explains each key."""

    window: Annotated[int, Meta(ge=16)] | None = None
    metric: GlueMetric | None = None
    dropout: Share = 0.1


class GlueModel(TaskModel):
    def __init__(self, encoder: Encoder, settings: GlueSettings, options: GlueOptions) -> None:
        super().__init__()
        self.encoder, self.loss_weights = encoder, {"label": 1.0}
        self.head = PooledClassifier(
            encoder.width, len(settings.written) or 1, dropout=options.dropout
        )
        self.stages = {CLASS_STAGE: Stage(dict.fromkeys(_INPUTS, ("piece",)), ("class_logits",))}
        if settings.bounds:
            self.head.classify.bias.data.fill_(sum(settings.bounds) / 2)

    def classify(self, **pieces: Tensor) -> tuple[Tensor]:
        return (self._logits({name: row.unsqueeze(0) for name, row in pieces.items()})[0],)

    def forward(self, batch: dict[str, Any]) -> dict[str, Tensor]:
        logits, gold = self._logits(batch), batch["gold"]
        if gold.is_floating_point():
            return {"label": (logits[:, 0].float() - gold).square().sum()}
        return {"label": span_loss(logits, gold)}

    def _logits(self, batch: dict[str, Any]) -> Tensor:
        ids, cases, segments = (batch[name] for name in _INPUTS)
        logits: Tensor = self.head(self.encoder(ids, cases, batch.get("mask"), segments))
        return logits


class GlueTask(RecordTask[tuple[Arrays, float], GlueOptions, GlueSettings]):
    name, stage = "glue", CLASS_STAGE
    options, settings_type = GlueOptions, GlueSettings
    defaults: ClassVar = {"base": "reader-en", "batch_size": 16, "encoder_lr": 1e-4}
    headline_metrics = ("glue_score",)
    metrics = (*headline_metrics, "accuracy", "f1", "matthews", "pearson", "spearman")

    @staticmethod
    def read(path: Path, reader: DatasetReader) -> list[Labelled]:
        return require_graded(_read(path, reader))

    @staticmethod
    def sample(
        records: Sequence[Labelled], shots: int, random: np.random.Generator
    ) -> list[Labelled]:
        """`shots` records of each class, or in all for a regression."""
        by_class: dict[str | None, list[Labelled]] = {}
        for index in random.permutation(len(records)):
            by_class.setdefault(records[index].document.label, []).append(records[index])
        return [record for group in by_class.values() for record in group[:shots]]

    @staticmethod
    def build(encoder: Encoder, settings: GlueSettings, options: GlueOptions) -> GlueModel:
        return GlueModel(encoder, settings, options)

    @classmethod
    def start(cls, recipe: Recipe, base: ModelFolder | str, records: Sequence[Labelled]) -> Self:
        """A base of this task keeps its last layer if it has all of the data's classes."""
        options = parse_section(recipe.model, GlueOptions, "The recipe's [model]")
        encoder, tokenizer = encoder_of(base, dropout=recipe.encoder_dropout)
        known = cls.inherited(base)
        window = options.window or (known.window if known else min(128, encoder.max_pieces))
        encoder.check_window(window)
        settings = _new_settings(records, options.metric, window, encoder.max_pieces, known)
        model = cls.build(encoder, settings, options)
        if isinstance(base, str):
            load_pooler(model.head.pooler, base)
        elif known:
            same = known.written == settings.written
            load_weights(model, base, fresh=() if same else ("head.classify.",))
        return cls(model, tokenizer, options, settings)

    @staticmethod
    def score(runner: Runner[GlueSettings], records: Sequence[Labelled]) -> dict[str, float]:
        settings, outputs = runner.settings, _outputs(runner, records)
        if settings.bounds:
            scores = score_similarities(np.array(list(map(_number, records))), outputs[:, 0])
        else:
            gold = [_written(record, _classes(settings)) for record in records]
            if strange := sorted(set(gold) - set(settings.written)):
                warn(f"Unknown labels count as missed: {', '.join(strange[:5])}.")
            scores = score_glue_classes(gold, [settings.written[i] for i in outputs.argmax(axis=1)])
        chosen = [scores[name] for name in _SELECTED_BY[settings.metric] if name in scores]
        return {"glue_score": float(np.mean(chosen)), **scores}

    @staticmethod
    def submit(runner: Runner[GlueSettings], path: Path, reader: DatasetReader) -> str:
        records, settings = _read(path, reader), runner.settings
        lines = ["index\tprediction\n"]
        for number, (record, output) in enumerate(
            zip(records, _outputs(runner, records), strict=True)
        ):
            if settings.bounds:
                label = f"{np.clip(output[0], *settings.bounds):.3f}"
            else:
                label = " ".join(settings.written[output.argmax()].split())
            name = next(
                n for n in (_row(record).index, record.document.id, number) if n not in (None, "")
            )
            lines.append(f"{' '.join(str(name).split())}\t{label}\n")
        return "".join(lines)

    def examples(
        self, records: Sequence[Labelled], source: DataSource, random: np.random.Generator
    ) -> list[tuple[Arrays, float]]:
        settings = self.own_settings
        gold = (
            _number(r)
            if settings.bounds
            else settings.written.index(_written(r, _classes(settings)))
            for r in records
        )
        return list(zip(_inputs(records, settings, self.tokenizer), gold, strict=True))

    def check(self, records: Sequence[Labelled]) -> None:
        _check_shape(records, self.own_settings)
        if self.own_settings.bounds:
            for record in records:
                _number(record)

    def length(self, example: tuple[Arrays, float]) -> int:
        return len(example[0]["piece_ids"])

    def collate(self, examples: Sequence[tuple[Arrays, float]]) -> dict[str, Any]:
        batch = padded_pieces([inputs for inputs, _ in examples], self.own_settings.window)
        kind = np.float32 if self.own_settings.bounds else np.int64
        batch["gold"] = np.array([gold for _, gold in examples], dtype=kind)
        return {**as_tensors(batch), "counts": {"label": len(examples)}}

    def sample_inputs(self) -> dict[str, Arrays]:
        inputs, _ = joined_inputs(self.tokenizer, ["I saw it.", "A lot."], self.own_settings.window)
        return {CLASS_STAGE: {name: inputs[name] for name in _INPUTS}}


def _read(path: Path, reader: DatasetReader) -> list[Labelled]:
    """Any text with a class counts as a row of one text."""
    items = []
    for item in reader.read(path):
        if not isinstance(item.detail, GlueRow):
            label = item.document.label
            if label is None and item.data_format not in ("spanwise", "csv", "xlsx"):
                raise DataError(
                    f"{item.place}: this is {item.data_format} data. Give GLUE's tables, or texts "
                    "with a `label`."
                )
            item = replace(
                item, detail=GlueRow((item.document.text,), label), graded=label is not None
            )
        items.append(item)
    return items


def _row(record: Labelled) -> GlueRow:
    assert isinstance(record.detail, GlueRow)
    return record.detail


def _number(record: Labelled) -> float:
    try:
        number = float(str(_row(record).label))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise DataError(f"{record.place}: a regression needs a number, not {_row(record).label!r}.")
    return number


def _classes(settings: GlueSettings) -> dict[str, str]:
    """From each class as the training data wrote it to its name."""
    return dict(zip(settings.written, settings.class_labels, strict=True))


def _written(record: Labelled, classes: dict[str, str]) -> str:
    """The record's class as the model writes it: "positive" may be "1" there."""
    label = str(_row(record).label)
    named = (written for written, name in classes.items() if name == record.document.label)
    return label if label in classes else next(named, label)


def _usual_metric(records: Sequence[Labelled], base: GlueSettings | None) -> GlueMetric:
    """Labels that are numbers ask for a regression if some have a fraction, or the base is one."""
    try:
        numbers = list(map(_number, records))
    except DataError:
        return _row(records[0]).metric
    is_regression = (base and base.bounds) or not all(number.is_integer() for number in numbers)
    return "correlation" if is_regression else _row(records[0]).metric


def _new_settings(
    records: Sequence[Labelled],
    metric: GlueMetric | None,
    window: int,
    max_window: int,
    base: GlueSettings | None,
) -> GlueSettings:
    first = _row(records[0])
    metric, bounds, names = metric or _usual_metric(records, base), None, dict[str, str]()
    if metric == "correlation":
        numbers = list(map(_number, records))
        bounds = min(numbers), max(numbers)
    else:
        for record in sorted(records, key=lambda record: str(_row(record).label)):
            written = _written(record, names)
            names.setdefault(written, record.document.label or written)
        distinct_labels(list(names))
        known = _classes(base) if base else {}
        if all(_written(record, known) in known for record in records):
            names = known
        if len(names) < 2:
            raise DataError("The training data has one class, and classifying needs at least two.")
    return GlueSettings(
        head="classes",
        window=window,
        find_window=window,
        max_window=max_window,
        longest_span=1,
        class_labels=dict.fromkeys(names.values(), ""),
        written=list(names),
        n_texts=len(first.texts),
        metric=metric,
        bounds=bounds,
    )


def _check_shape(records: Sequence[Labelled], settings: GlueSettings) -> None:
    if odd := [record for record in records if len(_row(record).texts) != settings.n_texts]:
        wanted = "single texts" if settings.n_texts == 1 else "pairs of texts"
        raise DataError(f"{odd[0].place}: the model reads {wanted}, and this record is none.")


def _inputs(
    records: Sequence[Labelled], settings: GlueSettings, tokenizer: PieceTokenizer
) -> list[Arrays]:
    _check_shape(records, settings)
    made = [joined_inputs(tokenizer, _row(record).texts, settings.window) for record in records]
    if cut := [record for record, (_, whole) in zip(records, made, strict=True) if not whole]:
        warn(f"Records that lose their ends to `model.window`, as {cut[0].place}: {len(cut)}.")
    return [{name: inputs[name] for name in _INPUTS} for inputs, _ in made]


def _outputs(runner: Runner[GlueSettings], records: Sequence[Labelled]) -> Floats:
    """(record, class), or (record, 1) for a regression."""
    inputs = _inputs(records, runner.settings, runner.tokenizer)
    return np.array(
        runner.map(lambda x: runner.backend.run(CLASS_STAGE, x)["class_logits"], inputs)
    )
