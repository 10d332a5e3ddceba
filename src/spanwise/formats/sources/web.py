"""The text of a web page, without its scripts and navigation."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lxml import etree

from spanwise.document import Document
from spanwise.errors import DataError
from spanwise.formats.encodings import SAMPLE_BYTES, decode, sample_text, wide_encoding
from spanwise.formats.files import Source
from spanwise.formats.sources.blocks import Blocks
from spanwise.formats.sources.settings import InputSettings
from spanwise.limits import MAX_CHARACTERS

_NEVER_TEXT = frozenset(
    "title script style noscript template svg canvas iframe object nav menu select button "
    "textarea dialog rt rp".split()
)
_AROUND_CONTENT = frozenset(["header", "footer", "aside"])  # unless in it, or with its title
_ROLES = frozenset("navigation banner contentinfo search menu menubar doc-noteref".split())
_NAVIGATION = re.compile(r"nav|menu|breadcrumb|sidebar|footer|editsection|\breference\b|\btoc\b")
_HIDDEN = re.compile(r"display\s*:\s*none")
_BLOCKS = frozenset(
    "p div h1 h2 h3 h4 h5 h6 li dt dd ul ol dl blockquote pre section article main header footer "
    "aside figure figcaption caption address table hr details summary form center".split()
)
_CHARSET = re.compile(rb"<meta[^>]+charset\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
_OPENING = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype\s+html|html)\b", re.IGNORECASE)
_END = re.compile(r"</(body|html)\s*>", re.IGNORECASE)
_CHARACTERS_PER_TAG = 10  # keeps the tree of the largest page under 300 MB
_LAYOUT_PARTS = ("table", "h1", "h2", "h3")


def is_html(sample: bytes, suffix: str) -> bool:
    return suffix not in (".txt", ".md") and bool(_OPENING.match(sample_text(sample)))


def read_html(source: Source, settings: InputSettings) -> Iterator[Document]:
    data, place = source.read_whole(settings.max_unpacked_mb), source.place
    yield settings.from_markup(html_text(data, place, settings.max_characters), place)


def html_text(data: bytes, place: str, max_characters: int) -> str:
    if data.count(b"<") > max(max_characters, MAX_CHARACTERS) // _CHARACTERS_PER_TAG:
        raise DataError(
            f"{place}: the page has too many tags. Split it, or raise --max-characters."
        )
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    markup = _END.sub("", _decoded(data, place))  # a browser shows what follows, too
    root = etree.fromstring(markup.encode() + b" ", parser)
    if any("depth" in fault.message for fault in parser.error_log):
        raise DataError(f"{place}: the page's elements nest too deeply. Save it as plain text.")
    if root is None:
        return ""
    blocks = Blocks()
    for content in _content(root):
        _walk(content, blocks)
        blocks.end_paragraph()
    return blocks.text()


def _decoded(data: bytes, place: str) -> str:
    """Valid UTF-8 is taken as that, since pages are often saved with a stale declaration."""
    declared = _CHARSET.search(data[:SAMPLE_BYTES])
    if declared and not wide_encoding(data[:SAMPLE_BYTES]):
        for name in ("utf-8-sig", declared[1].decode()):
            with suppress(LookupError, UnicodeError):
                is_latin = codecs.lookup(name).name in ("iso8859-1", "ascii")  # as browsers do
                return data.decode("cp1252" if is_latin else name)
    return decode(data, place)


def _content(root: Any) -> list[Any]:
    marked = "[self::main or @role='main']"
    mains = root.xpath(f"//*{marked}[not(ancestor::*{marked})]")
    return [main for main in mains if "".join(main.itertext()).strip()] or [root]


def _walk(content: Any, blocks: Blocks) -> None:
    walker, left_out, preformatted = etree.iterwalk(content, events=("start", "end")), None, 0
    for event, element in walker:
        tag, starts = element.tag, event == "start"
        if starts and element is not content and _is_no_content(element):
            left_out = element
            walker.skip_subtree()
            continue
        if element is not left_out:
            preformatted += (tag == "pre") * (1 if starts else -1)
            if tag == "tr" and not any(True for _ in _layout_parts(element)):
                blocks.start_row() if starts else blocks.end_row()
            elif tag in ("td", "th") and not starts:
                blocks.end_cell()
            elif tag == "br" and starts:
                blocks.add("\n")
            elif tag == "sup" and starts and "".join(element.itertext())[:1].isdigit():
                blocks.add(" ")  # a footnote's number must not become part of a year
            elif tag in _BLOCKS:
                blocks.end_paragraph()
        text = (element.text if starts else element.tail if element is not content else "") or ""
        blocks.add(text if preformatted else re.sub(r"[ \t\r\n\f]+", " ", text))


def _layout_parts(row: Any) -> Iterator[Any]:
    """A row that has any lays out a page, and is no row of data."""
    yield from row.iterdescendants(*_LAYOUT_PARTS)
    yield from row.xpath("*/p[2]")


def _is_no_content(element: Any) -> bool:
    if element.tag in _NEVER_TEXT or element.get("role") in _ROLES:
        return True
    if element.get("hidden") not in (None, "until-found") or _HIDDEN.search(
        element.get("style", "")
    ):
        return True
    if element.tag in _AROUND_CONTENT and element.find(".//h1") is None:
        return not element.xpath(
            "ancestor::*[self::article or self::main or self::section or @role='main']"
        )
    if not _NAVIGATION.search(f"{element.get('class', '')} {element.get('id', '')}".lower()):
        return False
    linked = sum(_letters(link) for link in element.iter("a"))
    return linked > 0.6 * _letters(element) and element.find(".//p") is None


def _letters(element: Any) -> int:
    return len("".join("".join(element.itertext()).split()))
