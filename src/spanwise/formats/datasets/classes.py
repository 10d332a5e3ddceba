"""Texts with a class, as a spreadsheet saves them."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from spanwise.document import Document
from spanwise.errors import DataError, warn
from spanwise.formats.csv_tables import csv_table
from spanwise.formats.datasets.items import NO_GRAPH, Labelled
from spanwise.formats.records import whole
from spanwise.formats.tables import Table
from spanwise.formats.text_columns import TEXT_NAMES

LABEL_NAMES = ("label", "class", "category")
_NAMES = (*LABEL_NAMES, "text")


def looks_like_csv(sample: str) -> bool:
    """A column of tokens may hold "class" or "text" too, but has no cells of several words."""
    with warnings.catch_warnings(action="ignore"):
        table = csv_table([sample], "", _NAMES)
    if table is None or not table.column(*_NAMES):
        return False
    has_prose = any(" " in str(cell).strip() for row in table.sample for cell in row)
    labelled = table.column(*LABEL_NAMES)
    if len(table.columns) == 1 and (labelled or table.column("text") != sample.split()[0]):
        return False
    return has_prose or bool(labelled and table.column(*TEXT_NAMES))


def parse_csv(text: str, path: Path, _: Counter[str]) -> Iterator[Labelled]:
    return parse_tables(filter(None, [csv_table([text], str(path), _NAMES)]), path)


def parse_tables(tables: Iterable[Table], path: Path) -> Iterator[Labelled]:
    """Without a column of labels in any of the tables, the texts are there to predict."""
    every = list(tables)
    chosen = [t for t in every if t.column(*LABEL_NAMES)] or [t for t in every if t.column("text")]
    if not chosen:
        raise DataError(f"{path}: the header must name the columns `text` and `label`.")
    for table in every:
        if table in chosen:
            yield from _rows(table)
        else:
            warn(f"{table.place}: the sheet has no column `label`, and is not read.")


def _rows(table: Table) -> Iterator[Labelled]:
    classes, ids = table.column(*LABEL_NAMES), table.column("id")
    try:
        texts = table.text_column(remedy="name it `text`")
    except DataError:
        raise DataError(f"{table.place}: name the column of texts `text`.") from None
    for record in whole(table.records):
        cells = {name: str(cell).strip() for name, cell in record.fields.items()}
        label, name = (cells[column] if column else None for column in (classes, ids))
        if label == "":
            raise record.error(f"the row has no {classes!r}.")
        document = Document(cells[texts], id=name or None, label=label, unlabelled=NO_GRAPH)
        yield Labelled(document, record.place, graded=label is not None)
