"""Extractive question answering: SQuAD's JSON, Quoref's, MultiSpanQA's, and MRQA's lines."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import msgspec

from spanwise.document import Answer, Document, Question
from spanwise.errors import DataError
from spanwise.formats.datasets.columns import tag_spans
from spanwise.formats.datasets.items import NO_GRAPH, Labelled, tagged_tokens
from spanwise.formats.documents import joined_answer
from spanwise.formats.records import Record
from spanwise.text.prose import tokens_to_prose


class _SquadAnswer(msgspec.Struct):
    text: str
    answer_start: int


class _SquadQuestion(msgspec.Struct):
    question: str
    answers: list[_SquadAnswer] | None = None
    id: str | int | None = None


class _Paragraph(msgspec.Struct):
    context: str
    qas: list[_SquadQuestion]


class _Article(msgspec.Struct):
    paragraphs: list[_Paragraph]
    title: str | None = None


class _Squad(msgspec.Struct):
    data: list[_Article]


class _Tagged(msgspec.Struct):
    question: list[str]
    context: list[str]
    label: list[Literal["B", "I", "O"]] | None = None
    id: str | int | None = None


class _MultiSpan(msgspec.Struct):
    data: list[_Tagged]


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


def dialect(fields: dict[str, Any]) -> str:
    """Three data sets keep their records under `data`."""
    match fields["data"]:
        case [{"context": list()}, *_]:
            return "multispanqa"
        case [{"paragraphs": [{"context_id": _}, *_]}, *_] if "version" not in fields:
            return "quoref"
    return "squad"


def parse_squad(
    records: Iterable[Record], repairs: Counter[str], *, as_parts: bool = False
) -> Iterator[Labelled]:
    """A document for each paragraph, with its article's title as the id.

    A question's `answers` are alternatives in SQuAD, and in Quoref the parts of one answer.
    """
    for record in records:
        for a, article in enumerate(record.parse(_Squad).data, start=1):
            for p, paragraph in enumerate(article.paragraphs, start=1):
                at = Record(f"{record.place}, article {a}, paragraph {p}", p, None)
                text, questions = paragraph.context, []
                for asked in paragraph.qas:
                    spans = [_placed(at, text, given, repairs) for given in asked.answers or []]
                    answers = [joined_answer(spans)] if as_parts and spans else spans
                    questions.append(Question(asked.question, answers, asked.id))
                document = Document(
                    text, id=article.title, questions=questions, unlabelled=NO_GRAPH
                )
                graded = all(asked.answers is not None for asked in paragraph.qas)
                yield Labelled(document, at.place, graded=graded)


def parse_multi_span(records: Iterable[Record], _: Counter[str]) -> Iterator[Labelled]:
    for record in records:
        for number, raw in enumerate(record.parse(_MultiSpan).data, start=1):
            place = f"{record.place}, question {number}"
            if raw.label is not None and len(raw.label) != len(raw.context):
                raise DataError(f"{place}: `label` needs one tag for each token of `context`.")
            tags = [tag if tag == "O" else f"{tag}-answer" for tag in raw.label or []]
            tagged = tagged_tokens(raw.context, tag_spans(tags), place)
            spans = [Answer(m.start, m.end, m.text) for e in tagged.entities for m in e.mentions]
            answers = [joined_answer(spans)] if spans else []
            asked = Question(tokens_to_prose([raw.question])[0], answers, raw.id)
            document = Document(tagged.text, questions=[asked], unlabelled=NO_GRAPH)
            yield Labelled(document, place, graded=raw.label is not None)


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
        document = Document(text, questions=questions, unlabelled=NO_GRAPH)
        graded = all({"answers", "detected_answers"} & raw.keys() for raw in record.fields["qas"])
        yield Labelled(document, record.place, graded=graded)


def _placed(record: Record, text: str, given: _SquadAnswer, repairs: Counter[str]) -> Answer:
    start = given.answer_start
    if start < 0 or not text.startswith(given.text, start):
        found = [match.start() for match in re.finditer(re.escape(given.text), text)]
        if not found:
            raise record.error(f"the answer {given.text!r} does not occur in the context.")
        start = min(found, key=lambda place: abs(place - given.answer_start))
        repairs["answers moved from a wrong offset to the nearest occurrence"] += 1
    return Answer(start, start + len(given.text), given.text)
