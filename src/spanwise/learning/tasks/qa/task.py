"""The qa task, as the trainer and the commands see it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import msgspec
import numpy as np
from msgspec import Meta
from torch import Tensor

from spanwise.errors import DataError
from spanwise.formats.datasets import DatasetReader
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.encoders.released import load_head, released_head
from spanwise.learning.storage.architecture import architecture_file, read_architecture
from spanwise.learning.storage.weights import encoder_of, load_weights
from spanwise.learning.task import Stage, TaskModel
from spanwise.learning.tasks.qa.examples import QaExample, collate, record_examples
from spanwise.learning.tasks.qa.heads import CountHead, SpanHead, TagHead
from spanwise.learning.tasks.reader.model import READ
from spanwise.learning.tasks.reader.reading import ReadingTask
from spanwise.learning.tasks.reader.records import ReaderRecord
from spanwise.learning.training.data import warn_of_notes
from spanwise.learning.training.recipe import (
    Count,
    DataSource,
    Recipe,
    Section,
    Share,
    parse_options,
)
from spanwise.learning.training.spool import Spool
from spanwise.runtime.folder import ModelFolder
from spanwise.runtime.reading.qa_predictor import QaPredictor
from spanwise.runtime.reading.reader import DEFAULT_READER
from spanwise.runtime.reading.settings import ReaderSettings
from spanwise.view.progress import tracked

_UNTUNED_MARGIN = -1.0  # SpanBERT's threshold of 1, where dev has nothing to tune it on


class QaShape(Section, frozen=True, kw_only=True):
    head: Literal["span", "count", "tags"] = "span"
    most_spans: Count = 2
    tags: Literal["io", "bio"] = "io"


class QaOptions(QaShape, frozen=True, kw_only=True):
    """docs/tasks.md explains each key."""

    window: Annotated[int, Meta(ge=16)] = 384
    stride: Count | None = None
    question_pieces: Count | None = None
    longest_span: Count = 30
    min_margin: float | None = None
    abstains: bool = True
    dropout: Share = 0.1


class QaModel(TaskModel):
    def __init__(self, encoder: Encoder, options: QaOptions) -> None:
        super().__init__()
        self.encoder, self.loss_weights = encoder, {"answer": 1.0}
        self.head: SpanHead | TagHead
        if options.head == "tags":
            self.head = TagHead(encoder.width, len(options.tags), dropout=options.dropout)
        elif options.head == "count":
            sizes = options.longest_span, options.most_spans
            self.head = CountHead(encoder.transformer.config, *sizes, dropout=options.dropout)
        else:
            self.head = SpanHead(encoder.width, options.longest_span)
        self.stages = {"read": Stage(READ.axes, self.head.outputs)}

    def read(self, **window: Tensor) -> tuple[Tensor, ...]:
        ids, cases, segments, first, last = (window[name] for name in READ.axes)
        states = self.encoder(ids[None], cases[None], segments=segments[None])[0]
        return self.head.scores(states, first, last)

    def forward(self, batch: dict[str, Any]) -> dict[str, Tensor]:
        names = ("piece_ids", "piece_cases", "mask", "piece_segments")
        return {"answer": self.head.loss(self.encoder(*(batch[name] for name in names)), batch)}


class QaTask(ReadingTask[QaExample, QaOptions, QaModel]):
    defaults: ClassVar = {"base": DEFAULT_READER, "batch_size": 12}
    options = QaOptions
    predictor = QaPredictor
    headline_metrics = ("f1",)
    metrics = (*headline_metrics, "exact_match")
    _keeps_head = False

    @classmethod
    def read(
        cls, path: Path, reader: DatasetReader, *, graded: bool = True
    ) -> Sequence[ReaderRecord]:
        asked = Spool(
            replace(record, entity_labels={}, class_labels={})
            for record in super().read(path, reader, graded=graded)
            if record.document.questions
        )
        for record in asked:
            if any(question.options for question in record.document.questions):
                raise DataError(f"{record.place}: multiple choice suits the task `reader`.")
        if not asked:
            raise DataError(
                f"{path}: no record has `questions`. Such data suits the task `reader`."
            )
        return asked

    @classmethod
    def start(
        cls, recipe: Recipe, base: ModelFolder | str, records: Sequence[ReaderRecord]
    ) -> Self:
        """The head is the base's own, or else `span`, or `tags` for answers of several spans."""
        encoder, tokenizer = encoder_of(base, dropout=recipe.encoder_dropout)
        questions = (question for record in records for question in record.document.questions)
        # For each question, the most spans in an answer to it.
        spans = {max((1 + len(a.parts) for a in q.answers), default=0) for q in questions}
        usual: dict[str, Any] = {"head": "tags" if spans - {0, 1} else "span"}
        usual["window"] = min(QaOptions().window, encoder.max_subwords)
        weights: dict[str, Tensor] = {}
        own, margin = _own_options(base), _UNTUNED_MARGIN
        if isinstance(base, str):
            own, weights = _released_head(base)
        elif own:
            margin = own.pop("min_margin")
        taught = {"abstains": 0 in spans} if spans else {}
        options = parse_options(usual | own | taught | recipe.model, QaOptions)
        encoder.check_window(options.window)
        model = QaModel(encoder, options)
        shaped = own.keys() & set(QaShape.__struct_fields__)
        keeps_head = bool(own) and all(own[key] == getattr(options, key) for key in shaped)
        if keeps_head and isinstance(base, str):
            load_head(model.head, weights)
        elif keeps_head and isinstance(base, ModelFolder):
            load_weights(model, base)
        settings = _settings(options, encoder, margin if keeps_head else _UNTUNED_MARGIN)
        task = cls(model, tokenizer, options, settings)
        task._keeps_head = keeps_head
        return task

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        options = msgspec.convert(_own_options(folder), QaOptions)
        encoder = Encoder.from_config(read_architecture(folder, QaShape).encoder, dropout=0)
        model = QaModel(encoder, options)
        load_weights(model, folder)
        return cls(model, folder.tokenizer(), options, folder.settings("qa", ReaderSettings))

    def continues(self, base: ModelFolder | str) -> bool:
        return self._keeps_head

    def examples(
        self, records: Sequence[ReaderRecord], source: DataSource, random: np.random.Generator
    ) -> Sequence[QaExample]:
        notes: Counter[str] = Counter()
        found = Spool(
            example
            for record in tracked(records, f"Preparing {source.path}")
            for example in record_examples(record, self.reader_settings, self.tokenizer, notes)
        )
        warn_of_notes(source, notes)
        return found

    def augment(self, example: QaExample, random: np.random.Generator) -> QaExample:
        """The counting head learns a sample of the spans where they are more than it counts."""
        if self.reader_options.head != "count":
            return example
        drawn = random.permutation(len(example.parts))[: self.reader_options.most_spans]
        return replace(example, parts=[example.parts[index] for index in drawn])

    def collate(self, examples: Sequence[QaExample]) -> dict[str, Any]:
        options = self.reader_options
        return collate(
            examples, options.window, len(options.tags) if options.head == "tags" else None
        )

    def files(self) -> dict[str, bytes]:
        return architecture_file(self.reader_options, QaShape, self.model.encoder)


def _own_options(base: ModelFolder | str) -> dict[str, Any]:
    """What a model of this task was trained with; nothing for any other base."""
    if isinstance(base, str) or base.manifest.task != "qa":
        return {}
    settings = msgspec.to_builtins(base.settings("qa", ReaderSettings))
    kept = {key: settings[key] for key in QaOptions.__struct_fields__ if key in settings}
    return kept | dict(msgspec.to_builtins(read_architecture(base, QaShape).heads))


def _released_head(base: str) -> tuple[dict[str, Any], dict[str, Tensor]]:
    """The options that a checkpoint's own head has, and its weights."""
    kind, weights = released_head(base) or (None, {})
    if kind == "count":
        counts = weights.get("qa_classifier.bias", range(3))
        return {"head": "count", "most_spans": len(counts) - 1}, weights
    if kind == "start_end":
        return {"head": "span"}, {f"qa_outputs.{key}": value for key, value in weights.items()}
    return {}, {}


def _settings(options: QaOptions, encoder: Encoder, margin: float) -> ReaderSettings:
    return ReaderSettings(
        head=options.head,
        window=options.window,
        find_window=options.window,
        max_window=encoder.max_subwords,
        longest_span=options.longest_span,
        stride=options.stride,
        question_pieces=options.question_pieces,
        min_margin=margin if options.min_margin is None else options.min_margin,
        abstains=options.abstains,
    )
