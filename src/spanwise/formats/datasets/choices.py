"""Multiple choice: DREAM, RACE, OpenBookQA and MCTest."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from spanwise.document import Document, Question
from spanwise.errors import DataError
from spanwise.formats.datasets.items import NO_GRAPH, Labelled
from spanwise.formats.files import read_text
from spanwise.formats.records import Record

_LETTERS = list("ABCDEFGH")
MCTEST_COLUMNS = 23


class _DreamQuestion(msgspec.Struct):
    question: str
    choice: list[str]
    answer: str


class _Dream(msgspec.Struct, array_like=True):
    lines: list[str]
    questions: list[_DreamQuestion]
    id: str


class _Race(msgspec.Struct):
    article: str
    questions: list[str]
    options: list[list[str]]
    answers: list[str]
    id: str


class _Option(msgspec.Struct):
    text: str
    label: str


class _Stem(msgspec.Struct):
    stem: str
    choices: list[_Option]


class _OpenBook(msgspec.Struct, rename={"key": "answerKey"}):
    id: str
    question: _Stem
    key: str
    fact1: str | None = None


def parse_dream(records: Iterable[Record], _: Counter[str]) -> Iterator[Labelled]:
    for record in records:
        item = record.parse(_Dream)
        asked = [
            (q.question, q.choice, _index(q.choice, q.answer, record.place)) for q in item.questions
        ]
        yield _passage("\n".join(item.lines), item.id, asked, record.place)


def parse_race(records: Iterable[Record], _: Counter[str]) -> Iterator[Labelled]:
    for record in records:
        item = record.parse(_Race)
        if not len(item.questions) == len(item.options) == len(item.answers):
            raise record.error("`questions`, `options` and `answers` differ in length.")
        asked = [
            (question, options, _index(_LETTERS[: len(options)], letter, record.place))
            for question, options, letter in zip(
                item.questions, item.options, item.answers, strict=True
            )
        ]
        yield _passage(item.article, item.id, asked, record.place)


def parse_obqa(records: Iterable[Record], _: Counter[str]) -> Iterator[Labelled]:
    """The text is the question's fact or, in the files that have none, the question itself."""
    for record in records:
        item = record.parse(_OpenBook)
        stem, options = item.question.stem, item.question.choices
        choice = _index([option.label for option in options], item.key, record.place)
        asked = [(stem, [option.text for option in options], choice)]
        yield _passage(item.fact1 or stem, item.id, asked, record.place)


def parse_mctest(text: str, path: Path, _: Counter[str]) -> Iterator[Labelled]:
    """Stories and questions are in a .tsv file, and the right letters in the .ans beside it."""
    keys_path = path.with_name(re.sub(r"\.(gz|bz2)$", "", path.name)).with_suffix(".ans")
    keys = [line.split() for line in read_text(keys_path).splitlines() if line.strip()]
    rows = [(n, line.split("\t")) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    if len(rows) != len(keys):
        raise DataError(f"{path} has {len(rows)} stories, but {keys_path} has {len(keys)} lines.")
    for (number, cells), letters in zip(rows, keys, strict=True):
        place = f"{path}, line {number}"
        if len(cells) != MCTEST_COLUMNS or len(letters) != 4:
            raise DataError(f"{place}: expected {MCTEST_COLUMNS} columns and four answers.")
        asked = [
            (
                re.sub(r"^(one|multiple): ", "", cells[column]),
                [option.strip() for option in cells[column + 1 : column + 5]],
                _index(_LETTERS[:4], letter, place),
            )
            for column, letter in zip(range(3, MCTEST_COLUMNS, 5), letters, strict=True)
        ]
        yield _passage(cells[2].replace("\\newline", "\n"), cells[0], asked, place)


def _index(options: list[str], answer: str, place: str) -> int:
    if answer not in options:
        raise DataError(f"{place}: the answer {answer!r} is not one of {options}.")
    return options.index(answer)


def _passage(text: str, name: str, asked: list[tuple[str, list[str], int]], place: str) -> Labelled:
    questions = [
        Question(question, id=f"{name}-{number}", options=options, choice=choice)
        for number, (question, options, choice) in enumerate(asked)
    ]
    return Labelled(Document(text, id=name, questions=questions, unlabelled=NO_GRAPH), place)
