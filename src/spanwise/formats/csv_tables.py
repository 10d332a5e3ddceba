"""The rows of a CSV file, whatever its separator and its line ends."""

import csv
import io
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

from spanwise.errors import DataError
from spanwise.formats.tables import (
    SAMPLE_ROWS,
    Row,
    Table,
    find_table,
    header_row,
)

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_CELL = re.compile(rf'[^{_SEPARATORS}"\r\n]+')  # under any separator
_PUNCTUATION = re.compile(r"[,;] |(?<=\d),(?=\d{3}\b)")
_NO_QUOTES = re.compile(r"['~\\]")  # CleverCSV would try them as quotes or escapes, and tie
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 5_000
_MOST_COLUMNS, _MOST_SEPARATORS = 16_384, 1_000_000  # Excel's; in a line, quoted or not


def csv_table(blocks: Iterable[str], place: str, names: Collection[str]) -> Table | None:
    """None if it has no rows. `names` are columns that it may have, and help to find the header."""
    csv.field_size_limit(2**31 - 1)  # a cell may be a whole document
    lines = _lines(blocks, place)
    sample = list(islice(lines, _SAMPLE_LINES))
    if stated := re.fullmatch(r'"?sep=(.)"?\s*', "".join(sample[:1])):  # Excel's own hint
        sample[0] = "\n"
    separator = stated[1] if stated else _separator(sample, names)
    return find_table(_csv_rows(chain(sample, lines), separator, place), place, names, unit="line")


def _separator(sample: list[str], names: Collection[str]) -> str:
    from clevercsv import Detector

    dialect = Detector().detect(_telling_part(sample, names), delimiters=list(_SEPARATORS))
    return (dialect and dialect.delimiter) or _NO_SEPARATOR


def _telling_part(sample: list[str], names: Collection[str]) -> str:
    """The header, which the punctuation of prose would outvote; or else the rows without that."""
    lines = [line[:_SAMPLE_CHARACTERS] for line in sample if _CELL.search(line)][:SAMPLE_ROWS]
    at = header_row([_CELL.findall(line) for line in lines], names) if lines else None
    text = _PUNCTUATION.sub(" ", "".join(lines)) if at is None else lines[at]
    return _NO_QUOTES.sub("", text)


def _csv_rows(lines: Iterator[str], separator: str, place: str) -> Iterator[Row]:
    """A stray quote makes its own line an error. The lines that it swallowed are read again."""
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
