"""The sheets of an XLSX workbook as tables.

The XML is streamed here, and openpyxl only converts dates. Its own reader finds no sheet in a
Strict file, pads each row up to its last formatted cell, and gives a formula that has no saved
value as an empty cell.
"""

import datetime
import math
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from spanwise.errors import DataError, require_extra, warn
from spanwise.formats.records import Record
from spanwise.formats.sources.office import (
    Attributes,
    Package,
    Walker,
    attribute,
    damaged,
    is_on,
    open_archive,
    unescaped,
)
from spanwise.formats.sources.settings import Allowance
from spanwise.formats.tables import Cell, Row, Table, find_table
from spanwise.limits import MAX_UNPACKED_MB

WORKBOOK = "xl/workbook.xml"


def workbook_tables(
    data: bytes, place: str, names: Collection[str], max_unpacked_mb: int = MAX_UNPACKED_MB
) -> list[Table]:
    """All of the file at once."""
    with open_archive(data, place, max_unpacked_mb) as archive:
        tables = sheet_tables(Package(archive, place, Allowance(max_unpacked_mb)), names)
        return [replace(table, records=iter(list(table.records))) for table in tables]


def sheet_tables(
    package: Package, names: Collection[str], *, has_header: bool | None = None
) -> Iterator[Table]:
    """A formula gives the value that was saved with it. `names` help to find each header."""
    place = package.place
    require_extra("documents", f"{place}: reading XLSX")
    relations, strings, formats, is_1904 = package.relations(WORKBOOK), _Strings(), [], False
    for kind, part in relations.values():
        if kind == "sharedStrings":
            package.walk(part, strings)
        elif kind == "styles":
            formats = _number_formats(package, part)
    sheets = []
    for parent, own in package.elements(WORKBOOK, "sheet", "workbookPr"):
        if parent != "sheets":
            is_1904 |= is_on(own.get("date1904", "0"))
        elif (relation := relations.get(attribute(own, "id"))) is None:
            raise damaged(place, f"the sheet {own.get('name')!r} is missing")
        elif relation.kind == "worksheet":
            sheets.append((own.get("name", ""), own.get("state", "visible"), relation.part))
    values = _Values(strings.texts, formats, is_1904)
    for title, state, part in sheets:
        where = f"{place}, sheet {title}" if len(sheets) > 1 else place
        rows = _rows(package, part, values, where)
        if state != "visible":
            warn(f"{where}: the sheet is hidden, and is not read.")
        elif table := find_table(rows, where, names, unit="row", has_header=has_header):
            yield table if where == place else replace(table, records=_named(table, title))


def _named(table: Table, sheet: str) -> Iterator[Record | DataError]:
    """Rows of two sheets may have one id."""
    for record in table.records:
        if isinstance(record, Record):
            record.fields.setdefault("sheet", sheet)
        yield record


def _number_formats(package: Package, part: str) -> list[str]:
    """For each style of a cell: "date", "duration" or "number"."""
    from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format

    found = package.elements(part, "numFmt", "xf")
    codes = {str(number): code for number, code in BUILTIN_FORMATS.items()} | {
        own.get("numFmtId"): own.get("formatCode", "")[:255] for at, own in found if at == "numFmts"
    }
    kinds = {
        number: "duration" if is_timedelta_format(code) else "date"
        for number, code in codes.items()
        if is_date_format(code)
    }
    return [kinds.get(own.get("numFmtId"), "number") for at, own in found if at == "cellXfs"]


class _Strings(Walker):
    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []
        self._pieces: list[str] = []

    def data(self, text: str) -> None:
        if self.path[-1] == "t" and "rPh" not in self.path:  # the reading above a word
            self._pieces.append(text)

    def end(self, tag: str) -> None:
        if tag == "si":
            self.texts.append(unescaped("".join(self._pieces)))
            self._pieces = []


@dataclass(frozen=True, slots=True)
class _Values:
    strings: list[str]
    formats: list[str]
    is_1904: bool

    def of(self, written: str, kind: str, style: int) -> Cell:
        if kind == "s":
            return self.strings[int(written)]
        if kind == "b":
            return is_on(written)
        if kind == "d":
            return written.removesuffix("Z").removesuffix("T00:00:00").replace("T", " ")
        if kind != "n":
            return unescaped(written)
        number = int(written) if written.lstrip("-").isdecimal() else float(written)
        if style < len(self.formats) and self.formats[style] != "number":
            with suppress(OverflowError, ValueError):  # too large for a date
                return self._date(number, is_duration=self.formats[style] == "duration")
        return number if isinstance(number, int) or math.isfinite(number) else written

    def _date(self, number: float, *, is_duration: bool) -> str:
        from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

        value = from_excel(number, MAC_EPOCH if self.is_1904 else WINDOWS_EPOCH, is_duration)
        is_day = isinstance(value, datetime.datetime) and value.time() == datetime.time()
        return str(value.date() if is_day else value)


class _Sheet(Walker):
    def __init__(self, values: _Values) -> None:
        from openpyxl.utils import column_index_from_string

        super().__init__()
        self.rows: list[tuple[int, dict[int, Cell]]] = []
        self.first_unsaved, self.n_unsaved = "", 0  # of the formulas with no value
        self._values, self._column_of = values, column_index_from_string
        self._cells: dict[int, Cell] = {}
        self._row = self._column = 0
        self._cell: Attributes = {}
        self._pieces: list[str] = []
        self._is_formula = False

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == "c":
            letters = attributes.get("r", "").rstrip("0123456789")
            self._column = self._column_of(letters) if letters else self._column + 1
            self._cell, self._pieces, self._is_formula = attributes, [], False
        elif tag == "f":
            self._is_formula = True
        elif tag == "row":
            self._row = int(attributes.get("r", self._row + 1))
            self._cells, self._column = {}, 0

    def data(self, text: str) -> None:
        if self.path[-1] in ("v", "t") and "rPh" not in self.path:
            self._pieces.append(text)

    def end(self, tag: str) -> None:
        if tag == "c":
            kind, style = self._cell.get("t", "n"), int(self._cell.get("s") or 0)
            if written := "".join(self._pieces):
                self._cells[self._column - 1] = self._values.of(written, kind, style)
            elif self._is_formula and kind != "str":  # else its value is the empty text
                self.first_unsaved = self.first_unsaved or self._cell.get("r", f"row {self._row}")
                self.n_unsaved += 1
        elif tag == "row" and self._cells:
            self.rows.append((self._row, self._cells))


def _rows(package: Package, part: str, values: _Values, place: str) -> Iterator[Row]:
    sheet = _Sheet(values)
    try:
        for _ in package.stream(part, sheet):
            for number, cells in sheet.rows:
                row: list[Cell] = [""] * (max(cells) + 1)
                for column, cell in cells.items():
                    row[column] = cell
                yield number, row
            sheet.rows = []
    except IndexError:
        raise damaged(place, "a cell's text is missing") from None
    if sheet.n_unsaved:
        warn(
            f"{place}: formulas with no saved value are read as empty, as {sheet.first_unsaved}: "
            f"{sheet.n_unsaved}. Open the file in a spreadsheet program and save it again."
        )
