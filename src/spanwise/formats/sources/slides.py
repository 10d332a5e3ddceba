"""The text of a PowerPoint file, with a page for each slide.

The XML is streamed, within the limits that Word files have. python-pptx has none, and passes over
SmartArt.
"""

from spanwise.errors import note
from spanwise.formats.sources.blocks import Blocks
from spanwise.formats.sources.office import (
    Attributes,
    Package,
    Relation,
    Walker,
    attribute,
    damaged,
    is_on,
    unescaped,
)
from spanwise.limits import too_long

PRESENTATION = "ppt/presentation.xml"
_SHAPES = ("sp", "graphicFrame", "grpSp", "pic", "cxnSp")
_TITLES = ("title", "ctrTitle")
_ON_EVERY_SLIDE = ("sldNum", "dt", "ftr", "hdr")
_MOST_SLIDES = 10_000


def slides_text(package: Package, max_characters: int) -> tuple[str, tuple[int, ...]]:
    """The text, and the offset at which each slide starts. A hidden one keeps its number."""
    relations = package.relations(PRESENTATION)
    # Sections list the slides once more, by another id.
    listed = [own for _, own in package.elements(PRESENTATION, "sldId") if len(own) > 1]
    if len(listed) > _MOST_SLIDES:
        raise damaged(package.place, f"it has over {_MOST_SLIDES:,} slides")
    texts, starts, hidden, length = [], [], [], 0
    for number, attributes in enumerate(listed, start=1):
        if (relation := relations.get(attribute(attributes, "id"))) is None:
            raise damaged(package.place, f"slide {number} is missing")
        starts.append(length)
        text = _slide_text(package, relation.part, max_characters)
        if text is None:
            hidden.append(number)
        elif text:
            texts.append(text)
            if (length := length + len(text) + 2) - 2 > max_characters:
                raise too_long(package.place, max_characters)
    if hidden:
        note(f"{package.place}: hidden slides are not read, as slide {hidden[0]}: {len(hidden)}.")
    text = "\n\n".join(texts)
    return text, tuple(min(start, len(text)) for start in starts)


def _slide_text(package: Package, name: str, max_characters: int) -> str | None:
    """The title, the other shapes and then the speaker's notes; None if the slide is hidden."""
    relations = package.relations(name)
    package.walk(name, slide := _Slide(package, relations, max_characters))
    if not slide.is_shown:
        return None
    texts = [slide.title.text(), slide.body.text()]
    if notes := next((own for own in relations.values() if own.kind == "notesSlide"), None):
        package.walk(notes.part, page := _Slide(package, {}, max_characters))
        texts.append(page.body.text())
    return "\n\n".join(filter(None, texts))


class _Slide(Walker):
    def __init__(
        self, package: Package, relations: dict[str, Relation], max_characters: int
    ) -> None:
        super().__init__()
        self.title, self.body = (Blocks(package.place, max_characters) for _ in range(2))
        self.is_shown = True
        self._package, self._relations, self._max_characters = package, relations, max_characters
        self._blocks, self._raised, self._struck = self.body, False, False
        self._left_out: int | None = None  # the depth of the element that is passed over

    def start(self, tag: str, attributes: Attributes) -> None:
        if self._left_out is not None:
            return
        if tag == "sld":
            self.is_shown = is_on(attributes.get("show", "1"))
        elif tag == "Fallback":
            self._left_out = len(self.path)
        elif (tag == "cNvPr" and is_on(attributes.get("hidden", "0"))) or (
            tag == "ph" and attributes.get("type") in _ON_EVERY_SLIDE
        ):
            shapes = (depth for depth, own in enumerate(self.path, start=1) if own in _SHAPES)
            self._left_out = max(shapes, default=None)
        elif tag == "ph" and attributes.get("type") in _TITLES and "sp" in self.path:
            self._blocks = self.title
        elif tag in ("r", "fld"):
            self._raised = self._struck = False
        elif tag == "rPr":
            self._raised = float(attributes.get("baseline", "0").rstrip("%")) > 0
            self._struck = attributes.get("strike", "noStrike") != "noStrike"
        elif tag == "br":
            self._blocks.break_line()
        elif tag == "tbl":
            self.body.start_table()
        elif tag == "tr":
            self.body.start_row()
        elif tag == "tc":  # a merged cell is followed by empty ones
            self.body.start_cell()
        elif tag == "relIds" and (diagram := self._relations.get(attribute(attributes, "dm"))):
            smart_art = _Slide(self._package, {}, self._max_characters)
            self._package.walk(diagram.part, smart_art)
            self.body.add_paragraphs(smart_art.body.text())

    def end(self, tag: str) -> None:
        if self._left_out is not None:
            self._left_out = None if len(self.path) == self._left_out else self._left_out
        elif tag == "p":
            self._blocks.end_paragraph()
        elif tag == "sp":
            self._blocks = self.body
        elif tag == "tc":
            self.body.end_cell()
        elif tag == "tbl":
            self.body.end_table()

    def data(self, text: str) -> None:
        in_run = self.path[-2:] in (["r", "t"], ["fld", "t"])
        if in_run and self._left_out is None and not self._struck:
            self._blocks.add(unescaped(text), raised=self._raised)
