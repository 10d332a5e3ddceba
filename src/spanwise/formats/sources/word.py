"""The text of a Word file, with its tables, text boxes and notes, and its changes accepted.

The XML is streamed. python-docx would hold all of it in memory, and passes over tracked
insertions, content controls, text boxes and notes.
"""

import zipfile
from typing import Any
from xml.parsers import expat

from spanwise.errors import DataError
from spanwise.formats.sources.blocks import Blocks
from spanwise.formats.sources.office import WORD_BODY, damaged
from spanwise.limits import too_long

_NOTES = ("word/footnotes.xml", "word/endnotes.xml")
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Properties, text that was moved away or deleted, and a second copy of each drawing.
_LEFT_OUT = frozenset(["pPr", "rPr", "moveFrom", "del", "Fallback"])
_DEEPEST = 1000


def docx_text(archive: zipfile.ZipFile, place: str, max_characters: int) -> str:
    names, walker = archive.namelist(), _Walker(place, max_characters)
    for name in [*filter(WORD_BODY.fullmatch, names), *(n for n in _NOTES if n in names)]:
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = walker.start, walker.end
        parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = walker.data, walker.doctype
        with archive.open(name) as part:
            try:
                parser.ParseFile(part)
            except expat.ExpatError as error:
                raise damaged(place, error) from None
    return walker.blocks.text()


class _Walker:
    def __init__(self, place: str, max_characters: int) -> None:
        self.blocks = Blocks()
        self._place, self._max_characters = place, max_characters
        self._open: list[str] = []
        self._left_out, self._hidden = 0, False
        self._boxes: list[Blocks] = []  # text boxes, which may stand in the middle of a sentence
        self._waiting: list[str] = []

    @property
    def _current(self) -> Blocks:
        return self._boxes[-1] if self._boxes else self.blocks

    def start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(" ")[2]
        self._open.append(tag)
        self._left_out += tag in _LEFT_OUT
        if len(self._open) > _DEEPEST:
            raise damaged(self._place, "its elements nest too deeply")
        if tag == "r":
            self._hidden = False
        elif self._open[-3:] == ["r", "rPr", "vanish"]:
            self._hidden = not {"0", "false"} & set(attributes.values())
        if self._left_out:
            return
        if tag in _CHARACTERS:
            self._add(_CHARACTERS[tag])
        elif tag == "tr":
            self._current.start_row()
        elif tag == "txbxContent":
            self._boxes.append(Blocks())

    def end(self, _: str) -> None:
        tag = self._open.pop()
        if self._left_out:
            self._left_out -= tag in _LEFT_OUT
        elif tag == "p":
            self._current.end_paragraph()
            while self._waiting and not self._boxes:
                self._add(self._waiting.pop(0))
                self.blocks.end_paragraph()
        elif tag == "tc":
            self._current.end_cell()
        elif tag == "tr":
            self._current.end_row()
        elif tag == "txbxContent":
            self._waiting.append(self._boxes.pop().text())

    def data(self, text: str) -> None:
        if self._open[-1:] == ["t"] and not (self._left_out or self._hidden):
            self._add(text)

    def doctype(self, *_: Any) -> None:
        raise DataError(f"{self._place}: its XML declares entities, which no Word file does.")

    def _add(self, text: str) -> None:
        self._current.add(text)
        if self._current.length > self._max_characters:
            raise too_long(self._place, self._max_characters)
