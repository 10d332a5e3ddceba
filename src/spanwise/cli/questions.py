"""The three ways in which `spanwise ask` pairs questions with texts."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from spanwise.cli.job import Job
from spanwise.document import Answer, Document
from spanwise.errors import DataError, UsageError
from spanwise.formats.inputs import InputReader
from spanwise.formats.sources.rows import own_key
from spanwise.runtime.threads import ordered_map

Ask = Callable[[str, Iterable[Document] | Document], list[Answer]]


class Reply(NamedTuple):
    asked: Document  # for its id and meta
    question: str
    answers: list[Answer]


def one_question(job: Job, ask: Ask, question: str) -> Iterator[Reply]:
    """If no input can be read there is no reply, since "no answer" would be a false claim."""
    n_read = 0

    def texts() -> Iterator[Document]:
        nonlocal n_read
        for document in job.advancing(job.texts()):
            n_read += 1
            yield document

    answers = ask(question, texts())
    if n_read:
        yield Reply(Document(""), question, answers)


def questions_on_inputs(
    job: Job, ask: Ask, path: str, inputs: list[str], reader: InputReader
) -> Iterator[Reply]:
    """Each record's question against all of the inputs."""
    texts = list(job.readable(reader.read(inputs)))
    own = replace(
        reader,
        input_format=None,
        encoding=None,
        header=None,
        otherwise="jsonl",
        text_column="question",
    )
    records = own.read([path])
    questions = job.advancing(job.readable(records if texts else []))
    return job.readable(_reply(ask, record, record.text, texts) for record in questions)


def questions_with_texts(job: Job, ask: Ask, *, threads: int) -> Iterator[Reply]:
    """Each record's question against its own text."""

    def reply(record: Document) -> Reply | DataError:
        meta = dict(record.meta)
        question = meta.pop(own_key(meta, "question"), None)
        if not isinstance(question, str):
            return DataError(f"Record {record.id}: a record needs a string `question`.")
        return _reply(ask, replace(record, meta=meta), question, record)

    return job.readable(ordered_map(reply, job.advancing(job.texts()), threads=threads))


def _reply(
    ask: Ask, record: Document, question: str, texts: list[Document] | Document
) -> Reply | DataError:
    try:
        return Reply(record, question, ask(question, texts))
    except UsageError as error:  # an empty or overlong question is the record's fault
        return DataError(f"Record {record.id}: {error}")
