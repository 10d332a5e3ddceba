"""Tables as people save them: with a title above the header, no header at all, or empty rows."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, count, islice, repeat
from operator import ne
from statistics import fmean

from spanwise.errors import DataError, note, warn
from spanwise.formats.records import Record
from spanwise.formats.text_columns import is_usual_name, text_columns

Cell = str | int | float
Row = tuple[int, list[Cell] | DataError]  # with its number

SAMPLE_ROWS = 40  # for the header
_ROWS_AHEAD, _SIZE_AHEAD = 1000, 1_000_000  # for the text column, which may begin with empty cells
_NUMERIC = re.compile(r"\d[\d\s.,:/-]*")
_LONGEST_NAME = 6  # in words


@dataclass(frozen=True, slots=True)
class Table:
    """A record's fields are the `columns`. `sample` has the cells of the first ones."""

    place: str
    columns: list[str]
    sample: list[list[Cell]]
    records: Iterator[Record | DataError]
    is_whole: bool = False  # the sample

    def column(self, *names: str) -> str | None:
        """The table's own spelling of the first of these that it has."""
        own = {folded_name(column): column for column in reversed(self.columns)}
        return next((own[name] for name in map(folded_name, names) if name in own), None)

    def text_column(self, wanted: str | None = None, *, remedy: str = "give --text-column") -> str:
        """The one that is named or numbered; else `text`; else the only one that could be it."""
        listed = ", ".join(map(repr, self.columns[:20]))
        if found := self.column("text" if wanted is None else wanted):
            return found
        if wanted is not None:
            if wanted.isdecimal() and 0 < int(wanted) <= len(self.columns):
                return self.columns[int(wanted) - 1]
            raise DataError(f"{self.place}: there is no column {wanted!r}. It has: {listed}.")
        if not self.sample:
            raise DataError(f"{self.place}: the table has no rows under its header: {listed}.")
        cells = [list(map(str, column)) for column in zip(*self.sample, strict=True)]
        fitting = text_columns(self.columns, cells, is_whole=self.is_whole)
        if len(fitting) != 1:
            either = f"It may be {' or '.join(map(repr, fitting))}. " * (1 < len(fitting) < 4)
            raise DataError(
                f"{self.place}: it is not plain which column has the text. {either}Name it with "
                f"--text-column. The columns are: {listed}."
            )
        if len(self.columns) > 1:
            note(
                f"{self.place}: the text is taken from the column {fitting[0]!r}. To choose "
                f"another, {remedy}."
            )
        return fitting[0]


def find_table(
    rows: Iterable[Row],
    place: str,
    names: Collection[str],
    *,
    unit: str,
    has_header: bool | None = None,
) -> Table | None:
    filled = (row for row in rows if isinstance(row[1], DataError) or _has_content(row[1]))
    first = list(islice(filled, SAMPLE_ROWS))
    if not first:
        return None
    cells = [[] if isinstance(row, DataError) else row for _, row in first]
    at = None if has_header is False else header_row(cells, names)
    if has_header is None or at:
        _announce_header(cells, at, names, f"{place}, {unit} {first[at or 0][0]}")
    at = 0 if has_header and at is None else at
    header, start = ([], 0) if at is None else (cells[at], at + 1)
    is_whole = "text" not in map(folded_name, header) and _read_ahead(filled, first)
    below = [row for _, row in first[start:] if not isinstance(row, DataError)]
    used = sorted(
        index
        for index in set(chain.from_iterable(map(_filled_places, [header, *below])))
        if at is None or index < len(header) or unit == "row"
    )
    columns = _distinct([str(_at(header, index)).strip() or str(index + 1) for index in used])
    known = set(used)

    def record(number: int, row: list[Cell] | DataError) -> Record | DataError:
        if isinstance(row, DataError):
            return row
        values, where = [_at(row, index) for index in used], f"{place}, {unit} {number}"
        others = {}
        if len(row) - row.count("") > len(values) - values.count(""):
            others = {str(i + 1): row[i] for i in _filled_places(row) if i not in known}
        if others and unit == "line" and len(row) > len(header):
            return DataError(
                f"{where}: it has {len(row)} cells under {len(columns)} columns. Put quotes around "
                "a text that holds the separator."
            )
        return Record(where, number, others | dict(zip(columns, values, strict=True)))

    sample = [[_at(row, index) for index in used] for row in below]
    records = (record(*row) for row in chain(first[start:], filled))
    return Table(place, columns or ["1"], sample if columns else [], records, is_whole)


def _read_ahead(rows: Iterator[Row], into: list[Row]) -> bool:
    """Whether that was all of them."""
    size = 0
    for number, row in rows:
        into.append((number, row))
        if not isinstance(row, DataError):
            size += len(row) + sum(len(str(cell)) for cell in filter(None, row))
        if len(into) >= _ROWS_AHEAD or size >= _SIZE_AHEAD:
            return False
    return True


def _announce_header(
    rows: Sequence[Sequence[Cell]], at: int | None, names: Collection[str], place: str
) -> None:
    """A first row with a known name is no guess. One that may as well be data gets a warning."""
    if at is None:
        note(f"{place}: this row is read as data. If it is the header, give --header.")
        return
    header, below, known = rows[at], rows[at + 1 :], set(map(folded_name, names))
    own = {index: str(header[index]).strip() for index in _filled_places(header)}
    n_usual = sum(map(is_usual_name, own.values()))
    is_known = n_usual > 1 or any(folded_name(name) in known for name in own.values())
    n_short = sum(
        all(_n_words(_at(row, index)) > 3 * _n_words(name) for row in below)
        for index, name in own.items()
    )
    stands_out = (
        n_usual
        or n_short > 1
        or any(
            name.endswith("?") or (below and all(_is_numeric(_at(row, index)) for row in below))
            for index, name in own.items()
        )
    )
    loses_rows = any(n_filled(row) >= max(len(own), 2) for row in rows[:at])
    if at or not is_known:
        listed = ", ".join(map(repr, islice(own.values(), 5)))
        above = ", and what stands above it is not read" * bool(at)
        remedy = "" if is_known else " If it is data, give --no-header."
        say = warn if loses_rows or not (is_known or stands_out) else note
        say(f"{place}: {listed} is taken to be the header{above}.{remedy}")


def header_row(rows: Sequence[Sequence[Cell]], names: Collection[str]) -> int | None:
    """The fullest row of names that has a known one; else the first full row, if it is names."""
    known = set(map(folded_name, names))
    n_known = [sum(folded_name(cell) in known for cell in filter(None, row)) for row in rows]
    titled = [i for i, row in enumerate(rows) if _are_names(row, trusted=n_known[i] > 0)]
    if marked := [i for i in titled if n_known[i]]:
        best = max(marked, key=lambda i: (n_filled(rows[i]), -i))
        width = n_filled(rows[best])
        if 2 * n_known[best] > width or (2 * n_known[best] == width and _are_names(rows[best])):
            return best
        # A cell of data may happen to say "Note".
        return next(i for i in titled if n_filled(rows[i]) >= width)
    usual = max(Counter(map(n_filled, rows)).items(), key=lambda pair: pair[::-1])[0]
    # A header may leave a name blank, where a title is shorter or has a date.
    gapped = [i for i in titled if len(rows[i]) >= usual and n_filled(rows[i]) > 1]
    gapped = [i for i in gapped if not any(_NUMERIC.fullmatch(str(cell)) for cell in rows[i])]
    full = next(i for i, row in enumerate(rows) if n_filled(row) >= usual or i in gapped)
    return full if full in titled and _stands_out(rows[full], rows[full + 1 :]) else None


def _are_names(row: Sequence[Cell], *, trusted: bool = False) -> bool:
    """A form's questions can make long names, so beside a known name more will pass as one."""
    cells = [str(cell).strip() for cell in row if cell != ""]
    if trusted:
        return not any(
            _n_words(c) > 3 * _LONGEST_NAME or (_n_words(c) > 3 and c.endswith(".")) for c in cells
        )
    stated = (cell for cell in cells if not cell.endswith("?"))
    is_prose = (
        _n_words(c) > _LONGEST_NAME or (" " in c and c.endswith((".", "!"))) for c in stated
    )
    return any(cells) and not any(is_prose) and not _NUMERIC.fullmatch(next(filter(None, cells)))


def _stands_out(row: Sequence[Cell], below: Sequence[Sequence[Cell]]) -> bool:
    """Whether its cell in the column of the most words is far shorter than the rest, or asks."""
    if not below:
        return False
    places = list(_filled_places(row))
    if all(is_usual_name(str(row[i])) for i in places):
        return True
    # A rating or a class that comes again further down is data.
    if any(_at(other, i) == row[i] for i in places for other in below if other != row):
        return False
    usual = {i: fmean(_n_words(_at(other, i)) for other in below) for i in places}
    widest = max(usual, key=usual.__getitem__)
    asks = [str(_at(other, widest)).rstrip().endswith("?") for other in (row, *below)]
    is_short = _n_words(row[widest]) <= max(usual[widest] / 2, 1 + (len(row) > 1))
    return is_short or (asks[0] and not any(asks[1:]))


def _distinct(names: list[str]) -> list[str]:
    seen, distinct = Counter[str](), []
    for name in names:
        seen[name] += 1
        distinct.append(f"{name} ({seen[name]})" if seen[name] > 1 else name)
    return distinct


def _is_numeric(cell: Cell) -> bool:
    return bool(_NUMERIC.fullmatch(str(cell).strip()))


def _filled_places(row: Sequence[Cell]) -> Iterator[int]:
    """Quickly, since a sheet's row may have thousands of empty cells."""
    places = compress(count(), map(ne, row, repeat("")))
    return (index for index in places if str(row[index]).strip())


def _has_content(row: Sequence[Cell]) -> bool:
    return any(str(cell).strip() for cell in reversed(row))


def _at(row: Sequence[Cell], index: int) -> Cell:
    return row[index] if index < len(row) else ""


def n_filled(row: Iterable[Cell]) -> int:
    return sum(bool(str(cell).strip()) for cell in row if cell != "")


def _n_words(cell: Cell) -> int:
    return len(str(cell)[:1000].split())


def folded_name(name: Cell) -> str:
    return " ".join(str(name)[:1000].replace("_", " ").split()).casefold()
