"""`extract_corpus`: many texts into one file, on all cores or a cluster, and across a kill."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal

from spanwise.corpus.extraction import Extraction, Options, fingerprint, worth_processes
from spanwise.corpus.journal import journal_for
from spanwise.document import Document
from spanwise.errors import UsageError
from spanwise.formats.exports.table import save
from spanwise.formats.schemas import SchemaSource, load_schema, wanted_relations
from spanwise.limits import MAX_CHARACTERS
from spanwise.runtime.backend import BackendName
from spanwise.runtime.claims.reader import ReaderFolders
from spanwise.runtime.extraction.extractor import Extractor
from spanwise.runtime.folder import bundled_names, open_model
from spanwise.runtime.texts import TextGate

PathLike = str | os.PathLike[str]


def extract_corpus(
    texts: Iterable[str | Document],
    output: PathLike | None,
    *,
    format: str | None = None,
    resume: bool = False,
    model: PathLike = "graph-en",
    reader: PathLike = "reader-en",
    schema: SchemaSource | None = None,
    check: bool = True,
    min_score: float | None = None,
    relations: Iterable[str] | None = None,
    processes: int | Literal["auto"] | None = None,
    scheduler: str | None = None,
    threads: int | None = None,
    backend: BackendName | None = None,
    device: str = "cpu",
    max_characters: int = MAX_CHARACTERS,
    progress: Callable[[int], None] | None = None,
    write: Callable[[Iterator[Document]], None] | None = None,
) -> None:
    """Extract from many texts into the file `output`, in order, as `spanwise extract -o` does.

    `resume` keeps what an interrupted run into the same file has read. The work is done on
    threads, on `processes` ("auto" starts them where they pay), or on a Dask `scheduler`.
    `write` takes the documents in place of `save`; with it, `output` may be None. The other
    arguments are those of `save`, `Extractor.load` and `Extractor.extract`.
    """
    if isinstance(texts, str | os.PathLike):
        raise TypeError("extract_corpus takes an iterable of texts, such as read_files(path).")
    if processes not in (None, "auto") and not (isinstance(processes, int) and processes > 0):
        raise UsageError(f'processes must be at least 1, or "auto", not {processes!r}.')
    target = None if output is None else Path(output).expanduser()
    if write is None:
        if target is None:
            raise UsageError("Give the file to write as `output`, or a function as `write`.")
        write = partial(save, path=target, format=format)
    if target and target.exists() and not (target.is_file() or target.is_dir()):
        target = None  # a pipe or a device has no place for a journal beside it
    if resume and target is None:
        raise UsageError("--resume needs the file that the interrupted run wrote to, as -o PATH.")

    names = (relations,) if isinstance(relations, str) else relations
    options = Options(
        min_score,
        None if names is None else tuple(names),
        None if schema is None else load_schema(schema),
        check,
    )
    wanted_relations(options.schema, options.relations)  # refused before any model loads
    folder = open_model(model)
    extractor = Extractor.load(
        folder.path,
        reader=reader,
        backend=backend,
        device=device,
        threads=threads,
        max_characters=max_characters,
    )
    models = fingerprint(folder, ReaderFolders.open(reader))
    work = Extraction(_name(model), _name(reader), models, backend, device, options)
    work.on_threads(extractor, [])  # a wrong option is refused before any input is read
    advance = progress or (lambda _: None)

    def results(documents: Iterator[Document]) -> Iterator[Document]:
        count = None if processes == "auto" else processes
        spread = bool(scheduler) or (count or 1) > 1
        if processes == "auto" and not scheduler and device == "cpu":
            spread, documents = worth_processes(documents)
        if not spread:
            yield from work.on_threads(extractor, documents, advance)
            return
        admitted = map(TextGate(folder.manifest.language, max_characters).admit, documents)
        yield from work.on_workers(admitted, advance, processes=count, scheduler=scheduler)

    documents = (text if isinstance(text, Document) else Document(text) for text in texts)
    if target is None:
        write(results(documents))
        return
    with journal_for(target, work.identity, resume=resume) as journal:
        write(journal.results(documents, results, advance))


def _name(model: PathLike) -> str:
    """How a worker finds the model, from any working directory."""
    is_local = model not in bundled_names() and Path(model).expanduser().exists()
    return str(Path(model).expanduser().resolve()) if is_local else os.fspath(model)
