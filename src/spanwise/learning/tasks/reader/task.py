"""The reader task, as the trainer and the commands see it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import msgspec
import numpy as np

from spanwise.arrays import Arrays
from spanwise.errors import ModelError, UsageError, warn
from spanwise.formats.datasets import DatasetReader
from spanwise.learning.backend import TorchBackend
from spanwise.learning.encoder import Encoder
from spanwise.learning.recipe import DataSource, Recipe, parse_section
from spanwise.learning.released import released_head
from spanwise.learning.task import Task
from spanwise.learning.tasks.reader import scoring
from spanwise.learning.tasks.reader.examples import (
    ReaderExample,
    collate,
    record_examples,
    record_queries,
)
from spanwise.learning.tasks.reader.model import Architecture, HeadShape, ReaderModel
from spanwise.learning.tasks.reader.options import ReaderOptions
from spanwise.learning.tasks.reader.records import ReaderRecord, reader_records, sample_shots
from spanwise.learning.weights import load_weights
from spanwise.runtime.backend import BackendName, load_backend
from spanwise.runtime.folder import ARCHITECTURE, ModelFolder
from spanwise.runtime.reader import DEFAULT_READER
from spanwise.runtime.reader_pass import Passage, ReaderPass, query_windowing
from spanwise.runtime.reader_settings import STAGES, Head, ReaderSettings
from spanwise.runtime.threads import thread_count
from spanwise.text.pieces import PieceTokenizer
from spanwise.view.progress import tracked

# PMR's lengths for questions and for entities, and the usual longest answer.
_WINDOW, _FIND_WINDOW, _LONGEST_SPAN = 384, 192, 30


@dataclass
class ReaderTask(Task[ReaderRecord, ReaderExample]):
    defaults: ClassVar = {"base": DEFAULT_READER, "batch_size": 12, "head_lr": 2e-4}
    enough_steps = 200
    options = ReaderOptions
    headline_metrics = ("f1", "entity_f1", "accuracy", "choice_accuracy")
    metrics = (*headline_metrics, "exact_match")

    model: ReaderModel
    tokenizer: PieceTokenizer
    reader_options: ReaderOptions
    reader_settings: ReaderSettings

    @staticmethod
    def read(path: Path, reader: DatasetReader) -> list[ReaderRecord]:
        return reader_records(reader.read(path))

    @staticmethod
    def sample(
        records: Sequence[ReaderRecord], shots: int, random: np.random.Generator
    ) -> list[ReaderRecord]:
        return sample_shots(records, shots, random)

    @classmethod
    def start(
        cls, recipe: Recipe, base: ModelFolder | str, records: Sequence[ReaderRecord]
    ) -> Self:
        """A base's PMR head is kept. On any other base it starts afresh."""
        options = parse_section(recipe.model, ReaderOptions, "The recipe's [model]")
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
    def released(cls, checkpoint: str) -> Self | None:
        """Another tool's checkpoint as it is; None if it has no head to read with."""
        encoder, tokenizer = Encoder.pretrained(checkpoint, dropout=0)
        found = released_head(checkpoint)
        if found is None:
            return None
        options, settings = ReaderOptions(), _default_settings(found[0], encoder)
        return cls(_with_head(encoder, settings, options, found[1]), tokenizer, options, settings)

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        settings, saved = folder.settings("reader", ReaderSettings), _architecture(folder)
        encoder, options = Encoder.from_config(saved.encoder, dropout=0), ReaderOptions()
        model = ReaderModel(encoder, settings, options, saved.head)
        load_weights(model, folder)
        return cls(model, folder.tokenizer(), options, settings)

    @staticmethod
    def evaluate(
        folder: ModelFolder,
        records: Sequence[ReaderRecord],
        *,
        backend: BackendName | None,
        device: str,
    ) -> dict[str, float]:
        return scoring.score_predictions(*_predict(folder, records, backend, device))

    @staticmethod
    def predict(
        folder: ModelFolder,
        path: Path,
        reader: DatasetReader,
        *,
        backend: BackendName | None,
        device: str,
    ) -> str:
        return scoring.submission(*_predict(folder, ReaderTask.read(path, reader), backend, device))

    def examples(
        self, records: Sequence[ReaderRecord], source: DataSource, random: np.random.Generator
    ) -> list[ReaderExample]:
        notes: Counter[str] = Counter()
        found: list[ReaderExample] = []
        for record in tracked(_as_known(records, self.reader_settings), f"Preparing {source.path}"):
            queries = record_queries(record, self.reader_options, random)
            found += record_examples(record, queries, self.reader_settings, self.tokenizer, notes)
        for note, times in (+notes).items():
            warn(f"{source.path}: {note}: {times}.")
        return found

    def length(self, example: ReaderExample) -> int:
        return len(example.inputs["piece_ids"])

    @staticmethod
    def text(record: ReaderRecord) -> str:
        return record.document.text

    def collate(self, examples: Sequence[ReaderExample]) -> dict[str, Any]:
        return collate(examples, self.reader_settings.window, self.reader_options.loss)

    def validate(self, records: Sequence[ReaderRecord]) -> dict[str, float]:
        settings = self.reader_settings
        reader = ReaderPass(settings, self.tokenizer, TorchBackend(self.model))
        predictions = scoring.predict_all(reader, _as_known(records, settings))
        if self.reader_options.min_margin is None and scoring.can_fit_min_margin(predictions):
            settings = msgspec.structs.replace(
                settings, min_margin=scoring.fit_min_margin(predictions)
            )
        self.reader_settings = settings
        return scoring.score_predictions(predictions, settings.min_margin)

    def sample_inputs(self) -> dict[str, Arrays]:
        passage = Passage.of("I saw it, a lot.", self.tokenizer)
        windowing = query_windowing(self.reader_settings, self.tokenizer, "?")
        window = next(windowing.plan(passage.words, passage.pieces))
        return {"read": windowing.inputs(passage.pieces, window)}

    def resolved_options(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self.reader_options))

    def settings(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self.reader_settings))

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
    try:
        model.extractor.load_state_dict(weights)
    except RuntimeError:
        raise ModelError(
            f"The checkpoint's head does not fit its encoder. It has the weights {sorted(weights)}."
        ) from None
    return model


def _default_settings(head: Head, encoder: Encoder) -> ReaderSettings:
    return ReaderSettings(
        head=head,
        window=min(_WINDOW, encoder.max_pieces),
        find_window=_FIND_WINDOW,
        max_window=encoder.max_pieces,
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
    known = base.entity_labels | base.class_labels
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
        min_margin=margin if options.min_margin is None else options.min_margin,
        entity_labels=entity_labels or base.entity_labels,
        class_labels=class_labels or base.class_labels,
        broad_labels=[name.casefold() for name in broad],
        min_score=options.min_score or (0.5 if entity_labels else base.min_score),
        nested=any(record.nested for record in records) if entity_labels else base.nested,
    )


def _as_known(records: Sequence[ReaderRecord], settings: ReaderSettings) -> list[ReaderRecord]:
    """The records with the descriptions that the model has for their labels."""
    return [r.described(settings.entity_labels | settings.class_labels, {}) for r in records]


def _predict(
    folder: ModelFolder, records: Sequence[ReaderRecord], backend: BackendName | None, device: str
) -> tuple[list[scoring.Prediction], float]:
    settings, threads = folder.settings("reader", ReaderSettings), thread_count(None)
    if settings.head != "pmr" and any(r.entity_labels or r.class_labels for r in records):
        raise ModelError(
            f"The model {folder.path} only answers questions, and the data has labels."
        )
    engine = load_backend(folder, STAGES, backend=backend, device=device, threads=threads)
    reader = ReaderPass(settings, folder.tokenizer(), engine, threads)
    return scoring.predict_all(reader, _as_known(records, settings)), settings.min_margin
