"""Filled records as a table: a row for each document and a column for each field."""

from __future__ import annotations

import datetime
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from spanwise.document import Answer, Record
from spanwise.errors import UsageError, require_extra
from spanwise.formats.exports.rows import SEPARATOR, plain
from spanwise.formats.exports.sheets import fitted_cell, write_sheet
from spanwise.formats.files import atomic_writer

_FIRST_EXCEL_DATE = "1900-03-01"
_EXCEL_DIGITS = 15


def write_csv(records: Iterable[Record], stream: TextIO) -> None:
    names, records = _with_names(records)
    rows = ([record.id, *map(_cell, record.fields.values())] for record in records)
    write_sheet("document", rows, stream, names)


def open_workbook(path: Path | None) -> AbstractContextManager[BinaryIO]:
    require_extra("documents", "Writing XLSX", ("openpyxl",))
    if path is None and sys.stdout.isatty():
        raise UsageError("A workbook cannot be shown on a terminal. Name a file with -o.")
    return atomic_writer(path) if path else nullcontext(sys.stdout.buffer)


def write_workbook(records: Iterable[Record], stream: BinaryIO) -> None:
    """Dates and amounts are typed cells. A second sheet has each value's sentence."""
    from openpyxl import Workbook

    names, records = _with_names(records)
    book = Workbook(write_only=True)
    headers = {
        "records": ["document", *names],
        "evidence": "document field text score page evidence".split(),
    }
    table, proof = (_sheet(book, title, header) for title, header in headers.items())
    for record in records:
        cells = (_typed_cell(table, answers) for answers in record.fields.values())
        table.append([_excel_cell(table, record.id), *cells])
        for name, answers in record.fields.items():
            for a in answers:
                row = record.id, name, a.text, a.score, a.page, a.evidence and a.evidence.text
                proof.append([_excel_cell(proof, value) for value in row])
    book.save(stream)


def _with_names(records: Iterable[Record]) -> tuple[list[str], Iterator[Record]]:
    rest = iter(records)
    first = list(islice(rest, 1))
    names = [name for record in first for name in record.fields]
    return [f"{n} (field)" if n.lower() == "document" else n for n in names], chain(first, rest)


def _cell(answers: list[Answer]) -> object:
    if len(answers) == 1 and isinstance(answers[0].value, int | float):
        return answers[0].value
    return SEPARATOR.join(answer.normalised for answer in answers)


def _sheet(book: Any, title: str, header: list[str]) -> Any:
    from openpyxl.utils import get_column_letter

    sheet = book.create_sheet(title)
    sheet.freeze_panes = "B2"
    for column in range(len(header)):
        sheet.column_dimensions[get_column_letter(column + 1)].width = 28
    sheet.append([_excel_cell(sheet, name) for name in header])
    return sheet


def _typed_cell(sheet: Any, answers: list[Answer]) -> Any:
    value = answers[0].value if len(answers) == 1 else None
    if isinstance(value, str) and value >= _FIRST_EXCEL_DATE:
        return datetime.date.fromisoformat(value)
    if isinstance(value, dict):
        cell = _excel_cell(sheet, value["amount"])
        cell.number_format = f'#,##0.00 "{value["currency"]}"'
        return cell
    return _excel_cell(sheet, _cell(answers))


def _excel_cell(sheet: Any, value: object) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if isinstance(value, int | float) and abs(value) < 10**_EXCEL_DIGITS:
        return WriteOnlyCell(sheet, value)
    cell = WriteOnlyCell(sheet, fitted_cell(plain(value)) or None)
    if cell.value:
        cell.data_type = "s"  # and never a formula
    return cell
