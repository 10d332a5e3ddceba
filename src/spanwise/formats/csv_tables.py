"""The rows of a CSV file, whatever its separator and its line ends."""

import csv
import io
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice, pairwise

from spanwise.errors import DataError, note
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
_LIKE_A_ROW = re.compile(r"^[^\t]*\d|\w\w \w\w\w")  # with an id, or with words
_FENCE = re.compile(r"```\w*\s*")
_LAST_NUMBER = re.compile(r"[0-9]+$")
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 200, 5_000
_MOST_COLUMNS, _MOST_SEPARATORS = 16_384, 1_000_000  # Excel's; in a line, quoted or not


def csv_table(
    blocks: Iterable[str], place: str, names: Collection[str], *, has_header: bool | None = None
) -> Table | None:
    """None if it has no rows. `names` are columns that it may have, and help to find the header."""
    csv.field_size_limit(2**31 - 1)  # a cell may be a whole document
    lines = _lines(blocks, place)
    sample = list(islice(lines, _SAMPLE_LINES))
    if stated := re.fullmatch(r'"?sep=(.)"?\s*', "".join(sample[:1])):  # Excel's own hint
        sample[0] = "\n"
    if _FENCE.fullmatch("".join(sample[:1])):  # as pasted from Markdown
        sample = ["\n" if _FENCE.fullmatch(line) else line for line in sample]
        lines = ("\n" if _FENCE.fullmatch(line) else line for line in lines)
    separator = stated[1] if stated else _separator(sample, names)
    rows = _csv_rows(chain(sample, lines), separator, place)
    return find_table(rows, place, names, unit="line", has_header=has_header)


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
    """A stray quote harms only its own line. The lines that it swallowed are read again."""
    again: deque[str] = deque()
    taken: list[str] = []
    number, width, noted = 1, 0, False

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        fault = None
        try:
            for row in csv.reader(
                feed(), delimiter=separator, skipinitialspace=separator in ",;", strict=True
            ):
                if len(taken) > 1 and _are_rows(taken, separator, width or len(row)):
                    break
                too_wide = f"{place}, line {number}: it has over {_MOST_COLUMNS:,} cells."
                yield number, DataError(too_wide) if len(row) > _MOST_COLUMNS else list(row)
                number, width = number + len(taken), len(row) or width
                taken.clear()
            else:
                return
        except csv.Error as error:
            fault = f"not valid CSV ({error}). A quote inside quotes is written twice."
        if fault and separator not in ("\t", _NO_SEPARATOR):  # those often have no quoting at all
            yield number, DataError(f"{place}, line {number}: {fault}")
        else:
            if not fault and not noted:
                noted = True
                note(
                    f"{place}, line {number}: its quote is read as text, since the lines up to the "
                    "next quote are rows of their own."
                )
            yield number, list(taken[0].rstrip("\r\n").split(separator))
        again.extendleft(reversed(taken[1:]))
        number += 1
        taken.clear()


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether two stray quotes have fused these lines, and they are not one row with a long cell.

    Prose has commas on every line, but hardly a full row of tabs, numbers that count up, or three
    lines of full rows with no space after a comma.
    """
    rows = [line.split(separator) for line in lines if line.strip()]
    if width < 2 or any(len(row) < width for row in rows):
        return False
    cells = (cell for row in rows for cell in row)
    if (
        len(rows) > 2
        and all(len(row) == width for row in rows)
        and all(c[:1].strip() for c in cells)
    ):
        return True
    if separator == "\t":
        return all(len(row) == width and _LIKE_A_ROW.search("\t".join(row)) for row in rows)
    numbers = [_LAST_NUMBER.search(row[0][-12:]) for row in rows]
    return all(a and b and int(b[0]) == int(a[0]) + 1 for a, b in pairwise(numbers))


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
