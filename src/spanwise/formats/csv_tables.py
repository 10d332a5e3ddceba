"""The rows of a CSV file, whatever its separator and its line ends."""

import csv
import io
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from statistics import fmean

from spanwise.errors import DataError
from spanwise.formats.tables import (
    SAMPLE_ROWS,
    Row,
    Table,
    find_table,
    folded_name,
    header_row,
    n_filled,
)

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_SAMPLE_LINES, _SAMPLE_COLUMNS = 200, 200
_MOST_COLUMNS, _MOST_SEPARATORS = 16_384, 1_000_000  # Excel's; in a line, quoted or not


def csv_table(blocks: Iterable[str], place: str, names: Collection[str]) -> Table | None:
    """None if it has no rows. `names` are columns that it may have, and help to find the header."""
    csv.field_size_limit(2**31 - 1)  # a cell may be a whole document
    lines = _lines(blocks, place)
    sample = list(islice(lines, _SAMPLE_LINES))
    if stated := re.fullmatch(r'"?sep=(.)"?\s*', "".join(sample[:1])):  # Excel's own hint
        sample[0] = "\n"
    separator = _separator(sample, stated[1] if stated else _SEPARATORS, names)
    return find_table(_csv_rows(chain(sample, lines), separator, place), place, names, unit="line")


def _separator(sample: list[str], separators: str, names: Collection[str]) -> str:
    """The separator that gives a header of the most columns, which the most rows agree with."""
    known = set(map(folded_name, names))

    def merit(separator: str) -> tuple[bool, float, int]:
        cut = (row[:_SAMPLE_COLUMNS] for row in csv.reader(sample, delimiter=separator))
        rows = list(islice(filter(n_filled, cut), SAMPLE_ROWS))
        at = header_row(rows, names) if rows else None
        if at is not None and len(rows[at]) == 1 and separator != _NO_SEPARATOR:
            return False, 0, 0
        body = rows[at or 0 :]
        agreeing = fmean(len(row) == len(body[0]) for row in body) if body else 0
        is_known = at is not None and bool(known & set(map(folded_name, rows[at])))
        if separator == _NO_SEPARATOR:
            return is_known, 0.5, 1
        # Prose has commas too, but they are followed by a space.
        spaced = at is None and all(cell.startswith(" ") for row in body for cell in row[1:])
        return is_known, 0 if spaced else agreeing + is_known, len(body[0]) if body else 0

    return max(separators + _NO_SEPARATOR * (len(separators) > 1), key=merit)


def _csv_rows(lines: Iterator[str], separator: str, place: str) -> Iterator[Row]:
    """A stray quote costs only its line: those that it swallowed are read again."""
    again: deque[str] = deque()
    taken: list[str] = []
    number = 1

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        spaced = separator in ",;"
        try:
            for row in csv.reader(
                feed(), delimiter=separator, skipinitialspace=spaced, strict=True
            ):
                too_wide = DataError(
                    f"{place}, line {number}: it has over {_MOST_COLUMNS:,} cells."
                )
                yield number, too_wide if len(row) > _MOST_COLUMNS else list(row)
                number += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            if separator in ("\t", _NO_SEPARATOR):  # such files often have no quoting at all
                yield number, list(taken[0].rstrip("\r\n").split(separator))
            else:
                cause = f"not valid CSV ({error}). A quote inside quotes is written twice"
                yield number, DataError(f"{place}, line {number}: {cause}.")
            again.extendleft(reversed(taken[1:]))
            number += 1
            taken.clear()


def _lines(blocks: Iterable[str], place: str) -> Iterator[str]:
    """With their ends, which may be any of the three kinds."""
    rest: list[str] = []
    separators = 0
    for block in blocks:
        rest.append(block)
        if "\n" in block or "\r" in block:
            *whole, last = io.StringIO("".join(rest), newline="")
            rest, separators = [last], 0
            yield from whole
        elif (separators := separators + sum(map(block.count, _SEPARATORS))) > _MOST_SEPARATORS:
            raise DataError(f"{place}: a line has over {_MOST_SEPARATORS:,} separators.")
    yield from io.StringIO("".join(rest).rstrip("\x1a"), newline="")
