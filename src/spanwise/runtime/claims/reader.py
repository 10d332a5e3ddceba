"""The models behind `--reader`: one that judges claims, and one that finds own types."""

import os
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from spanwise.decoding.matches import Match
from spanwise.document import Document
from spanwise.errors import ModelError
from spanwise.runtime.backend import BackendName, load_backend
from spanwise.runtime.claims.predictor import ClaimPredictor
from spanwise.runtime.claims.settings import BUNDLED_CLAIMS, STAGES, TASK, ClaimSettings
from spanwise.runtime.folder import MANIFEST, ModelFolder, open_model
from spanwise.runtime.reading.conversion import open_or_convert
from spanwise.runtime.reading.loading import load_predictor
from spanwise.runtime.reading.passage import Passage
from spanwise.runtime.reading.predictor import ReadingPredictor
from spanwise.text.segmentation import Segmentation


@dataclass(frozen=True, slots=True)
class ReaderFolders:
    """A claim model does both jobs. A reader without one only finds the types."""

    judge: ModelFolder
    finder: ModelFolder | None = None

    @staticmethod
    def open(model: str | os.PathLike[str]) -> "ReaderFolders":
        folder = open_or_convert(model)
        if folder.manifest.task == TASK:
            return ReaderFolders(folder)
        if (folder.path / TASK / MANIFEST).is_file():
            return ReaderFolders(ModelFolder.open(folder.path / TASK))
        if folder.manifest.task != "reader" or folder.manifest.settings.get("head") != "pmr":
            raise ModelError(
                f"The model {os.fspath(model)} can neither judge claims nor find types. As the "
                "reader, use reader-en or a model from `spanwise train claims` or `train reader`."
            )
        return ReaderFolders(open_model(BUNDLED_CLAIMS), folder)


class ClaimReader:
    """Loads each model on its first use, so a run that checks nothing pays nothing."""

    def __init__(
        self, folders: ReaderFolders, *, backend: BackendName | None, device: str, threads: int
    ) -> None:
        self._folders, self._loading = folders, threading.Lock()
        self._backend, self._device, self._threads = backend, device, threads

    @property
    def judge(self) -> ClaimPredictor:
        with self._loading:
            return self._judge

    @property
    def has_own_finder(self) -> bool:
        return self._folders.finder is not None

    def find(self, words: Segmentation, types: Mapping[str, str]) -> list[Match]:
        """The spans of each type, given as {name: description}."""
        if not types:
            return []
        with self._loading:
            finder = self._finder
        if finder is None:
            return self.judge.find_confirmed(words, types)
        known = {name.lower(): name for name in finder.settings.entity_labels}
        passage = Passage(Document(words.text), words, finder.tokenizer.split(words))
        found = []
        for name, description in types.items():
            label = known.get(name.lower(), name)  # as it was spelled in training
            described = {label: description or finder.settings.entity_labels.get(label, "")}
            matches = finder.entities(passage, described, nested=False)
            found += [Match(m.first, m.last, m.logit, m.relevance, name) for m in matches]
        return found

    @cached_property
    def _judge(self) -> ClaimPredictor:
        folder = self._folders.judge
        engine = load_backend(
            folder, STAGES, backend=self._backend, device=self._device, threads=self._threads
        )
        return ClaimPredictor(folder.settings(TASK, ClaimSettings), folder.tokenizer(), engine)

    @cached_property
    def _finder(self) -> ReadingPredictor | None:
        if (folder := self._folders.finder) is None:
            return None
        return load_predictor(
            folder, backend=self._backend, device=self._device, threads=self._threads
        )
