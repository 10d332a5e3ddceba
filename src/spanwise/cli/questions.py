"""The three ways in which `spanwise ask` pairs questions with texts."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from spanwise.cli.job import Job
from spanwise.document import Answer, Document
from spanwise.errors import DataError, UsageError
from spanwise.formats.inputs import InputReader
from spanwise.formats.own_outputs import is_index
from spanwise.formats.sources.rows import own_key
from spanwise.runtime.retrieval.index import Index
from spanwise.runtime.threads import ordered_map

Ask = Callable[[str, Iterable[Document] | Document | Index], list[Answer]]


class Reply(NamedTuple):
    asked: Document  # for its id and meta
    question: str
    answers: list[Answer]


def one_question(
    job: Job, ask: Ask, question: str, inputs: list[str], reader: InputReader
) -> Iterator[Reply]:
    """If no input can be read there is no reply, since "no answer" would be a false claim."""
    if len(inputs) == 1 and _names_an_index(inputs[0], reader):
        with Index.open(inputs[0]) as index:
            yield Reply(Document(""), question, ask(question, index))
        return
    texts = job.advancing(_texts(job, inputs, reader))
    if first := list(islice(texts, 1)):
        yield Reply(Document(""), question, ask(question, chain(first, texts)))


def questions_on_inputs(
    job: Job, ask: Ask, path: str, inputs: list[str], reader: InputReader
) -> Iterator[Reply]:
    """Each record's question against all of the inputs, which are indexed once."""
    own = replace(
        reader,
        input_format=None,
        encoding=None,
        header=None,
        otherwise="jsonl",
        text_column="question",
    )
    is_stored = len(inputs) == 1 and _names_an_index(inputs[0], reader)
    with Index.open(inputs[0]) if is_stored else Index.of(_texts(job, inputs, reader)) as index:
        if is_stored or next(index.documents(), None):
            for record in job.advancing(job.readable(own.read([path]))):
                yield from job.readable([_reply(ask, record, record.text, index)])


def questions_with_texts(job: Job, ask: Ask, *, threads: int) -> Iterator[Reply]:
    """Each record's question against its own text."""

    def reply(record: Document) -> Reply | DataError:
        meta = dict(record.meta)
        question = meta.pop(own_key(meta, "question"), None)
        if not isinstance(question, str):
            return DataError(f"Record {record.id}: a record needs a string `question`.")
        return _reply(ask, replace(record, meta=meta), question, record)

    return job.readable(ordered_map(reply, job.advancing(job.texts()), threads=threads))


def _reply(ask: Ask, record: Document, question: str, texts: Index | Document) -> Reply | DataError:
    try:
        return Reply(record, question, ask(question, texts))
    except UsageError as error:  # an empty or overlong question is the record's fault
        return DataError(f"Record {record.id}: {error}")


def _texts(job: Job, inputs: list[str], reader: InputReader) -> Iterator[Document]:
    """An index among other inputs gives its texts, so that all are ranked together."""
    for name in inputs:
        if not _names_an_index(name, reader):
            yield from job.readable(reader.read([name]))
            continue
        try:
            with Index.open(name) as index:
                yield from index.documents()
        except DataError as error:
            job.fail(error)


def _names_an_index(name: str, reader: InputReader) -> bool:
    """The suffix counts too, so that a damaged index is never read as a text."""
    path = Path(name)
    is_called_one = path.suffix.lower() in (".db", ".sqlite") and not reader.input_format
    return is_index(path) or (is_called_one and not path.is_dir())
