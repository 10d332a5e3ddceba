"""The text of a Word file, with its tables, text boxes and notes, and its changes accepted.

The XML is streamed. python-docx would hold all of it in memory, and passes over tracked
insertions, content controls, text boxes and notes.
"""

import re
from dataclasses import dataclass, field

from spanwise.errors import warn
from spanwise.formats.records import whole
from spanwise.formats.sources.blocks import Blocks
from spanwise.formats.sources.kinds import is_readable, read_embedded
from spanwise.formats.sources.office import Attributes, Package, Walker, attribute, is_on
from spanwise.formats.sources.settings import InputSettings
from spanwise.formats.sources.word_styles import Look, Styles, is_shown, read_property

_BODY = re.compile(r"word/document\d*\.xml")
_NOTES = ("word/footnotes.xml", "word/endnotes.xml")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
# Text that was moved away or deleted, earlier properties, a second copy of each drawing, and the
# reading that stands above a word.
_LEFT_OUT = frozenset(
    "moveFrom del pPrChange rPrChange tcPrChange trPrChange tblPrChange Fallback rt".split()
)


def word_body(package: Package) -> str | None:
    return next(filter(_BODY.fullmatch, package.names), None)


def docx_text(package: Package, body: str, settings: InputSettings) -> str:
    blocks, styles = Blocks(package.place, settings.max_characters), Styles(package)
    for name in [body, *(name for name in _NOTES if name in package)]:
        package.walk(name, _Body(package, name, styles, blocks, settings))
        blocks.end_paragraph()
    return blocks.text()


@dataclass(slots=True)
class _Story:
    """The body, or a text box, which may stand in the middle of a sentence."""

    blocks: Blocks
    paragraph_style: str = ""
    runs_on: bool = False  # the paragraph's end was deleted
    run_style: str = ""
    run_look: Look = field(default_factory=dict)
    boxes: list[str] = field(default_factory=list)  # which wait for the paragraph's end


class _Body(Walker):
    def __init__(
        self, package: Package, name: str, styles: Styles, blocks: Blocks, settings: InputSettings
    ) -> None:
        super().__init__()
        self._package, self._styles, self._settings = package, styles, settings
        self._relations = package.relations(name)
        self._stories, self._left_out = [_Story(blocks)], 0
        self._prompt: int | None = None  # the depth of a form's field that nobody has filled

    def start(self, tag: str, attributes: Attributes) -> None:
        story, parents = self._stories[-1], self.path[-3:-1]
        if parents == ["pPr", "rPr"] and tag in ("del", "moveFrom") and not self._left_out:
            story.runs_on = True
        self._left_out += tag in _LEFT_OUT
        if self._left_out:
            return
        if tag == "r":
            story.run_style, story.run_look = "", {}
        elif parents == ["r", "rPr"]:
            read_property(tag, attributes, story.run_look)
            if tag == "rStyle":
                story.run_style = attribute(attributes, "val")
        elif tag == "p":
            story.paragraph_style, story.runs_on = "", False
        elif tag == "pStyle":
            story.paragraph_style = attribute(attributes, "val")
        elif parents[-1:] == ["r"] and tag in _CHARACTERS:
            self._add(_CHARACTERS[tag])
        elif tag in ("br", "cr") and is_shown(self._look()):
            story.blocks.break_line()
        elif tag in ("sym", "footnoteReference", "endnoteReference"):
            story.blocks.part_words()
        elif tag == "txbxContent":
            self._stories.append(_Story(Blocks(self._package.place, self._settings.max_characters)))
        elif tag == "showingPlcHdr" and is_on(attribute(attributes, "val")):
            self._prompt = self._prompt or len(self.path) - 2
        elif tag == "altChunk":
            self._embed(attribute(attributes, "id"), story.blocks)
        else:
            _start_table_part(tag, attributes, story.blocks)

    def end(self, tag: str) -> None:
        story = self._stories[-1]
        if self._left_out:
            self._left_out -= tag in _LEFT_OUT
        elif tag == "p" and (story.boxes or not story.runs_on):
            story.blocks.end_paragraph()
            for text in story.boxes:
                story.blocks.add_paragraphs(text)
            story.boxes = []
        elif tag == "sdt" and len(self.path) == self._prompt:
            self._prompt = None
        elif tag == "tc":
            story.blocks.end_cell()
        elif tag == "tbl":
            story.blocks.end_table()
        elif tag == "txbxContent":
            self._stories.pop()
            self._stories[-1].boxes.append(story.blocks.text())

    def data(self, text: str) -> None:
        if self.path[-1] == "t" and not self._left_out:
            self._add(text)

    def _look(self) -> Look:
        story = self._stories[-1]
        return self._styles.look(story.paragraph_style, story.run_style, story.run_look)

    def _add(self, text: str) -> None:
        if is_shown(look := self._look()) and not self._prompt:
            self._stories[-1].blocks.add(text, raised=look.get("raised", False))

    def _embed(self, relation: str, blocks: Blocks) -> None:
        """A web page, text or Word file that Word shows in this place."""
        package = self._package
        name = self._relations[relation].part if relation in self._relations else None
        if name is None or name not in package or not is_readable(name):
            name = name or ", ".join([own for own in package.names if "chunk" in own][:5])
            warn(
                f"{package.place}: the embedded part {name or relation} is not read. Open the file "
                "in Word and save it again, which makes it part of the text."
            )
            return
        parts = read_embedded(package.read(name), f"{package.place}/{name}", self._settings)
        for document in whole(parts):
            blocks.add_paragraphs(document.text.strip())


def _start_table_part(tag: str, attributes: Attributes, blocks: Blocks) -> None:
    if tag == "tbl":
        blocks.start_table()
    elif tag == "tr":
        blocks.start_row()
    elif tag == "tc":
        blocks.start_cell()
    elif tag in ("gridSpan", "gridBefore"):
        blocks.skip_columns(int(attribute(attributes, "val", "1")) - (tag == "gridSpan"))
