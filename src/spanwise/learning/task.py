"""What the trainer, the exporter and the commands need from a task."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from torch import nn

from spanwise.arrays import Arrays
from spanwise.formats.datasets import DatasetReader
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.training.recipe import DataSource, Recipe, Section
from spanwise.learning.training.sharing import Sharing
from spanwise.runtime.backend import BackendName
from spanwise.runtime.folder import ModelFolder
from spanwise.text.subwords import SubwordTokenizer

Record = TypeVar("Record")  # one item of a data set
Example = TypeVar("Example")  # one window of a record, ready to train on


@dataclass(frozen=True, slots=True)
class Stage:
    """A method of the model that a back end runs; it returns a tuple of tensors.

    `axes` names the axes of each argument, with None for one of fixed size.
    """

    axes: Mapping[str, tuple[str | None, ...]]
    outputs: tuple[str, ...]


class TaskModel(nn.Module):
    """`forward(batch)` returns a summed loss for each name in `loss_weights`."""

    encoder: Encoder
    stages: Mapping[str, Stage]  # by method name
    loss_weights: Mapping[str, float]
    scales_rows: ClassVar[bool] = False  # in int8, each token's activations get their own scale

    @property
    def encoders(self) -> list[Encoder]:
        """`encoder`, and any other that the model has."""
        return [module for module in self.children() if isinstance(module, Encoder)]


class Trainable(ABC, Generic[Record, Example]):
    """What the trainer needs: a model, its batches and its dev scores."""

    model: TaskModel
    headline_metrics: ClassVar[tuple[str, ...]]
    sharing = Sharing()  # how `validate` spreads its records; the trainer sets it

    def augment(self, example: Example, random: np.random.Generator) -> Any:
        """The example with fresh noise for this step, as `collate` takes it."""
        return example

    @abstractmethod
    def collate(self, examples: Sequence[Any]) -> dict[str, Any]:
        """A batch for the model. Its "counts" hold the divisor of each loss."""

    @abstractmethod
    def validate(self, records: Sequence[Record]) -> dict[str, float]:
        """Tune the thresholds for the current weights on dev records, and score those."""

    def selection_score(self, scores: Mapping[str, float], metric: str | None) -> float:
        """The named metric; without one, or where dev cannot give it, the headline ones' mean."""
        if metric is not None and metric in scores:
            return scores[metric]
        return float(np.mean([scores[name] for name in self.headline_metrics if name in scores]))


class Task(Trainable[Record, Example]):
    """A model with the tokenizer and settings that turn records into its batches."""

    defaults: ClassVar[Mapping[str, Any]] = {}  # recipe keys whose usual value does not suit it
    enough_steps: ClassVar[int | None] = None  # to tune a trained model, where that is known
    options: ClassVar[type[Section]]  # the recipe's [model] table
    metrics: ClassVar[tuple[str, ...]]

    tokenizer: SubwordTokenizer

    @staticmethod
    @abstractmethod
    def read(path: Path, reader: DatasetReader) -> Sequence[Record]:
        """All the records of a file or folder, checked to be fit for training and scoring."""

    @staticmethod
    def sample(records: Sequence[Record], shots: int, random: np.random.Generator) -> list[Record]:
        """A K-shot sample; by default K records."""
        return [records[index] for index in random.permutation(len(records))[:shots]]

    @classmethod
    @abstractmethod
    def start(cls, recipe: Recipe, base: ModelFolder | str, records: Sequence[Record]) -> Self:
        """A model for the records' labels, from an earlier model or a Hugging Face encoder."""

    @classmethod
    @abstractmethod
    def load(cls, folder: ModelFolder) -> Self: ...

    @staticmethod
    @abstractmethod
    def evaluate(
        folder: ModelFolder, records: Sequence[Record], *, backend: BackendName | None, device: str
    ) -> dict[str, float]:
        """Score a saved model through the same calls that users make."""

    @staticmethod
    @abstractmethod
    def predict(
        folder: ModelFolder,
        path: Path,
        reader: DatasetReader,
        *,
        backend: BackendName | None,
        device: str,
    ) -> str:
        """The content of a submission file for the data set's own scorer."""

    @abstractmethod
    def examples(
        self, records: Sequence[Record], source: DataSource, random: np.random.Generator
    ) -> Sequence[Example]:
        """A task whose data may outgrow memory gives a `Spool`, here and in `read`."""

    def check(self, records: Sequence[Record]) -> None:
        """Refuse dev records that the model cannot read, before any time is spent on training."""

    def continues(self, base: ModelFolder | str) -> bool:
        """Whether the model has its base's heads, so that it is worth scoring before training."""
        return isinstance(base, ModelFolder)

    @abstractmethod
    def length(self, example: Example) -> int: ...

    @staticmethod
    @abstractmethod
    def text(record: Record) -> str:
        """Records with the same text stay on one side when a dev share is held out."""

    @abstractmethod
    def sample_inputs(self) -> dict[str, Arrays]:
        """Inputs for each stage, to trace and check the export with. No axis has length 1."""

    @abstractmethod
    def resolved_options(self) -> dict[str, Any]:
        """The [model] table in full, with what the defaults and the base have added."""

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """What the runtime needs, for the manifest."""

    @abstractmethod
    def files(self) -> dict[str, bytes]:
        """What else `load` needs, apart from the weights and the tokenizer."""
