"""The task `sentence-relations`: SpanBERT's method for TACRED, with its four feature modes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from msgspec import Meta
from torch import Tensor, nn

from spanwise.arrays import Arrays
from spanwise.decoding.calibration import Calibration
from spanwise.document import UNTYPED, Document
from spanwise.errors import DataError, UsageError, warn
from spanwise.formats.datasets import DatasetReader, Labelled
from spanwise.formats.datasets.sentence_pairs import NEGATIVE_LABELS, WRITTEN_LABEL, pair_relation
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.encoders.released import load_pooler
from spanwise.learning.layers.losses import span_loss
from spanwise.learning.layers.pooling import PooledClassifier
from spanwise.learning.storage.weights import encoder_of, load_weights
from spanwise.learning.task import Stage, TaskModel
from spanwise.learning.tasks.record_task import RecordTask, Runner
from spanwise.learning.training.padding import as_tensors, padded_subwords
from spanwise.learning.training.recipe import DataSource, Recipe, Section, Share, parse_options
from spanwise.metrics.labels import Directed, score_relation_classes
from spanwise.runtime.extraction.graph_settings import RelationType
from spanwise.runtime.extraction.sentence_predictor import (
    FeatureMode,
    SentencePredictor,
    SentenceSettings,
    marked_pair_inputs,
)
from spanwise.runtime.folder import ModelFolder
from spanwise.scoring.relations import read_pairs
from spanwise.text.subwords import SubwordTokenizer
from spanwise.view.progress import tracked

_INPUTS = ("piece_ids", "piece_cases", "piece_marks")
_MARK_SCALE = 0.05  # about the spread of a word embedding


class SentenceOptions(Section, frozen=True, kw_only=True):
    """docs/relations.md explains each key."""

    feature_mode: FeatureMode | None = None
    window: Annotated[int, Meta(ge=32)] = 128
    negative_label: str | None = None
    dropout: Share = 0.1


class SentenceModel(TaskModel):
    """SpanBERT takes unused vocabulary entries for its marks. Few tokenizers have any."""

    def __init__(self, encoder: Encoder, settings: SentenceSettings, *, dropout: float) -> None:
        super().__init__()
        self.encoder, self.loss_weights = encoder, {"class": 1.0}
        self.marks = nn.Embedding(settings.n_marks, encoder.cases.embedding_dim)
        nn.init.normal_(self.marks.weight, std=_MARK_SCALE)
        self.head = PooledClassifier(encoder.width, 1 + len(settings.classes), dropout=dropout)
        self.stages = {"classify": Stage(dict.fromkeys(_INPUTS, ("piece",)), ("class_logits",))}

    def classify(self, **subwords: Tensor) -> tuple[Tensor]:
        return (self._logits({name: row.unsqueeze(0) for name, row in subwords.items()})[0],)

    def forward(self, batch: dict[str, Any]) -> dict[str, Tensor]:
        return {"class": span_loss(self._logits(batch), batch["classes"])}

    def _logits(self, batch: dict[str, Any]) -> Tensor:
        words, marks = (
            self.encoder.embed(batch["piece_ids"], batch["piece_cases"]),
            batch["piece_marks"],
        )
        embedded = words.where((marks == 0).unsqueeze(-1), self.marks(marks))
        logits: Tensor = self.head(self.encoder.run(embedded, batch.get("mask"))[0])
        return logits


class SentenceRelationsTask(RecordTask[tuple[Arrays, int], SentenceOptions, SentenceSettings]):
    name, stages = "sentence-relations", ("classify",)
    options, settings_type = SentenceOptions, SentenceSettings
    defaults: ClassVar = {"base": "graph-en", "batch_size": 16, "encoder_lr": 1e-4}
    headline_metrics = ("relation_f1",)
    metrics = (*headline_metrics, "relation_precision", "relation_recall", "macro_f1")

    @staticmethod
    def read(path: Path, reader: DatasetReader) -> list[Labelled]:
        return read_pairs(path, reader)

    @classmethod
    def start(cls, recipe: Recipe, base: ModelFolder | str, records: Sequence[Labelled]) -> Self:
        """A base of this task keeps its marks, and its classes if the data has any of them."""
        encoder, tokenizer = encoder_of(base, dropout=recipe.encoder_dropout)
        defaults: dict[str, Any] = {"window": min(SentenceOptions().window, encoder.max_subwords)}
        if known := cls.inherited(base):
            defaults = {
                key: getattr(known, key) for key in ("window", "feature_mode", "negative_label")
            }
        options = parse_options(defaults | recipe.model, SentenceOptions)
        encoder.check_window(options.window)
        settings = _new_settings(options, [record.document for record in records], known)
        model = cls.build(encoder, settings, options)
        if isinstance(base, str):
            load_pooler(model.head.pooler, base)
        elif known:
            keeps_classes = _classes(settings)[: 1 + len(known.classes)] == _classes(known)
            load_weights(model, base, fresh=() if keeps_classes else ("head.classify.",))
        return cls(model, tokenizer, options, settings)

    @staticmethod
    def build(
        encoder: Encoder, settings: SentenceSettings, options: SentenceOptions
    ) -> SentenceModel:
        return SentenceModel(encoder, settings, dropout=options.dropout)

    @staticmethod
    def score(runner: Runner[SentenceSettings], records: Sequence[Labelled]) -> dict[str, float]:
        gold = (
            pair_relation(record.document, runner.settings.negative_label) for record in records
        )
        return score_relation_classes(zip(gold, _predictions(runner, records), strict=True))

    @staticmethod
    def submit(runner: Runner[SentenceSettings], path: Path, reader: DatasetReader) -> str:
        """An id and a label on each line, as SpanBERT writes and SemEval's scorer reads."""
        items, directed = read_pairs(path, reader, labelled=False), runner.settings.spells_direction
        lines = []
        for number, (item, found) in enumerate(
            zip(items, _predictions(runner, items), strict=True)
        ):
            label = runner.settings.negative_label
            if found:
                label = found[0] + ("(e2,e1)" if found[1] else "(e1,e2)") * directed
            fields = (number if item.document.id is None else item.document.id, label)
            lines.append("\t".join(" ".join(str(field).split()) for field in fields) + "\n")
        return "".join(lines)

    def examples(
        self, records: Sequence[Labelled], source: DataSource, random: np.random.Generator
    ) -> list[tuple[Arrays, int]]:
        settings = self.own_settings
        numbers = {relation: number for number, relation in enumerate(_classes(settings))}
        examples = [
            (
                _inputs(record, settings, self.tokenizer),
                numbers[pair_relation(record.document, settings.negative_label)],
            )
            for record in tracked(records, f"Preparing {source.path}")
        ]
        if full := sum(self.length(example) > settings.window - 4 for example in examples):
            warn(
                f"{source.path}: sentences that fill `model.window`, and may lose the words "
                f"furthest from their pair: {full}."
            )
        return examples

    def length(self, example: tuple[Arrays, int]) -> int:
        return len(example[0]["piece_ids"])

    def collate(self, examples: Sequence[tuple[Arrays, int]]) -> dict[str, Any]:
        batch = padded_subwords([inputs for inputs, _ in examples], self.own_settings.window)
        batch["classes"] = np.array([number for _, number in examples])
        return {**as_tensors(batch), "counts": {"class": len(examples)}}

    def sample_inputs(self) -> dict[str, Arrays]:
        ids = np.r_[self.tokenizer.frame.prefix, np.arange(7), self.tokenizer.frame.suffix]
        return {"classify": {"piece_ids": ids, "piece_cases": 0 * ids, "piece_marks": ids % 3}}


def _new_settings(
    options: SentenceOptions, documents: Sequence[Document], base: SentenceSettings | None
) -> SentenceSettings:
    types = sorted({entity.label for document in documents for entity in document.entities})
    mode = options.feature_mode or ("text" if types == [UNTYPED] else "ner")
    if mode != "text" and types == [UNTYPED]:
        raise UsageError(
            f"The feature mode {mode} needs entity types, and the data has none. Use text."
        )
    written = (d.meta.get(WRITTEN_LABEL) for d in documents if not d.relations)
    negative = options.negative_label or str(next(filter(None, written), NEGATIVE_LABELS[0]))
    counts = Counter(filter(None, (pair_relation(document, negative) for document in documents)))
    if not counts:
        raise DataError("The training data has no relations, so there is nothing to learn.")
    inherited = list(filter(None, _classes(base))) if base else []
    inherited = inherited if counts.keys() & inherited else []
    classes = list(dict.fromkeys(inherited + [relation for relation, _ in counts.most_common()]))
    names = list(dict.fromkeys(name for name, _ in classes))
    starts = ([entity.mentions[0].start for entity in d.entities] for d in documents)
    spelled = any(str(d.meta.get(WRITTEN_LABEL)).endswith("(e1,e2)") for d in documents)
    return SentenceSettings(
        feature_mode=mode,
        classes=[(names.index(name), backwards) for name, backwards in classes],
        negative_label=negative,
        subject_first=all(a <= b for a, b in starts) and (base is None or base.subject_first),
        spells_direction=spelled or any(backwards for _, backwards in classes),
        entity_labels=list(dict.fromkeys([*(base.entity_labels if base else []), *types])),
        relation_types=[RelationType(name) for name in names],
        window=options.window,
        overlap=0,
        longest_span=1,
        calibration=Calibration(min_score=0.0),  # the likeliest class is the answer
    )


def _classes(settings: SentenceSettings) -> list[Directed | None]:
    return [None, *((settings.relation_types[r].label, back) for r, back in settings.classes)]


def _inputs(record: Labelled, settings: SentenceSettings, tokenizer: SubwordTokenizer) -> Arrays:
    try:
        return marked_pair_inputs(record.document, settings, tokenizer)
    except DataError as error:
        raise DataError(f"{record.place}: {error}") from None


def _predictions(
    runner: Runner[SentenceSettings], records: Sequence[Labelled]
) -> list[Directed | None]:
    settings, classes = runner.settings, _classes(runner.settings)
    if unknown := settings.unknown_types(record.document for record in records):
        warn(f"Entity types that training never saw are read as no type: {', '.join(unknown)}.")
    sentences = SentencePredictor(settings, runner.tokenizer, runner.backend)

    def classify(record: Labelled) -> Directed | None:
        return classes[sentences.logits(_inputs(record, settings, runner.tokenizer)).argmax()]

    return runner.map(classify, records)
