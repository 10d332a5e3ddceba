"""Paragraphs and table rows as one text, the same for every kind of file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from spanwise.limits import too_long

_SPACES = re.compile(" {2,}")
_OPEN_END = re.compile(
    r"(,|\b(a|an|and|as|at|by|for|from|in|is|of|on|or|that|the|to|was|were|with))$"
)
_NAME_OR_ADDRESS = re.compile(
    r"(van|von|de|da|di|al|el|bin)( de[nr]?| la)?[ -][A-Z]|\S+@|www\.|https?:"
)
_PART_OF_WORD = re.compile(r"([a-zè]{2,4}|[²³])\W*")  # as in 19th and Mlle
_MARK = re.compile(r"([0-9]{1,3}|[a-z])([,;\u2013-] ?([0-9]{1,3}|[a-z]))*")
_UNIT, _POWERS = re.compile(r"(?<![^\W\d])([kcm]?m|ft)$"), {"2": "²", "3": "³"}
# Between two columns, and not after a label or a list's number, nor inside a sentence.
_TABS = re.compile(r"(?<=[^\s:])(?<!^.)(?<!^..)(?<!^..[.)])(?<!^...[.)]) ?\t[\t ]*+(?=[^a-z])")
_PUNCTUATED = re.compile(r"[.!?:;,][\"'\u201d\u2019)]*$")
_WRAPPED_LINE, _LIST_ITEM = 50, 120  # in characters: the shortest, and the longest
_WIDEST_CELL = 1000  # in columns, as in browsers
_COVERED_COLUMN = 50  # the characters that take as much memory as the note of one


@dataclass(slots=True)
class _Row:
    is_layout: bool
    cells: dict[int, list[str]] = field(default_factory=dict)  # the paragraphs in each column


@dataclass(slots=True)
class _Table:
    around: list[str]  # the paragraphs that it stands among
    rows: list[_Row] = field(default_factory=list)
    column: int = 0
    covered: dict[int, int] = field(default_factory=dict)  # up to which row, by a cell above


class Blocks:
    """A blank line parts paragraphs. A row is one paragraph, with bars between its cells."""

    def __init__(self, place: str, max_characters: int) -> None:
        self._place, self._max_characters, self._length = place, max_characters, 0
        self._paragraphs: list[str] = []  # of the text, or of the open cell
        self._lines: list[str] = []
        self._pieces: list[str] = []
        self._raised: list[str] = []
        self._tables: list[_Table] = []
        self._parted = False

    def add(self, text: str, *, raised: bool = False) -> None:
        if text:
            self._count(len(text) * (text != " "))
            if raised:
                self._raised.append(text)
            else:
                self._lower()
                self._append(text)

    def part_words(self) -> None:
        """What comes next is not the same word as what came before."""
        self._lower()
        self._parted = True

    def break_line(self) -> None:
        self._lower()
        self._lines.append(_trimmed("".join(self._pieces)))
        self._pieces = []

    def end_paragraph(self) -> None:
        if self._pieces or self._raised or self._lines:
            self.break_line()
            self._paragraphs += _unwrapped(self._lines)
            self._lines = []

    def add_paragraphs(self, text: str) -> None:
        """A text that is laid out already."""
        self.end_paragraph()
        self._count(len(text))
        self._paragraphs += [text] if text else []

    def start_table(self) -> None:
        self.end_paragraph()
        self._tables.append(_Table(self._paragraphs))

    def start_row(self, *, is_layout: bool = False) -> None:
        """The cells of a row that lays out a page are paragraphs of their own."""
        self.end_paragraph()
        if self._tables:
            self._tables[-1].rows.append(_Row(is_layout))
            self._tables[-1].column = 0

    def start_cell(self, height: int = 1) -> None:
        self.end_paragraph()
        if not self._tables:
            return
        table = self._tables[-1]
        if not table.rows:
            self.start_row()
        while table.covered.get(table.column, 0) >= len(table.rows):
            table.column += 1
            self._count(1)
        self._paragraphs = table.rows[-1].cells.setdefault(table.column, [])
        self.skip_columns(1, height)

    def skip_columns(self, count: int, height: int = 1) -> None:
        """Those that a merged cell takes up."""
        if self._tables and count > 0:
            table, count = self._tables[-1], min(count, _WIDEST_CELL)
            if height > 1:
                columns = range(table.column, table.column + count)
                table.covered |= dict.fromkeys(columns, len(table.rows) + height - 1)
                self._count(_COVERED_COLUMN * count)
            table.column += count

    def end_cell(self) -> None:
        self.end_paragraph()
        if self._tables:
            self._paragraphs = self._tables[-1].around

    def end_table(self) -> None:
        """An empty cell keeps its place, unless its whole column is empty."""
        self.end_cell()
        rows = self._tables.pop().rows
        filled = (n for row in rows if not row.is_layout for n, cell in row.cells.items() if cell)
        places = {column: place for place, column in enumerate(sorted(set(filled)))}
        for row in rows:
            if row.is_layout or len(places) == 1:
                self._paragraphs += (text for cell in row.cells.values() for text in cell)
            elif any(row.cells.values()):
                cells = {places[n]: _cell(cell) for n, cell in row.cells.items() if n in places}
                self._count(2 * max(cells))
                line = " | ".join(cells.get(place, "") for place in range(max(cells) + 1))
                self._paragraphs.append(line.strip())

    def text(self) -> str:
        self.end_paragraph()
        return "\n\n".join(self._paragraphs)

    def _lower(self) -> None:
        """A footnote's mark gets brackets. After a mere space, models take it into the name."""
        if self._raised:
            text, self._raised = "".join(self._raised), []
            mark = text.strip()
            if mark in _POWERS and _UNIT.search("".join(self._pieces[-3:])[-4:]):
                text = text.replace(mark, _POWERS[mark])
            elif _MARK.fullmatch(mark):
                text = text.replace(mark, f"[{mark}]")
            is_apart = not _PART_OF_WORD.fullmatch(text)
            self._parted |= is_apart
            self._append(text)
            self._parted = is_apart

    def _append(self, text: str) -> None:
        if self._parted and self._pieces and text[0].isalnum():
            before = self._pieces[-1][-1]
            self._pieces += [" "] * (before.isalnum() or before in ".,;:!?)]")
        self._pieces.append(text)
        self._parted = False

    def _count(self, characters: int) -> None:
        """A rough bound on memory. The finished text is measured exactly."""
        self._length += characters
        if self._length > 2 * self._max_characters + 1000:
            raise too_long(self._place, self._max_characters)


def _trimmed(text: str) -> str:
    lines = (line.strip() for line in _SPACES.sub(" ", text).split("\n"))
    return "\n".join(_TABS.sub(" | ", line) for line in lines).strip()


def _unwrapped(lines: list[str]) -> Iterator[str]:
    """A line break ends a paragraph, as in a list of names, unless the sentence plainly goes on."""
    goes_on = [_goes_on(line, following) for line, following in pairwise([*lines, ""])]
    is_long = [len(line) >= _WRAPPED_LINE for line in lines]
    is_wrapped = any(own and long for own, long in zip(goes_on, is_long, strict=True))
    start = 0
    for end, (own, long) in enumerate(zip(goes_on, is_long, strict=True), start=1):
        if end == len(lines) or not (own or (is_wrapped and long)):
            if paragraph := "\n".join(lines[start:end]).strip():
                yield paragraph
            start = end


def _goes_on(line: str, following: str) -> bool:
    begins_small = following[:1].islower() and not _NAME_OR_ADDRESS.match(following)
    return bool(line and following and (begins_small or _OPEN_END.search(line[-9:])))


def _cell(paragraphs: list[str]) -> str:
    """Short items stay in their row, with a semicolon to keep two names apart."""
    if any(len(text) > _LIST_ITEM for text in paragraphs):
        return "\n\n".join(paragraphs)
    items = [" ".join(text.split()) for text in paragraphs]
    ended = (item if _PUNCTUATED.search(item) else f"{item};" for item in items[:-1])
    return "\n".join([*ended, *items[-1:]])
