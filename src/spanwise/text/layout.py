"""Layout as evidence: the line breaks that end an item, and the gaps between a row's cells.

Hard-wrapped prose fills its lines, goes on in lower case and ends in a full stop. A list, an
address or a signature does none of these.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from spanwise.text.lines import raw_lines

_GAP = re.compile(r"(?<=[^\s:])(?:[ \t]{2,}+|\t)(?=\S)")
_BAR = re.compile(r"\|(?:(?<=\s\|)|(?<=^\|)|(?=\s|$))")
_MARKER = re.compile(r"\s*(?:\W|\(?\w{1,3}[.)]|[\d.]{1,8}\.\d{1,2})")
_FIELD = re.compile(r"[^:]{1,40}:\s+\S+")
_GOES_ON = re.compile(r"[a-z]+(?:[\s,;)'\u2019-]|[.:]?$|\.\s)")
_UNFINISHED = re.compile(
    r"(?:\b(?:an?|and|as|at|by|for|from|in|is|of|on|or|that|the|to|was|with|Mrs?\.?|Ms\.?|Dr\.?)"
    r"|&|\w-)$"
)
_FULL_STOP = re.compile(
    r"""(?<!\bInc|\bLtd)(?<!\bCorp)(?<!\bCo)(?<!\b\w)[.!?]["')\u201d]?(?: |$)"""
)
_LOWER_CASE_WORD = re.compile(r"(?<!\S)[a-z]{2,}\b")

_NARROWEST, _WIDEST = 28, 160  # characters, of wrapped prose
_FULL = 0.7  # the share of the width that a wrapped line and the next word take at least
_RAGGED = 0.45  # the same, for a line that reads like an unfinished sentence


class _Row(NamedTuple):
    start: int
    text: str
    cells: list[int]  # the offsets at which its later cells start


class Layout(NamedTuple):
    """Offsets of the lines that open an item, and of the cells after a row's first."""

    items: list[int]
    cells: list[int]


def layout_of(text: str) -> Layout:
    layout = Layout([], [])
    for filled, lines in groupby(raw_lines(text), key=lambda line: bool(line[1].strip())):
        if filled:
            rows = _rows(list(lines))
            layout.items.extend(_item_starts(rows))
            layout.cells.extend(cell for row in rows for cell in row.cells)
    return layout


def _rows(lines: Sequence[tuple[int, str]]) -> list[_Row]:
    """A gap of spaces parts two cells only where the line above or below has it too."""
    gaps = [{gap.end(): gap for gap in _GAP.finditer(line)} for _, line in lines]
    rows = []
    for index, (start, line) in enumerate(lines):
        beside = gaps[max(index - 1, 0) : index] + gaps[index + 1 : index + 2]
        aligned = any(_are_columns(gaps[index], other) for other in beside)
        cells = [
            end
            for end, gap in gaps[index].items()
            if (aligned or "\t" in gap[0]) and not _MARKER.fullmatch(line, 0, gap.start())
        ]
        cells += [edge for bar in _BAR.finditer(line) for edge in bar.span()]
        rows.append(_Row(start, line.strip(), [start + cell for cell in cells]))
    return rows


def _are_columns(gaps: dict[int, re.Match[str]], others: dict[int, re.Match[str]]) -> bool:
    """Justified prose has double spaces too, but few of them one above the other."""
    shared = gaps.keys() & others.keys()
    wide = any(len(gaps[end][0]) > 2 or len(others[end][0]) > 2 for end in shared)
    return wide and 2 * len(shared) >= max(len(gaps), len(others))


def _item_starts(rows: Sequence[_Row]) -> Iterator[int]:
    run = [rows[0]]
    for above, row in pairwise(rows):
        if not _may_be_wrapped(run, row):
            yield from _within_run(run)
            yield row.start
            run = []
        elif _is_one_value(above, row):
            continue
        run.append(row)
    yield from _within_run(run)


def _may_be_wrapped(run: Sequence[_Row], row: _Row) -> bool:
    above = run[-1]
    if above.cells and row.cells:
        return False
    if _goes_on(above, row) or _is_one_value(above, row):
        return True
    width = max(len(line.text) for line in (*run[-2:], row))
    needed = len(above.text) + 1 + len(row.text.split(maxsplit=1)[0])
    unfinished = _LOWER_CASE_WORD.search(above.text) and above.text.split()[-1].istitle()
    return width <= _WIDEST and needed >= (_RAGGED if unfinished else _FULL) * width


def _within_run(run: Sequence[_Row]) -> Iterator[int]:
    """Lines of much the same length are items, unless together they read as prose."""
    joins = [_goes_on(*pair) for pair in pairwise(run)]
    text = " ".join(row.text for row in run)
    width = max(len(row.text) for row in run)
    in_lower_case = len(_LOWER_CASE_WORD.findall(text)) / len(text.split())
    reads_on = in_lower_case >= 0.2 or width >= 2 * _NARROWEST  # as do a contract's capitals
    ends = any(joins) or _FULL_STOP.search(text)
    if not (reads_on and ends and (width >= _NARROWEST or any(joins))):
        yield from (row.start for row, joined in zip(run[1:], joins, strict=True) if not joined)


def _goes_on(above: _Row, row: _Row) -> bool:
    return bool(_GOES_ON.match(row.text) or _UNFINISHED.search(above.text[-8:]))


def _is_one_value(above: _Row, row: _Row) -> bool:
    """A form's value that runs on, as "Tenant: Ada" above "Byron"."""
    return row.text.isalpha() and bool(_FIELD.fullmatch(above.text))
