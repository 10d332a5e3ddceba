"""Extractive question answering: SQuAD's JSON and MRQA's lines."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

import msgspec

from spanwise.document import Answer, Document, Question
from spanwise.formats.datasets.items import NO_GRAPH, Labelled
from spanwise.formats.records import Record


class _SquadAnswer(msgspec.Struct):
    text: str
    answer_start: int


class _SquadQuestion(msgspec.Struct):
    question: str
    answers: list[_SquadAnswer]
    id: str | int | None = None


class _Paragraph(msgspec.Struct):
    context: str
    qas: list[_SquadQuestion]


class _Article(msgspec.Struct):
    paragraphs: list[_Paragraph]
    title: str | None = None


class _Squad(msgspec.Struct):
    data: list[_Article]


class _Detected(msgspec.Struct):
    char_spans: list[tuple[int, int]]  # ends are inclusive


class _MrqaQuestion(msgspec.Struct):
    question: str
    qid: str
    answers: list[str] = []
    detected_answers: list[_Detected] = []


class _Mrqa(msgspec.Struct):
    context: str
    qas: list[_MrqaQuestion]


def parse_squad(records: Iterable[Record], repairs: Counter[str]) -> Iterator[Labelled]:
    """A document for each paragraph, with its article's title as the id."""
    for record in records:
        for a, article in enumerate(record.parse(_Squad).data, start=1):
            for p, paragraph in enumerate(article.paragraphs, start=1):
                at = Record(f"{record.place}, article {a}, paragraph {p}", p, None)
                text = paragraph.context
                questions = [
                    Question(q.question, [_placed(at, text, x, repairs) for x in q.answers], q.id)
                    for q in paragraph.qas
                ]
                document = Document(
                    text, id=article.title, questions=questions, unlabelled=NO_GRAPH
                )
                yield Labelled(document, at.place)


def parse_mrqa(records: Iterable[Record], _: Counter[str]) -> Iterator[Labelled]:
    for record in records:
        if "header" in record.fields:
            continue
        passage = record.parse(_Mrqa)
        text, questions = passage.context, []
        for asked in passage.qas:
            spans = sorted({(a, b + 1) for d in asked.detected_answers for a, b in d.char_spans})
            if outside := [span for span in spans if not 0 <= span[0] < span[1] <= len(text)]:
                raise record.error(
                    f"the answer at {outside[0][0]} of {asked.qid} is not inside the context, "
                    f"which has {len(text)} characters."
                )
            answers = [Answer(start, end, text[start:end]) for start, end in spans]
            questions.append(Question(asked.question, answers, asked.qid, asked.answers))
        yield Labelled(Document(text, questions=questions, unlabelled=NO_GRAPH), record.place)


def _placed(record: Record, text: str, given: _SquadAnswer, repairs: Counter[str]) -> Answer:
    start = given.answer_start
    if start < 0 or not text.startswith(given.text, start):
        found = [match.start() for match in re.finditer(re.escape(given.text), text)]
        if not found:
            raise record.error(f"the answer {given.text!r} does not occur in the context.")
        start = min(found, key=lambda place: abs(place - given.answer_start))
        repairs["answers moved from a wrong offset to the nearest occurrence"] += 1
    return Answer(start, start + len(given.text), given.text)
