"""Texts with a class, as a spreadsheet saves them."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from spanwise.document import Document
from spanwise.errors import DataError
from spanwise.formats.datasets.items import NO_GRAPH, Labelled
from spanwise.formats.tables import csv_rows


def looks_like_csv(sample: str) -> bool:
    return _header(sample) is not None


def parse_csv(text: str, path: Path, _: Counter[str]) -> Iterator[Labelled]:
    found = _header(text)
    if found is None:
        raise DataError(f"{path}: the first line must name the columns `text` and `label`.")
    header, delimiter = found
    rows = list(csv_rows(text, str(path), delimiter))
    for number, cells in rows[1:]:
        place = f"{path}, line {number}"
        if len(cells) != len(header) or not cells[header.index("label")].strip():
            raise DataError(
                f"{place}: expected {len(header)} columns with a label, found {len(cells)}. Put "
                f"quotes around a text that has a {delimiter!r}."
            )
        content, label = (cells[header.index(name)].strip() for name in ("text", "label"))
        yield Labelled(Document(content, label=label, unlabelled=NO_GRAPH), place)


def _header(text: str) -> tuple[list[str], str] | None:
    line = "".join(text.lstrip()[:10_000].splitlines()[:1])
    for delimiter in ",;":
        cells = [cell.strip(' "').lower() for cell in line.split(delimiter)]
        if {"text", "label"} <= set(cells):
            return cells, delimiter
    return None
