"""The sheets of an XLSX workbook as tables."""

import datetime
import io
import warnings
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from spanwise.errors import DataError, require_extra, warn
from spanwise.formats.records import Record
from spanwise.formats.sources.office import damaged
from spanwise.formats.tables import Cell, Row, Table, find_table


def workbook_tables(data: bytes, place: str, names: Collection[str]) -> Iterator[Table]:
    """A formula gives the value that was saved with it. `names` help to find each header."""
    require_extra("documents", f"{place}: reading XLSX")
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles that it does not support
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except Exception as error:  # it lets through whatever its XML and ZIP libraries raise
        raise damaged(place, error) from None
    for sheet in book.worksheets:
        where = f"{place}, sheet {sheet.title}" if len(book.worksheets) > 1 else place
        if sheet.sheet_state != "visible":
            warn(f"{where}: the sheet is hidden, and is not read.")
        elif table := find_table(_rows(sheet, where), where, names, unit="row"):
            yield table if where == place else replace(table, records=_named(table, sheet.title))


def _named(table: Table, sheet: str) -> Iterator[Record | DataError]:
    """Rows of two sheets may have one id."""
    for record in table.records:
        if isinstance(record, Record):
            record.fields.setdefault("sheet", sheet)
        yield record


def _rows(sheet: Any, place: str) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs save wrong ones, which would cut the sheet
    try:
        for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
            yield number, list(map(_cell, values))
    except Exception as error:
        raise damaged(place, error) from None


def _cell(value: Any) -> Cell:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    if isinstance(value, str):
        return value.replace("_x000D_", "\r")  # how Excel saves a carriage return
    return value if isinstance(value, int | float) else "" if value is None else str(value)
