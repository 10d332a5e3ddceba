"""Results as CSV for a spreadsheet, in which no cell is ever a formula."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

from spanwise.document import Answer, Classification, Document
from spanwise.formats.exports.rows import SEPARATOR, graph_rows, plain
from spanwise.graph import Graph

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_relations(results: Iterable[Document | Graph], stream: TextIO) -> None:
    rows = (
        [
            *(SEPARATOR.join(edge.documents), edge.head.name, edge.head.label),
            *(edge.label, edge.property, edge.tail.name, edge.tail.label),
            *(edge.score, len(edge.documents)),
            *(SEPARATOR.join(edge.evidence), SEPARATOR.join(edge.pages)),
            edge.details_text(),
        ]
        for _, edges in graph_rows(results)
        for edge in edges
    )
    header = "document head head_type relation property tail tail_type score count evidence page"
    _write(f"{header} details", rows, stream)


def write_mentions(documents: Iterable[Document], stream: TextIO) -> None:
    def rows(document: Document) -> Iterator[Sequence[object]]:
        mentions = ((m, entity) for entity in document.entities for m in entity.mentions)
        for m, entity in sorted(mentions, key=lambda pair: (pair[0].start, pair[0].end)):
            page = document.page_at(m.start)
            yield document.id, entity.label, m.text, m.score, m.start, m.end, page

    every = (row for document in documents for row in rows(document))
    _write("document label text score start end page", every, stream)


def write_answers(replies: Iterable[tuple[Document, str, list[Answer]]], stream: TextIO) -> None:
    """A question with no answer has a row too."""

    def rows() -> Iterator[Sequence[object]]:
        for asked, question, answers in replies:
            for a in answers:
                text = SEPARATOR.join(part.text for part in (a, *a.parts))
                yield asked.id, question, text, a.score, a.source, a.start, a.end
            if not answers:
                yield asked.id, question, *[None] * 5

    _write("id question answer score source start end", rows(), stream)


def write_classes(results: Iterable[Classification], stream: TextIO) -> None:
    rows = (
        (r.id, r.label, r.scores.get(r.label or ""), r.rationale and r.rationale.text)
        for r in results
    )
    _write("document label score rationale", rows, stream)


def _write(header: str, rows: Iterable[Sequence[object]], stream: TextIO) -> None:
    # With all text in quotes, a spreadsheet that splits at semicolons finds no formula either.
    writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    print(header.replace(" ", ","), file=stream)
    for row in rows:
        writer.writerow(map(_cell, row))


def _cell(value: object) -> object:
    if isinstance(value, int | float):
        return value
    text = plain(value)
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text
