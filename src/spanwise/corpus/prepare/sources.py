"""The sources of a corpus as one stream of items, which are cheap to cut and costly to parse."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from spanwise.document import Document
from spanwise.errors import DataError, warn
from spanwise.formats.documents import parse_document
from spanwise.formats.encodings import decode_stream, sample_text
from spanwise.formats.files import Source, open_source
from spanwise.formats.records import Record, opens_records, read_records
from spanwise.formats.sources.rows import record_document
from spanwise.formats.wiki.dumps import DumpPage, read_site
from spanwise.formats.wiki.elements import Element, split_elements
from spanwise.formats.wiki.extractor import ExtractedPage
from spanwise.limits import too_long

_BLOCK_BYTES = 1 << 20
_PART_CHARACTERS = 50_000  # a longer text file is cut at a line's end, to stream and to hold out
_OPENS_XML = re.compile(r"\s*(<\?xml|<mediawiki|<page>|<!DOCTYPE\s+(?!html))", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class OwnText:
    document: Document

    def __len__(self) -> int:
        return len(self.document.text)


@dataclass(frozen=True, slots=True)
class Fault:
    """Something that is skipped: one page or record, or else all that is left of a file."""

    message: str
    ends_file: bool = False

    def __len__(self) -> int:
        return len(self.message)


Item = DumpPage | ExtractedPage | OwnText | Fault


@dataclass(frozen=True, slots=True)
class Placed:
    """An item, with where reading goes on after it: a file's index and a count of its items."""

    item: Item
    after: tuple[int, int]

    def __len__(self) -> int:
        return len(self.item)


def read_items(
    paths: Sequence[Path], *, max_characters: int, after: tuple[int, int] = (0, 0)
) -> Iterator[Placed]:
    for index in range(after[0], len(paths)):
        try:
            with open_source(paths[index], max_unpacked_mb=None) as source:
                items = enumerate(_items(source, max_characters), start=1)
                for number, item in islice(items, after[1] * (index == after[0]), None):
                    yield Placed(item, (index, number))
        except DataError as error:
            yield Placed(Fault(str(error), ends_file=True), (index + 1, 0))


def _items(source: Source, max_characters: int) -> Iterator[Item]:
    opening = sample_text(source.sample)
    if opens_records(opening) or ".json" in Path(source.place).name.lower():
        return (_record(record, source, max_characters) for record in read_records(source))
    blocks = decode_stream(_blocks(source), source.sample, source.place)
    if opening.lstrip().startswith("<doc id="):
        return _extracted_pages(blocks, source.place, max_characters)
    if _OPENS_XML.match(opening):
        return _dump_pages(blocks, source.place, max_characters)
    return _parts(blocks, source.place)


def _blocks(source: Source) -> Iterator[bytes]:
    """A download that broke off is read as far as it goes."""
    block = bytearray()
    try:
        while data := source.read1(_BLOCK_BYTES):
            block += data
            if len(block) >= _BLOCK_BYTES:
                yield bytes(block)
                block.clear()
    except EOFError:
        warn(f"{source.place}: the compressed data is cut off. What precedes the cut is used.")
    yield bytes(block)


def _dump_pages(blocks: Iterable[str], name: str, max_characters: int) -> Iterator[Item]:
    elements = split_elements(blocks, "page", max_characters=max_characters)
    header = next(elements).markup
    site = read_site(header, name)
    if header.strip() and "<mediawiki" not in header:  # a part of a dump has no header
        raise DataError(f"{name}: this XML is not a MediaWiki export. Save its text as plain text.")
    for page in elements:
        place = f"{name}, line {page.line}"
        yield _fault(page, place, max_characters) or DumpPage(place, page.markup, site)


def _extracted_pages(blocks: Iterable[str], name: str, max_characters: int) -> Iterator[Item]:
    elements = split_elements(blocks, "doc", max_characters=max_characters)
    next(elements)
    for page in elements:
        place = f"{name}, line {page.line}"
        try:
            fault = _fault(page, place, max_characters)
            yield fault or ExtractedPage.from_element(page.markup, place)
        except DataError as error:
            yield Fault(str(error))


def _fault(page: Element, place: str, max_characters: int) -> Fault | None:
    if not page.markup:
        return Fault(str(too_long(place, max_characters)))
    return None if page.closed else Fault(f"{place}: the page is cut off.")


def _record(record: Record | DataError, source: Source, max_characters: int) -> Item:
    if isinstance(record, DataError):
        return Fault(str(record))
    try:
        document = record_document(record, source.place, max_characters=max_characters)
        if (page := ExtractedPage.from_record(record.fields)) is not None:
            return page
        return OwnText(_with_chains(record) or document)
    except DataError as error:
        return Fault(str(error))


def _with_chains(record: Record) -> Document | None:
    """A tweet has `entities` too, so only a record that states its format must fit it."""
    try:
        return parse_document(record) if "entities" in record.fields else None
    except DataError:
        if record.fields.get("format") == 1:
            raise
        return None


def _parts(blocks: Iterable[str], name: str) -> Iterator[OwnText]:
    text = ""
    for block in blocks:
        text, start = text + block, 0
        while len(text) - start > _PART_CHARACTERS:
            limit = start + _PART_CHARACTERS
            earliest = start + _PART_CHARACTERS // 2
            cuts = (text.rfind(gap, earliest, limit) for gap in ("\n\n", "\n\r\n", "\n", ". ", " "))
            end = next((cut + 1 for cut in cuts if cut >= 0), limit)
            yield OwnText(Document(text[start:end], id=name))
            start = end
        text = text[start:]
    yield OwnText(Document(text, id=name))
