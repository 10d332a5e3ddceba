"""What the tasks share that judge one short record at a time."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import msgspec

from spanwise.formats.datasets import DatasetReader, Labelled
from spanwise.learning.backend import TorchBackend
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.storage.architecture import architecture_file, read_architecture
from spanwise.learning.storage.weights import load_weights
from spanwise.learning.task import Example, Task, TaskModel
from spanwise.learning.training.recipe import Section
from spanwise.learning.training.sharing import Sharing
from spanwise.runtime.backend import Backend, BackendName, load_backend
from spanwise.runtime.folder import ModelFolder
from spanwise.runtime.threads import thread_count
from spanwise.text.subwords import SubwordTokenizer

Options = TypeVar("Options", bound=Section)
Settings = TypeVar("Settings", bound=msgspec.Struct)
T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True, slots=True)
class Runner(Generic[Settings]):
    """A model that is ready to predict, be it saved or still in training."""

    settings: Settings
    tokenizer: SubwordTokenizer
    backend: Backend
    sharing: Sharing

    def map(self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        return self.sharing.map(function, items)


@dataclass
class RecordTask(Task[Labelled, Example], Generic[Example, Options, Settings]):
    name: ClassVar[str]
    stages: ClassVar[tuple[str, ...]]
    settings_type: ClassVar[type[Any]]
    encoder_type: ClassVar[type[Encoder]] = Encoder

    model: TaskModel
    tokenizer: SubwordTokenizer
    own_options: Options
    own_settings: Settings

    @staticmethod
    @abstractmethod
    def build(encoder: Encoder, settings: Settings, options: Options) -> TaskModel: ...

    @staticmethod
    @abstractmethod
    def score(runner: Runner[Settings], records: Sequence[Labelled]) -> dict[str, float]: ...

    @staticmethod
    @abstractmethod
    def submit(runner: Runner[Settings], path: Path, reader: DatasetReader) -> str:
        """The submission for a file, which need not have labels."""

    @classmethod
    def inherited(cls, base: ModelFolder | str) -> Settings | None:
        """The settings of a base that was trained for this very task."""
        if isinstance(base, str) or base.manifest.task != cls.name:
            return None
        settings: Settings = base.settings(cls.name, cls.settings_type)
        return settings

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        settings = folder.settings(cls.name, cls.settings_type)
        encoder = cls.encoder_type.from_config(
            read_architecture(folder, Section).encoder, dropout=0
        )
        options: Any = cls.options()
        model = cls.build(encoder, settings, options)
        load_weights(model, folder)
        return cls(model, folder.tokenizer(), options, settings)

    @classmethod
    def evaluate(
        cls,
        folder: ModelFolder,
        records: Sequence[Labelled],
        *,
        backend: BackendName | None,
        device: str,
    ) -> dict[str, float]:
        return cls.score(cls._runner(folder, backend, device), records)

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
        return cls.submit(cls._runner(folder, backend, device), path, reader)

    def continues(self, base: ModelFolder | str) -> bool:
        return self.inherited(base) is not None

    @staticmethod
    def text(record: Labelled) -> str:
        return record.document.text

    def validate(self, records: Sequence[Labelled]) -> dict[str, float]:
        return self.score(
            Runner(self.own_settings, self.tokenizer, TorchBackend(self.model), self.sharing),
            records,
        )

    def resolved_options(self) -> dict[str, Any]:
        """An option that the settings have too is given as they have it."""
        options, settings = msgspec.to_builtins(self.own_options), self.settings()
        return {key: settings.get(key, value) for key, value in options.items()}

    def settings(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self.own_settings))

    def files(self) -> dict[str, bytes]:
        return architecture_file(self.own_options, Section, self.model.encoder)

    @classmethod
    def _runner(
        cls, folder: ModelFolder, backend: BackendName | None, device: str
    ) -> Runner[Settings]:
        settings, threads = folder.settings(cls.name, cls.settings_type), thread_count(None, device)
        engine = load_backend(folder, cls.stages, backend=backend, device=device, threads=threads)
        return Runner(settings, folder.tokenizer(), engine, Sharing(threads))
