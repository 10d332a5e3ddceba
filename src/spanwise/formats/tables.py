"""Rows of separated values."""

import csv
import io
from collections.abc import Iterator

from spanwise.errors import DataError


def csv_rows(
    text: str, place: str, delimiter: str | None = None
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the number of its last line."""
    header = text.lstrip().partition("\n")[0]
    delimiter = delimiter or max(",;\t", key=header.count)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    try:
        yield from ((reader.line_num, row) for row in reader if any(map(str.strip, row)))
    except csv.Error as error:
        raise DataError(f"{place}, line {reader.line_num}: not valid CSV: {error}.") from None
