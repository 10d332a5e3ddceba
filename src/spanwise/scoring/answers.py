"""Scoring files of predicted answers as SQuAD's and Quoref's own scorers do."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from spanwise.document import Question
from spanwise.errors import DataError, warn
from spanwise.formats.datasets import DatasetReader
from spanwise.formats.datasets.items import require_graded
from spanwise.formats.records import Record
from spanwise.metrics.answer_sets import score_answer_sets
from spanwise.metrics.answers import score_answers


class _Span(msgspec.Struct):
    text: str


class _Answer(_Span):
    parts: list[_Span] = []


class _Reply(msgspec.Struct):
    id: str | int
    answers: list[_Answer]


class _TaseAnswer(msgspec.Struct):
    value: str | list[str]


class _TaseReply(msgspec.Struct):
    query_id: str
    answer: _TaseAnswer


def score_squad(gold: Path, predictions: Path, reader: DatasetReader) -> dict[str, float]:
    pairs = _paired(gold, predictions, reader)
    return score_answers(
        (asked, None if parts is None else " ".join(parts)) for asked, parts in pairs
    )


def score_quoref(gold: Path, predictions: Path, reader: DatasetReader) -> dict[str, float]:
    if reader.read_format(gold) == "squad":  # the metric says that its `answers` are parts
        reader = replace(reader, data_format="quoref")
    return score_answer_sets(_paired(gold, predictions, reader))


def _paired(
    gold: Path, predictions: Path, reader: DatasetReader
) -> list[tuple[Question, list[str] | None]]:
    """Each gold question with the parts of its predicted answer, or None if it has no line."""
    items = require_graded(reader.read(gold))
    questions = [question for item in items for question in item.document.questions]
    if not questions:
        raise DataError(f"{gold}: {items[0].data_format} data has no questions.")
    ids = Counter(str(question.id) for question in questions)
    given = dict(pair for record in reader.records(predictions) for pair in _replies(record))
    if ids.keys().isdisjoint(given):
        raise DataError(f"{predictions}: none of its ids is that of a question in {gold}.")
    if repeated := len(questions) - len(ids):
        warn(f"{gold}: questions that share an earlier one's id, and so its answer: {repeated}.")
    if missing := len(ids.keys() - given.keys()):
        warn(f"{predictions}: questions without a prediction, which score 0: {missing}.")
    if strangers := len(given.keys() - ids.keys()):
        warn(f"{predictions}: ids of no gold question, which are ignored: {strangers}.")
    return [(question, given.get(str(question.id))) for question in questions]


def _replies(record: Record) -> Iterator[tuple[str, list[str]]]:
    """From one object of {id: answer}, a line of `ask`, or a line of TASE's."""
    found: dict[Any, str | list[str]]
    if "answers" in record.fields:
        reply = record.parse(_Reply)
        found = {reply.id: [s.text for best in reply.answers[:1] for s in (best, *best.parts)]}
    elif "query_id" in record.fields:
        line = record.parse(_TaseReply)
        found = {line.query_id: line.answer.value}
    else:
        found = record.parse(dict[str, str | list[str]])
    for name, answer in found.items():
        yield str(name), [answer] if isinstance(answer, str) else answer
