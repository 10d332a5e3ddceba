"""The text of a PDF as paragraphs, with its lines and hyphenated words joined again."""

import json
import re
import subprocess
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import Any

from spanwise.document import Document
from spanwise.errors import DataError, require_extra, warn
from spanwise.formats.files import Source
from spanwise.formats.sources import pdf_lines
from spanwise.formats.sources.hyphens import hyphenated_ends
from spanwise.formats.sources.pdf_margins import (
    ENDS_SENTENCE,
    Line,
    Margin,
    set_apart,
    without_running_heads,
)
from spanwise.formats.sources.settings import InputSettings
from spanwise.limits import too_long

_BASE_MB, _BASE_SECONDS, _SECONDS_PER_MB = 300, 60, 10
_SIDE = 0.05  # of a page's width
_WORDS_OF_A_FOOTER = 8
_BULLET = re.compile(r"[\u2022\u25e6\u25aa\u25cf\uf0b7]")
_ENDS_IN_DASH = re.compile(r"\w[\u2013\u2014]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")


def is_pdf(sample: bytes, suffix: str) -> bool:
    return sample.lstrip().startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in sample)


def read_pdf(source: Source, settings: InputSettings) -> Iterator[Document]:
    text, pages = pdf_text(source.read_whole(settings.max_unpacked_mb), source.place, settings)
    yield settings.document(text, source.place, pages)


def pdf_text(data: bytes, place: str, settings: InputSettings) -> tuple[str, tuple[int, ...]]:
    """The text, and the offset at which each page starts."""
    pages = [json.loads(line) for line in _run(data, place, settings)]
    lines = [line for number, page in enumerate(pages) for line in _lines(page, number)]
    if not lines:
        raise DataError(f"{place}: the PDF has no text. If it is a scan, run OCR on it first.")
    if scans := [n for n, page in enumerate(pages, 1) if page["drawn"] and not page["lines"]]:
        warn(f"{place}: pages with no text, which may be scans, as page {scans[0]}: {len(scans)}.")
    return _joined(without_running_heads(lines, len(pages)), len(pages))


def _run(data: bytes, place: str, settings: InputSettings) -> list[bytes]:
    """A PDF that runs into a limit uses up the allowance of a message that it came with."""
    max_characters, max_unpacked_mb = settings.max_characters, settings.max_unpacked_mb
    require_extra("documents", f"{place}: reading PDF")
    size = len(data) // 1_000_000
    limits = _BASE_MB + size + 2 * max_unpacked_mb, max_characters
    command = [sys.executable, "-P", pdf_lines.__file__, *map(str, limits)]
    seconds = _BASE_SECONDS + _SECONDS_PER_MB * size
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        settings.allowance.use_up()
        raise DataError(f"{place}: the PDF was not read in {seconds} seconds. Split it.") from None
    if done.returncode not in (0, pdf_lines.ENCRYPTED, pdf_lines.DAMAGED):
        settings.allowance.use_up()
    if done.returncode == pdf_lines.TOO_LONG:
        raise too_long(place, max_characters)
    causes = {
        pdf_lines.ENCRYPTED: "the PDF is encrypted. Save it without its password.",
        pdf_lines.DAMAGED: "the PDF is damaged or cut off. Save or fetch it again.",
    }
    if done.returncode:
        bomb = (
            f"the PDF unpacks to more than {max_unpacked_mb} MB, or is damaged. To allow more, "
            "raise --max-unpacked-mb."
        )
        raise DataError(f"{place}: {causes.get(done.returncode, bomb)}")
    return done.stdout.splitlines()


def _lines(page: dict[str, Any], number: int) -> Iterator[Line]:
    west, south, east, north = page["box"]
    side = _SIDE * (east - west)
    inner = [own for own in page["lines"] if own[2] > west + side and own[1] < east - side]
    places = {round(bottom): height for *_, bottom, height in inner}
    head, foot = (set_apart(places, edge, north - south) for edge in (north, south))
    for cells, left, right, bottom, height in page["lines"]:
        margin: Margin = (
            "head" if round(bottom) in head else "foot" if round(bottom) in foot else None
        )
        if right <= west + side or left >= east - side:
            margin = "side"
        text = _plain(" | ".join(cells))
        yield Line(text, left, right, bottom, height, number, len(cells) > 1, margin)
    for text in page["fields"]:
        yield Line(_plain(text), west, east, south, 0, number, True, None)


def _plain(text: str) -> str:
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), whole)


def _joined(lines: Sequence[Line], n_pages: int) -> tuple[str, tuple[int, ...]]:
    drops = [
        (a.bottom - b.bottom) / (b.height or 1) for a, b in pairwise(lines) if a.page == b.page
    ]
    steps = sorted(drop for drop in drops if drop > 0.5)
    pitch = min(steps[len(steps) // 4], 2.5) if steps else 1.2  # in heights of a line
    hyphens = hyphenated_ends([line.text for line in lines])
    pieces, starts, length = [], [0] * (lines[0].page + 1), 0
    for index, (line, following) in enumerate(pairwise(lines)):
        nearby = lines[max(index - 3, 0) : index + 4]
        width = median(sorted(other.right - other.left for other in nearby)[len(nearby) // 2 :])
        is_footnote = following.text[0].isdigit() and _resized(line, following)
        if index in hyphens and not is_footnote:
            pieces.append(line.text[:-1] + hyphens[index])
        else:
            pieces.append(_ended(line, following, pitch, width))
        length += len(pieces[-1])
        starts += [length] * (following.page + 1 - len(starts))
    text = "".join(pieces) + lines[-1].text
    return text, tuple(starts + [len(text)] * (n_pages - len(starts)))


def _ended(line: Line, following: Line, pitch: float, width: float) -> str:
    """The line with what parts it from the next: a blank line, a space or nothing."""
    if _ENDS_IN_DASH.search(line.text[-2:]) and following.text[0].isalnum():
        return line.text
    if line.is_row or following.is_row:
        return line.text + "\n\n"
    size, share = max(line.height, following.height) or 1, (line.right - line.left) / (width or 1)
    apart = line.page == following.page and line.bottom - following.bottom > 1.25 * pitch * size
    if line.margin == "foot" and line.page != following.page:  # a full line of prose may go on
        apart = following.margin == "head" or len(line.text.split()) <= _WORDS_OF_A_FOOTER
    short = share < (0.8 if ENDS_SENTENCE.search(line.text) else 0.55)
    ends = apart or _resized(line, following) or short or bool(_BULLET.match(following.text))
    if following.text[0].islower():  # then only a heading ends
        ends = short and line.height > 1.15 * following.height
    return line.text + ("\n\n" if ends else " ")


def _resized(line: Line, following: Line) -> bool:
    return abs(line.height - following.height) > 0.15 * max(line.height, following.height)
