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
from spanwise.runtime.claims.reader import ClaimReader, ReaderFolders
from spanwise.runtime.extraction.extractor import Extractor
from spanwise.runtime.extraction.loading import load_predictor
from spanwise.runtime.folder import MANIFEST, ModelFolder, open_model
from spanwise.runtime.texts import TextGate
from spanwise.runtime.threads import core_count, thread_count
from spanwise.schema import Schema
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
    schema: Schema | None = None
    check: bool = True


@dataclass(frozen=True, slots=True)
class Extraction:
    """All that decides a result. A worker gets this, and finds the model on its own machine."""

    model: str
    reader: str
    fingerprint: str
    backend: BackendName | None
    device: str
    options: Options

    @property
    def identity(self) -> str:
        """Equal for two runs that give the same results, wherever their models lie."""
        return repr((__version__, replace(self, model="", reader="")))

    def __call__(self, texts: list[Document]) -> list[Document]:
        with _LOADING:
            extractor = _worker_model(replace(self, options=Options()))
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


def fingerprint(model: ModelFolder, reader: ReaderFolders) -> str:
    """A manifest has the checksum of every other file."""
    folders = filter(None, (model, reader.judge, reader.finder))
    return hashlib.sha256(b"".join((f.path / MANIFEST).read_bytes() for f in folders)).hexdigest()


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
def _worker_model(work: Extraction) -> Extractor:
    folder, reader = open_model(work.model), ReaderFolders.open(work.reader)
    if fingerprint(folder, reader) != work.fingerprint:
        raise ModelError(
            f"A worker has another model under the name {work.model} or {work.reader}. Give all "
            "the same."
        )
    return Extractor(
        load_predictor(folder, backend=work.backend, device=work.device, threads=1),
        TextGate(language=None, max_characters=2**63),
        ClaimReader(reader, backend=work.backend, device=work.device, threads=1),
    )
