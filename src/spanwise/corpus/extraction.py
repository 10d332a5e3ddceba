"""Extraction from many texts, on threads, processes or a cluster, with one and the same result."""

import hashlib
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from itertools import chain

from spanwise.corpus.workers import batched_by_size, start_workers
from spanwise.document import Document
from spanwise.errors import ModelError
from spanwise.runtime.backend import BackendName
from spanwise.runtime.extraction.extractor import Extractor
from spanwise.runtime.extraction.loading import load_predictor
from spanwise.runtime.folder import MANIFEST, ModelFolder, open_model
from spanwise.runtime.texts import TextGate
from spanwise.runtime.threads import core_count, thread_count
from spanwise.version import __version__

_BATCH_CHARACTERS = 10_000  # about half a second of work
# Below these, starting processes costs more than they gain over threads.
_ENOUGH_CHARACTERS, _ENOUGH_TEXTS = 300_000, 8
_LOADING = threading.Lock()


@dataclass(frozen=True, slots=True)
class Options:
    """The keyword arguments of `Extractor.extract_many`, by their names.

    They are pickled for the workers, and their `repr` is in the journal's fingerprint. So a field
    holds what decides the result: a file's content or checksum, and not just its path.
    """

    min_score: float | None = None
    relations: tuple[str, ...] | None = None


@dataclass(frozen=True, slots=True)
class Extraction:
    """All that decides a result. A worker gets this, and finds the model on its own machine."""

    model: str
    fingerprint: str
    backend: BackendName | None
    device: str
    options: Options

    @property
    def identity(self) -> str:
        """Equal for two runs that give the same results, wherever their model lies."""
        return repr((__version__, replace(self, model="")))

    def __call__(self, texts: list[Document]) -> list[Document]:
        with _LOADING:
            extractor = _worker_model(self.model, self.fingerprint, self.backend, self.device)
        return list(self.on_threads(extractor, texts))

    def on_threads(
        self,
        extractor: Extractor,
        texts: Iterable[Document],
        progress: Callable[[int], None] | None = None,
    ) -> Iterator[Document]:
        options = {field.name: getattr(self.options, field.name) for field in fields(self.options)}
        return extractor.extract_many(texts, **options, progress=progress)

    def on_workers(
        self,
        texts: Iterable[Document],
        progress: Callable[[int], None],
        *,
        processes: int | None,
        scheduler: str | None,
    ) -> Iterator[Document]:
        """The texts must have passed the model's gate, whose warnings a worker could not show."""
        batches = batched_by_size(texts, _BATCH_CHARACTERS, lambda text: len(text.text))
        with start_workers(processes, scheduler) as workers:
            for document in chain.from_iterable(workers.map(self, batches)):
                progress(len(document.text))
                yield document


def fingerprint(folder: ModelFolder) -> str:
    """The manifest has the checksum of every other file."""
    return hashlib.sha256((folder.path / MANIFEST).read_bytes()).hexdigest()


def worth_processes(texts: Iterator[Document]) -> tuple[bool, Iterator[Document]]:
    """Only if threads would leave cores idle. It looks ahead, and gives the texts back whole."""
    ahead, size = [], 0
    if core_count() > thread_count(None):
        for text in texts:
            ahead.append(text)
            size += len(text.text)
            if size >= _ENOUGH_CHARACTERS and len(ahead) >= _ENOUGH_TEXTS:
                return True, chain(ahead, texts)
    return False, chain(ahead, texts)


@lru_cache(maxsize=1)
def _worker_model(model: str, expected: str, backend: BackendName | None, device: str) -> Extractor:
    folder = open_model(model)
    if fingerprint(folder) != expected:
        raise ModelError(f"A worker has another model under the name {model}. Give all the same.")
    predictor = load_predictor(folder, backend=backend, device=device, threads=1)
    return Extractor(predictor, TextGate(language=None, max_characters=2**63))
