"""The text of a web page, with its paragraphs and tables."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from spanwise.document import Document
from spanwise.errors import DataError
from spanwise.formats.encodings import SAMPLE_BYTES, decode_declared, sample_text
from spanwise.formats.files import Source
from spanwise.formats.sources.blocks import Blocks
from spanwise.formats.sources.settings import InputSettings
from spanwise.formats.sources.web_filter import PageFilter
from spanwise.limits import MAX_CHARACTERS

_BLOCKS = frozenset(
    "p div h1 h2 h3 h4 h5 h6 li dt dd ul ol dl menu blockquote pre section article main header nav "
    "footer aside figure figcaption caption address hr details summary form fieldset legend center "
    "dialog hgroup".split()
)
_WORDS_APART = frozenset("button label input img".split())
_STYLED_BLOCK = re.compile(r"display\s*:\s*(block|list-item)", re.IGNORECASE)
_STYLED_RAISED = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
_CHARSET = re.compile(
    rb"<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*[\"']?([\w-]+)", re.IGNORECASE
)
_OPENING = re.compile(
    r"\s*(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype\s+html|html)\b", re.IGNORECASE
)
_END = re.compile(r"</(body|html)\s*>", re.IGNORECASE)
_BLANKS = re.compile(r"[ \t\r\n\f]+")
_CHARACTERS_PER_TAG = 10  # keeps the tree of the largest page under 300 MB
_LAYOUT_PARTS = ("table", "h1", "h2", "h3")  # a row that has any is no row of data
_LEAST_SHARE_OF_MAIN, _FEW_CHARACTERS = 0.2, 1000


def is_html(sample: bytes, suffix: str) -> bool:
    return suffix not in (".txt", ".md") and bool(_OPENING.match(sample_text(sample)))


def read_html(source: Source, settings: InputSettings) -> Iterator[Document]:
    data, place = source.read_whole(settings.max_unpacked_mb), source.place
    yield settings.from_markup(html_text(data, place, settings.max_characters), place)


def html_text(
    data: bytes,
    place: str,
    max_characters: int,
    charset: str | None = None,
    *,
    is_message: bool = False,
) -> str:
    """`charset` is what the page came with, and counts before its own declaration."""
    if data.count(b"<") > max(max_characters, MAX_CHARACTERS) // _CHARACTERS_PER_TAG:
        raise DataError(
            f"{place}: the page has too many tags. Split it, or raise --max-characters."
        )
    if not charset and (declared := _CHARSET.search(data[:SAMPLE_BYTES])):
        charset = declared[1].decode()
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    markup = _END.sub("", decode_declared(data, charset, place))  # a browser shows what follows
    root = etree.fromstring(markup.encode() + b" ", parser)
    if any("depth" in fault.message for fault in parser.error_log):
        raise DataError(f"{place}: the page's elements nest too deeply. Save it as plain text.")
    if root is None:
        return ""
    page = PageFilter(root, is_message=is_message)

    def text_of(elements: list[Any]) -> str:
        blocks = Blocks(place, max_characters)
        for element in elements:
            _walk(element, page, blocks)
            blocks.end_paragraph()
        return blocks.text()

    whole, main = text_of([root]), text_of(page.main_parts())
    if main and len(main) >= _LEAST_SHARE_OF_MAIN * (len(whole) - _FEW_CHARACTERS):
        return main
    return whole or text_of(root.xpath("//noscript[.//p][not(ancestor::noscript)]"))


def _walk(content: Any, page: PageFilter, blocks: Blocks) -> None:
    walker, left_out = etree.iterwalk(content, events=("start", "end")), None
    preformatted = raised = 0
    for event, element in walker:
        tag, starts, style = element.tag, event == "start", element.get("style", "")
        if starts and element is not content and page.leaves_out(element):
            left_out = element
            walker.skip_subtree()
            continue
        if element is not left_out:
            step = 1 if starts else -1
            preformatted += step * (tag == "pre")
            raised += step * bool(tag == "sup" or _STYLED_RAISED.search(style))
            if tag in ("table", "tr", "td", "th"):
                _table_part(element, blocks, starts=starts)
            elif tag == "br" and starts:
                blocks.add("\n") if preformatted else blocks.break_line()
            elif tag in _BLOCKS or _STYLED_BLOCK.search(style):
                blocks.end_paragraph()
            elif tag in _WORDS_APART:
                blocks.part_words()
        text = (element.text if starts else element.tail if element is not content else "") or ""
        blocks.add(text if preformatted else _BLANKS.sub(" ", text), raised=raised > 0)


def _table_part(element: Any, blocks: Blocks, *, starts: bool) -> None:
    is_row = element.tag == "tr"
    if element.tag == "table" or (is_row and next(element.iterancestors("table"), None) is None):
        blocks.start_table() if starts else blocks.end_table()
    elif is_row and starts:
        blocks.start_row(is_layout=next(element.iterdescendants(*_LAYOUT_PARTS), None) is not None)
    elif starts:
        width, height = (_span(element.get(name, "")) for name in ("colspan", "rowspan"))
        blocks.start_cell(height)
        blocks.skip_columns(width - 1, height)
    else:
        blocks.end_cell()


def _span(value: str) -> int:
    digits = re.match(r"\s*([0-9]{1,5})", value)
    return int(digits[1]) if digits else 1
