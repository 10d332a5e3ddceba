"""Results as CSV for a spreadsheet, in which no cell is ever a formula."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

from spanwise.document import Answer, Classification, Document
from spanwise.errors import warn
from spanwise.formats.exports.detail_columns import waiting_room
from spanwise.formats.exports.rows import SEPARATOR, graph_rows, plain
from spanwise.formats.records import dump_json
from spanwise.graph import Graph

_FORMULA_STARTS = ("=", "+", "-", "@")
_LONGEST_CELL = 32_767  # Excel's limit, in UTF-16 units
_ROOM_FOR_A_NOTE = 30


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
    write_sheet(f"{header} details", rows, stream)


def write_mentions(documents: Iterable[Document], stream: TextIO) -> None:
    def rows(document: Document) -> Iterator[Sequence[object]]:
        mentions = ((m, entity) for entity in document.entities for m in entity.mentions)
        for m, entity in sorted(mentions, key=lambda pair: (pair[0].start, pair[0].end)):
            page = document.page_at(m.start)
            yield document.id, entity.label, m.text, m.score, m.start, m.end, page

    every = (row for document in documents for row in rows(document))
    write_sheet("document label text score start end page", every, stream)


def write_answers(replies: Iterable[tuple[Document, str, list[Answer]]], stream: TextIO) -> None:
    """A question with no answer has a row too."""

    def rows() -> Iterator[Sequence[object]]:
        for asked, question, answers in replies:
            for a in answers:
                text = SEPARATOR.join(part.text for part in (a, *a.parts))
                yield (
                    asked.id,
                    question,
                    text,
                    a.score,
                    a.source,
                    a.start,
                    a.end,
                    a.page,
                    a.evidence and a.evidence.text,
                )
            if not answers:
                yield asked.id, question, *[None] * 7

    write_sheet("id question answer score source start end page evidence", rows(), stream)


def write_classes(results: Iterable[Classification], stream: TextIO) -> None:
    """The input's other columns follow its text, so that the sheet can stand in for the input."""
    own, further = "document label score rationale text", dict[str, None]()
    with waiting_room() as waiting:
        for r in results:
            cells = r.id, r.label, r.scores.get(r.label or ""), r.rationale and r.rationale.text
            waiting.write(json.dumps([[*cells, r.text], r.meta], default=str) + "\n")
            further |= dict.fromkeys(map(str, r.meta))
        waiting.seek(0)
        rows = (
            [*cells, *(_flat(meta.get(name)) for name in further)]
            for cells, meta in map(json.loads, waiting)
        )
        names = [f"{name} (input)" if name.lower() in own.split() else name for name in further]
        write_sheet(own, rows, stream, names)


def _flat(value: object) -> object:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return SEPARATOR.join(value)
    return dump_json(value) if isinstance(value, list | dict) else value


def write_sheet(
    header: str, rows: Iterable[Sequence[object]], stream: TextIO, further: Sequence[str] = ()
) -> None:
    """`further` are names of the user's, which need the same care as cells."""
    # With all text in quotes, a spreadsheet that splits at semicolons finds no formula either.
    writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    stream.write(header.replace(" ", ",") + "," * bool(further))
    writer.writerow(map(_cell, further))
    shortened = 0
    for row in rows:
        cells = list(map(_cell, row))
        fitted = [fitted_cell(cell) if isinstance(cell, str) else cell for cell in cells]
        shortened += fitted != cells
        writer.writerow(fitted)
    if shortened:
        warn(
            f"Rows with a cell that is cut to the {_LONGEST_CELL:,} characters that Excel holds: "
            f"{shortened}. JSON has them whole."
        )


def fitted_cell(cell: str) -> str:
    """A list keeps its first items, and says how many more there are."""
    units = cell.encode("utf-16-le")
    if len(units) <= 2 * _LONGEST_CELL:
        return cell
    start = units[: 2 * (_LONGEST_CELL - _ROOM_FOR_A_NOTE)].decode("utf-16-le", errors="ignore")
    if items := start.rpartition(SEPARATOR)[0]:
        return f"{items}{SEPARATOR}[{cell.count(SEPARATOR, len(items)):,} more]"
    return f"{start} [cut]"


def _cell(value: object) -> object:
    if isinstance(value, int | float):
        return value
    text = plain(value)
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text
