"""The glue task, as the trainer and the commands see it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from msgspec import Meta
from torch import Tensor

from spanwise.arrays import Arrays, Floats
from spanwise.errors import DataError, warn
from spanwise.formats.datasets import DatasetReader, Labelled
from spanwise.formats.datasets.details import GlueMetric
from spanwise.formats.datasets.items import require_graded
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.encoders.released import load_pooler
from spanwise.learning.layers.losses import span_loss
from spanwise.learning.layers.pooling import PooledClassifier
from spanwise.learning.storage.weights import encoder_of, load_weights
from spanwise.learning.task import Stage, TaskModel
from spanwise.learning.tasks.glue.rows import (
    class_names,
    glue_table,
    new_settings,
    number_of,
    read_rows,
    row_of,
    written_class,
)
from spanwise.learning.tasks.record_task import RecordTask, Runner
from spanwise.learning.training.padding import as_tensors, padded_subwords
from spanwise.learning.training.recipe import DataSource, Recipe, Section, Share, parse_options
from spanwise.metrics.glue import score_glue_classes, score_similarities
from spanwise.runtime.folder import ModelFolder
from spanwise.runtime.reading.class_predictor import CLASS_STAGE, GlueSettings
from spanwise.text.joined import joined_inputs
from spanwise.text.subwords import SubwordTokenizer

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

    def classify(self, **subwords: Tensor) -> tuple[Tensor]:
        return (self._logits({name: row.unsqueeze(0) for name, row in subwords.items()})[0],)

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
    name, stages = "glue", (CLASS_STAGE,)
    options, settings_type = GlueOptions, GlueSettings
    defaults: ClassVar = {"base": "reader-en", "batch_size": 16, "encoder_lr": 1e-4}
    headline_metrics = ("glue_score",)
    metrics = (*headline_metrics, "accuracy", "f1", "matthews", "pearson", "spearman")

    @staticmethod
    def read(path: Path, reader: DatasetReader) -> list[Labelled]:
        return require_graded(read_rows(path, reader))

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
        options = parse_options(recipe.model, GlueOptions)
        encoder, tokenizer = encoder_of(base, dropout=recipe.encoder_dropout)
        known = cls.inherited(base)
        window = options.window or (known.window if known else min(128, encoder.max_subwords))
        encoder.check_window(window)
        settings = new_settings(records, options.metric, window, encoder.max_subwords, known)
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
            scores = score_similarities(np.array(list(map(number_of, records))), outputs[:, 0])
        else:
            gold = [written_class(record, class_names(settings)) for record in records]
            if strange := sorted(set(gold) - set(settings.written)):
                warn(f"Unknown labels count as missed: {', '.join(strange[:5])}.")
            scores = score_glue_classes(gold, [settings.written[i] for i in outputs.argmax(axis=1)])
        chosen = [scores[name] for name in _SELECTED_BY[settings.metric] if name in scores]
        return {"glue_score": float(np.mean(chosen)), **scores}

    @staticmethod
    def submit(runner: Runner[GlueSettings], path: Path, reader: DatasetReader) -> str:
        records, settings = read_rows(path, reader), runner.settings
        labels = [
            f"{np.clip(output[0], *settings.bounds):.3f}"
            if settings.bounds
            else settings.written[output.argmax()]
            for output in _outputs(runner, records)
        ]
        return glue_table(zip(map(_row_id, records), labels, strict=True))

    def examples(
        self, records: Sequence[Labelled], source: DataSource, random: np.random.Generator
    ) -> list[tuple[Arrays, float]]:
        settings = self.own_settings
        gold = (
            number_of(r)
            if settings.bounds
            else settings.written.index(written_class(r, class_names(settings)))
            for r in records
        )
        return list(zip(_inputs(records, settings, self.tokenizer), gold, strict=True))

    def check(self, records: Sequence[Labelled]) -> None:
        _check_shape(records, self.own_settings)
        if self.own_settings.bounds:
            for record in records:
                number_of(record)

    def length(self, example: tuple[Arrays, float]) -> int:
        return len(example[0]["piece_ids"])

    def collate(self, examples: Sequence[tuple[Arrays, float]]) -> dict[str, Any]:
        batch = padded_subwords([inputs for inputs, _ in examples], self.own_settings.window)
        kind = np.float32 if self.own_settings.bounds else np.int64
        batch["gold"] = np.array([gold for _, gold in examples], dtype=kind)
        return {**as_tensors(batch), "counts": {"label": len(examples)}}

    def sample_inputs(self) -> dict[str, Arrays]:
        inputs, _ = joined_inputs(self.tokenizer, ["I saw it.", "A lot."], self.own_settings.window)
        return {CLASS_STAGE: {name: inputs[name] for name in _INPUTS}}


def _row_id(record: Labelled) -> str | int | None:
    return row_of(record).index or record.document.id


def _check_shape(records: Sequence[Labelled], settings: GlueSettings) -> None:
    if odd := [record for record in records if len(row_of(record).texts) != settings.n_texts]:
        wanted = "single texts" if settings.n_texts == 1 else "pairs of texts"
        raise DataError(f"{odd[0].place}: the model reads {wanted}, and this record is none.")


def _inputs(
    records: Sequence[Labelled], settings: GlueSettings, tokenizer: SubwordTokenizer
) -> list[Arrays]:
    _check_shape(records, settings)
    made = [joined_inputs(tokenizer, row_of(record).texts, settings.window) for record in records]
    if cut := [record for record, (_, whole) in zip(records, made, strict=True) if not whole]:
        warn(f"Records that lose their ends to `model.window`, as {cut[0].place}: {len(cut)}.")
    return [{name: inputs[name] for name in _INPUTS} for inputs, _ in made]


def _outputs(runner: Runner[GlueSettings], records: Sequence[Labelled]) -> Floats:
    """(record, class), or (record, 1) for a regression."""
    inputs = _inputs(records, runner.settings, runner.tokenizer)
    return np.array(
        runner.map(lambda x: runner.backend.run(CLASS_STAGE, x)["class_logits"], inputs)
    )
