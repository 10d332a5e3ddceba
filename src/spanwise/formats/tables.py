"""Tables as people save them: with a title above the header, no header at all, or empty rows."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from statistics import fmean

from spanwise.errors import DataError, warn
from spanwise.formats.records import Record

Cell = str | int | float
Row = tuple[int, list[Cell] | DataError]  # with its number

TEXT_NAMES = (
    *"text content body document article passage paragraph sentence review comment".split(),
    *"message description abstract note notes".split(),
)
SAMPLE_ROWS = 40
_NUMERIC = re.compile(r"\d[\d\s.,:/-]*")
_LONGEST_NAME, _FEWEST_WORDS_OF_PROSE = 6, 4  # in words


@dataclass(frozen=True, slots=True)
class Table:
    """A record's fields are the `columns`. `sample` has the cells of the first ones."""

    place: str
    columns: list[str]
    sample: list[list[Cell]]
    records: Iterator[Record | DataError]

    def column(self, *names: str) -> str | None:
        """The table's own spelling of the first of these that it has."""
        own = {folded_name(column): column for column in reversed(self.columns)}
        return next((own[name] for name in map(folded_name, names) if name in own), None)

    def text_column(self, wanted: str | None = None) -> str:
        """The one that is named or numbered; else `text`; else the only one that could be it."""
        listed = ", ".join(map(repr, self.columns[:20]))
        if wanted is not None:
            if (
                wanted.isdecimal()
                and not self.column(wanted)
                and 0 < int(wanted) <= len(self.columns)
            ):
                return self.columns[int(wanted) - 1]
            if found := self.column(wanted):
                return found
            raise DataError(f"{self.place}: there is no column {wanted!r}. It has: {listed}.")
        words = [fmean(map(_n_words, cells)) for cells in zip(*self.sample, strict=True)]
        least = max(_FEWEST_WORDS_OF_PROSE, max(words, default=0) / 3)
        prose = [name for name, n in zip(self.columns, words, strict=False) if n >= least]
        named = [name for name in self.columns if folded_name(name) in TEXT_NAMES]
        fitting = [found] if (found := self.column("text")) else prose or named or self.columns
        if not self.sample and not found:
            raise DataError(f"{self.place}: the table has no rows under its header: {listed}.")
        if len(fitting) > 1 or folded_name(fitting[0]) == "id":
            raise DataError(
                f"{self.place}: it is not plain which column has the text. Name it with "
                f"--text-column. The columns are: {listed}."
            )
        return fitting[0]


def find_table(
    rows: Iterable[Row], place: str, names: Collection[str], *, unit: str
) -> Table | None:
    filled = (row for row in rows if isinstance(row[1], DataError) or n_filled(row[1]))
    first = list(islice(filled, SAMPLE_ROWS))
    if not first:
        return None
    cells = [[] if isinstance(row, DataError) else row for _, row in first]
    at = header_row(cells, names)
    header = [] if at is None else cells[at]
    start = 0 if at is None else at + 1
    if any(n_filled(row) >= max(n_filled(header), 2) for row in cells[: at or 0]):
        warn(
            f"{place}: the header is taken to be {unit} {first[start - 1][0]}, and what stands "
            "above it is not read."
        )
    elif n_filled(header) == 1 and _n_words(name := "".join(map(str, header))) > 1:
        warn(f"{place}: {name!r} is taken to be the header, and is not read as a text.")
    used = [
        index
        for index, column in enumerate(zip_longest(header, *cells[start:], fillvalue=""))
        if n_filled(column) and (at is None or index < len(header) or unit == "row")
    ]
    columns = _distinct([str(_at(header, index)).strip() or str(index + 1) for index in used])

    def record(number: int, row: list[Cell] | DataError) -> Record | DataError:
        if isinstance(row, DataError):
            return row
        values, where = [_at(row, index) for index in used], f"{place}, {unit} {number}"
        if n_filled(values) < n_filled(row) and unit == "line" and len(row) > len(header):
            return DataError(
                f"{where}: it has {len(row)} cells under {len(columns)} columns. Put quotes around "
                "a text that holds the separator."
            )
        others = {str(i + 1): cell for i, cell in enumerate(row) if cell != "" and i not in used}
        return Record(where, number, others | dict(zip(columns, values, strict=True)))

    sample = [[_at(row, index) for index in used] for row in cells[start:] if row]
    records = (record(*row) for row in chain(first[start:], filled))
    return Table(place, columns, sample, records) if columns else Table(place, ["1"], [], records)


def header_row(rows: Sequence[Sequence[Cell]], names: Collection[str]) -> int | None:
    """The fullest row of names that has a known one; else the first full row, if it is names."""
    known = set(map(folded_name, names))
    n_known = [sum(folded_name(cell) in known for cell in row) for row in rows]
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
    cells = [str(cell).strip() for cell in row]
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
    usual = [fmean(_n_words(_at(other, i)) for other in below) for i in range(len(row))]
    widest = usual.index(max(usual))
    asks = [str(_at(other, widest)).rstrip().endswith("?") for other in (row, *below)]
    is_short = _n_words(row[widest]) <= max(max(usual) / 2, 1 + (len(row) > 1))
    return is_short or (asks[0] and not any(asks[1:]))


def _distinct(names: list[str]) -> list[str]:
    return [
        f"{name} ({names[:i].count(name) + 1})" if name in names[:i] else name
        for i, name in enumerate(names)
    ]


def _at(row: Sequence[Cell], index: int) -> Cell:
    return row[index] if index < len(row) else ""


def n_filled(row: Iterable[Cell]) -> int:
    return sum(bool(str(cell).strip()) for cell in row)


def _n_words(cell: Cell) -> int:
    return len(str(cell)[:1000].split())


def folded_name(name: Cell) -> str:
    return " ".join(str(name)[:1000].replace("_", " ").split()).casefold()
