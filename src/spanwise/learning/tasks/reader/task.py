"""The reader task, as the trainer and the commands see it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import msgspec
import numpy as np

from spanwise.errors import UsageError, warn
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.encoders.released import load_head, released_head
from spanwise.learning.storage.weights import load_weights
from spanwise.learning.tasks.reader.examples import (
    ReaderExample,
    collate,
    record_examples,
    record_queries,
)
from spanwise.learning.tasks.reader.model import Architecture, HeadShape, ReaderModel
from spanwise.learning.tasks.reader.options import ReaderOptions
from spanwise.learning.tasks.reader.reading import ReadingTask, as_known
from spanwise.learning.tasks.reader.records import ReaderRecord
from spanwise.learning.training.data import warn_of_notes
from spanwise.learning.training.recipe import DataSource, Recipe, parse_options
from spanwise.learning.training.spool import Spool
from spanwise.runtime.folder import ARCHITECTURE, ModelFolder
from spanwise.runtime.reading.reader import DEFAULT_READER
from spanwise.runtime.reading.settings import Head, ReaderSettings
from spanwise.text.subwords import SubwordTokenizer
from spanwise.view.progress import tracked

# PMR's lengths for questions and for entities, and the usual longest answer.
_WINDOW, _FIND_WINDOW, _LONGEST_SPAN = 384, 192, 30


class ReaderTask(ReadingTask[ReaderExample, ReaderOptions, ReaderModel]):
    defaults: ClassVar = {"base": DEFAULT_READER, "batch_size": 12, "head_lr": 2e-4}
    enough_steps = 200
    options = ReaderOptions
    headline_metrics = ("f1", "entity_f1", "accuracy", "choice_accuracy")
    metrics = (*headline_metrics, "exact_match")

    @classmethod
    def start(
        cls, recipe: Recipe, base: ModelFolder | str, records: Sequence[ReaderRecord]
    ) -> Self:
        """A base's PMR head is kept. On any other base it starts afresh."""
        options = parse_options(recipe.model, ReaderOptions)
        if isinstance(base, ModelFolder):
            inherited, saved = base.settings("reader", ReaderSettings), _architecture(base)
            encoder = Encoder.from_config(saved.encoder, dropout=recipe.encoder_dropout)
            settings = _new_settings(options, inherited, records)
            keeps_head = inherited.head == "pmr"
            shape = saved.head if keeps_head else _fresh_shape(encoder, options)
            model = ReaderModel(encoder, settings, options, shape)
            load_weights(model, base, fresh=() if keeps_head else ("extractor.",))
            return cls(model, base.tokenizer(), options, settings)

        encoder, tokenizer = Encoder.pretrained(base, dropout=recipe.encoder_dropout)
        settings = _new_settings(options, _default_settings("pmr", encoder), records)
        head, weights = released_head(base) or (None, {})
        if head == "pmr":
            model = _with_head(encoder, settings, options, weights)
        else:
            model = ReaderModel(encoder, settings, options, _fresh_shape(encoder, options))
        return cls(model, tokenizer, options, settings)

    @classmethod
    def released(
        cls, encoder: Encoder, tokenizer: SubwordTokenizer, head: Head, weights: dict[str, Any]
    ) -> Self:
        """Another tool's checkpoint as it is, with the head that was found in it."""
        options, settings = ReaderOptions(), _default_settings(head, encoder)
        return cls(_with_head(encoder, settings, options, weights), tokenizer, options, settings)

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        settings, saved = folder.settings("reader", ReaderSettings), _architecture(folder)
        encoder, options = Encoder.from_config(saved.encoder, dropout=0), ReaderOptions()
        model = ReaderModel(encoder, settings, options, saved.head)
        load_weights(model, folder)
        return cls(model, folder.tokenizer(), options, settings)

    def examples(
        self, records: Sequence[ReaderRecord], source: DataSource, random: np.random.Generator
    ) -> Sequence[ReaderExample]:
        notes: Counter[str] = Counter()
        options, settings = self.reader_options, self.reader_settings
        found = Spool(
            example
            for record in as_known(tracked(records, f"Preparing {source.path}"), settings)
            for example in record_examples(
                record,
                record_queries(record, options, random),
                settings,
                self.tokenizer,
                notes,
                group_options=options.group_options,
            )
        )
        warn_of_notes(source, notes)
        return found

    def length(self, example: ReaderExample) -> int:
        return sum(len(window.inputs["piece_ids"]) for window in example.windows)

    def collate(self, examples: Sequence[ReaderExample]) -> dict[str, Any]:
        windows = [window for example in examples for window in example.windows]
        return collate(windows, self.reader_settings.window, self.reader_options.loss)

    def files(self) -> dict[str, bytes]:
        saved = Architecture(head=self.model.shape, encoder=self.model.encoder.config)
        return {ARCHITECTURE: msgspec.json.format(msgspec.json.encode(saved)) + b"\n"}


def _architecture(folder: ModelFolder) -> Architecture:
    return msgspec.json.decode(folder.file(ARCHITECTURE).read_bytes(), type=Architecture)


def _fresh_shape(encoder: Encoder, options: ReaderOptions) -> HeadShape:
    return HeadShape(rotary_width=encoder.width // 2 if options.rotary else 0)


def _with_head(
    encoder: Encoder, settings: ReaderSettings, options: ReaderOptions, weights: dict[str, Any]
) -> ReaderModel:
    inner = weights.get("classifier1.bias")
    shape = HeadShape() if inner is None else HeadShape(inner_width=len(inner))
    model = ReaderModel(encoder, settings, options, shape)
    load_head(model.extractor, weights)
    return model


def _default_settings(head: Head, encoder: Encoder) -> ReaderSettings:
    return ReaderSettings(
        head=head,
        window=min(_WINDOW, encoder.max_subwords),
        find_window=_FIND_WINDOW,
        max_window=encoder.max_subwords,
        longest_span=_LONGEST_SPAN,
    )


def _new_settings(
    options: ReaderOptions, base: ReaderSettings, records: Sequence[ReaderRecord]
) -> ReaderSettings:
    """The data's labels replace the base's, and keep its descriptions where they have none."""
    if (options.window or 0) > base.max_window:
        raise UsageError(
            f"`model.window` is {options.window}, but the encoder reads {base.max_window}."
        )
    known = base.entity_labels | base.class_labels | options.default_descriptions
    entity_labels: dict[str, str] = {}
    class_labels: dict[str, str] = {}
    for record in records:
        described = record.described(options.descriptions, known)
        entity_labels |= described.entity_labels
        class_labels |= described.class_labels
    if unused := sorted(options.descriptions.keys() - entity_labels.keys() - class_labels.keys()):
        warn(f"These described labels do not occur in the training data: {', '.join(unused)}.")
    margin = base.min_margin if base.head == "pmr" else 0.0
    broad = options.broad_labels
    if broad is None:  # data with labels of its own teaches how they divide the spans
        broad = [] if entity_labels else base.broad_labels
    return ReaderSettings(
        head="pmr",
        window=options.window or base.window,
        find_window=options.find_window or base.find_window,
        max_window=base.max_window,
        longest_span=options.longest_span or base.longest_span,
        stride=options.stride or base.stride,
        question_pieces=options.question_pieces or base.question_pieces,
        min_margin=margin if options.min_margin is None else options.min_margin,
        entity_labels=entity_labels or base.entity_labels,
        class_labels=class_labels or base.class_labels,
        open_labels=sorted(entity_labels.keys() - options.descriptions.keys())
        if entity_labels
        else base.open_labels,
        broad_labels=[name.casefold() for name in broad],
        min_score=options.min_score or (0.5 if entity_labels else base.min_score),
        nested=any(record.nested for record in records) if entity_labels else base.nested,
    )
