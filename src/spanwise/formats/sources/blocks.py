"""Paragraphs and table rows as one text, the same for every kind of file."""

import re


class Blocks:
    """A blank line parts paragraphs. A row is one paragraph, with bars between its cells."""

    def __init__(self) -> None:
        self._paragraphs: list[str] = []
        self._pieces: list[str] = []
        self._rows: list[list[str]] = []  # the cells of each open row, the innermost last
        self.length = 0

    def add(self, text: str) -> None:
        if text:
            self._pieces.append(text)
            self.length += len(text)

    def end_paragraph(self) -> None:
        if self._rows:
            self._pieces += [] if self._pieces[-1:] in ([], [" "]) else [" "]
        elif paragraph := self._take():
            self._paragraphs.append(paragraph)

    def start_row(self) -> None:
        self.end_cell()
        self._rows.append([])

    def end_cell(self) -> None:
        if not self._rows:
            self.end_paragraph()
        elif cell := " ".join(self._take().split()):
            self._rows[-1].append(cell)

    def end_row(self) -> None:
        self.end_cell()
        self._pieces = [" | ".join(self._rows.pop())]
        self.end_cell()

    def text(self) -> str:
        self.end_paragraph()
        return "\n\n".join(self._paragraphs)

    def _take(self) -> str:
        lines, self._pieces = "".join(self._pieces).split("\n"), []
        return "\n".join(re.sub(" {2,}", " ", line).strip() for line in lines).strip()
