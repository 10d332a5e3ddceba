"""What the tasks `reader` and `qa` share: their records, their scores and their submissions."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, TypeVar

import msgspec
import numpy as np

from spanwise.arrays import Arrays
from spanwise.errors import ModelError
from spanwise.formats.datasets import DatasetReader
from spanwise.formats.datasets.items import require_graded
from spanwise.learning.backend import TorchBackend
from spanwise.learning.task import Task, TaskModel
from spanwise.learning.tasks.reader import scoring
from spanwise.learning.tasks.reader.examples import training_windowing
from spanwise.learning.tasks.reader.records import ReaderRecord, reader_records, sample_shots
from spanwise.learning.training.sharing import Sharing
from spanwise.learning.training.spool import Spool
from spanwise.runtime.backend import BackendName
from spanwise.runtime.folder import ModelFolder
from spanwise.runtime.reading.loading import load_predictor
from spanwise.runtime.reading.passage import Passage
from spanwise.runtime.reading.settings import ReaderSettings
from spanwise.runtime.reading.span_predictor import SpanPredictor, query_windowing
from spanwise.runtime.threads import thread_count
from spanwise.text.subwords import SubwordTokenizer


class _Windowed(Protocol):
    @property
    def inputs(self) -> Arrays: ...


class _Margined(Protocol):
    @property
    def min_margin(self) -> float | None: ...


Example = TypeVar("Example", bound=_Windowed)
Options = TypeVar("Options", bound=_Margined)
Model = TypeVar("Model", bound=TaskModel)


@dataclass
class ReadingTask(Task[ReaderRecord, Example], Generic[Example, Options, Model]):
    predictor: ClassVar[type[SpanPredictor]] = SpanPredictor

    model: Model
    tokenizer: SubwordTokenizer
    reader_options: Options
    reader_settings: ReaderSettings

    @classmethod
    def read(
        cls, path: Path, reader: DatasetReader, *, graded: bool = True
    ) -> Sequence[ReaderRecord]:
        items = Spool(reader.stream(path))
        return reader_records(require_graded(items) if graded else items)

    @staticmethod
    def sample(
        records: Sequence[ReaderRecord], shots: int, random: np.random.Generator
    ) -> list[ReaderRecord]:
        return sample_shots(records, shots, random)

    @staticmethod
    def evaluate(
        folder: ModelFolder,
        records: Sequence[ReaderRecord],
        *,
        backend: BackendName | None,
        device: str,
    ) -> dict[str, float]:
        return scoring.score_predictions(*_predict(folder, records, backend, device))

    @classmethod
    def predict(
        cls,
        folder: ModelFolder,
        path: Path,
        reader: DatasetReader,
        *,
        backend: BackendName | None,
        device: str,
    ) -> str:
        records = cls.read(path, reader, graded=False)
        return scoring.submission(*_predict(folder, records, backend, device))

    def check(self, records: Sequence[ReaderRecord]) -> None:
        with warnings.catch_warnings(action="ignore"):  # scoring will give them
            for record in records:
                for asked in record.document.questions:
                    training_windowing(record, self.reader_settings, self.tokenizer, asked.question)

    def length(self, example: Example) -> int:
        return len(example.inputs["piece_ids"])

    @staticmethod
    def text(record: ReaderRecord) -> str:
        return record.document.text

    def validate(self, records: Sequence[ReaderRecord]) -> dict[str, float]:
        settings = self.reader_settings
        reader = self.predictor(settings, self.tokenizer, TorchBackend(self.model))
        predictions = scoring.predict_all(reader, list(as_known(records, settings)), self.sharing)
        if self.reader_options.min_margin is None and scoring.can_fit_min_margin(predictions):
            settings = msgspec.structs.replace(
                settings, min_margin=scoring.fit_min_margin(predictions)
            )
        self.reader_settings = settings
        return scoring.score_predictions(predictions, settings.min_margin)

    def sample_inputs(self) -> dict[str, Arrays]:
        passage = Passage.of("I saw it, a lot.", self.tokenizer)
        windowing = query_windowing(self.reader_settings, self.tokenizer, "?")
        window = next(windowing.plan(passage.words, passage.subwords))
        return {"read": windowing.inputs(passage.subwords, window)}

    def resolved_options(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self.reader_options))

    def settings(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self.reader_settings))


def as_known(records: Iterable[ReaderRecord], settings: ReaderSettings) -> Iterator[ReaderRecord]:
    """The records with the model's descriptions, but for their own of its `open_labels`."""
    known = settings.entity_labels | settings.class_labels
    fixed = {name: known[name] for name in known.keys() - settings.open_labels}
    return (record.described(fixed, known) for record in records)


def _predict(
    folder: ModelFolder, records: Sequence[ReaderRecord], backend: BackendName | None, device: str
) -> tuple[list[scoring.Prediction], float]:
    reader = load_predictor(
        folder, backend=backend, device=device, threads=thread_count(None, device)
    )
    settings = reader.settings
    if settings.head != "pmr" and any(r.entity_labels or r.class_labels for r in records):
        raise ModelError(
            f"The model {folder.path} only answers questions, and the data has labels."
        )
    abstains = settings.abstains or any(record.graded for record in records)
    threshold = settings.min_margin if abstains else -np.inf
    known = list(as_known(records, settings))
    return scoring.predict_all(reader, known, Sharing(reader.threads)), threshold
