"""A user's table of the other names that entities go by."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from spanwise.errors import DataError
from spanwise.formats.csv_tables import csv_table
from spanwise.formats.encodings import decode, refuse_binary
from spanwise.formats.files import open_source
from spanwise.formats.records import whole
from spanwise.formats.sources.workbooks import workbook_tables
from spanwise.formats.tables import Table
from spanwise.limits import MAX_UNPACKED_MB

_COLUMNS = ("name", "alias", "aliases", "type")


class Alias(NamedTuple):
    """With a `label`, it is only for entities of that type."""

    name: str
    alias: str
    label: str = ""
    place: str = "aliases"


def read_aliases(path: Path, max_unpacked_mb: int = MAX_UNPACKED_MB) -> list[Alias]:
    """A CSV, TSV or XLSX file with the columns `name` and `alias`, and perhaps `type`."""
    with open_source(path, max_unpacked_mb=max_unpacked_mb, binary=True) as source:
        data, place = source.read_whole(max_unpacked_mb), source.place
    if data.startswith(b"PK\x03\x04"):
        return _of_tables(workbook_tables(data, place, _COLUMNS, max_unpacked_mb), place)
    refuse_binary(source.sample, place)
    table = csv_table([decode(data, place)], place, _COLUMNS, has_header=True)
    return _of_tables([table] if table else [], place)


def _of_tables(tables: list[Table], place: str) -> list[Alias]:
    usable = [table for table in tables if table.column("name") and table.column(*_COLUMNS[1:3])]
    if not usable:
        found = ", ".join(repr(column) for table in tables for column in table.columns[:5])
        raise DataError(
            f"{place}: the header must name the columns `name` and `alias`. It has: "
            f"{found or 'nothing'}."
        )
    return [alias for table in usable for alias in _rows(table)]


def _rows(table: Table) -> Iterator[Alias]:
    columns = table.column("name"), table.column("alias", "aliases"), table.column("type")
    for record in whole(table.records):
        cells = (str(record.fields[column]) if column else "" for column in columns)
        name, aliases, label = (" ".join(cell.split()) for cell in cells)
        if aliases and not name:
            raise record.error(f"the alias {aliases!r} has no name. Give the name in each row.")
        for alias in filter(None, map(str.strip, re.split("[|;]", aliases or name))):
            yield Alias(name, alias, label, record.place)
