"""The text of a PDF as paragraphs, with its lines and hyphenated words joined again."""

import json
import re
import subprocess
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Any

from spanwise.document import Document
from spanwise.errors import DataError, require_extra, warn
from spanwise.formats.files import Source
from spanwise.formats.sources import pdf_lines
from spanwise.formats.sources.settings import InputSettings
from spanwise.limits import too_long

_BASE_MB, _BASE_SECONDS, _SECONDS_PER_MB = 300, 60, 10
_MARGIN = 0.1  # of a page's height, at its top and its bottom
_PAGE_NUMBER = re.compile(
    r"[-\u2013\s]*(page\s*)?\d{1,3}(\s*(of|/)\s*\d+)?[-\u2013\s]*", re.IGNORECASE
)
_ENDS_SENTENCE = re.compile(r"[.!?:][\"'\u201d\u2019)\]]*$")
_BULLET = re.compile(r"[\u2022\u25e6\u25aa\u25cf\uf0b7]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")


@dataclass(frozen=True, slots=True)
class _Line:
    text: str
    left: float
    right: float
    bottom: float
    height: float
    page: int
    is_row: bool  # of a table
    in_margin: bool  # and set apart from the body


def is_pdf(sample: bytes, suffix: str) -> bool:
    return sample.lstrip().startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in sample)


def read_pdf(source: Source, settings: InputSettings) -> Iterator[Document]:
    text, pages = pdf_text(
        source.read_whole(settings.max_unpacked_mb),
        source.place,
        max_characters=settings.max_characters,
        max_unpacked_mb=settings.max_unpacked_mb,
    )
    yield settings.document(text, source.place, pages)


def pdf_text(
    data: bytes, place: str, *, max_characters: int, max_unpacked_mb: int
) -> tuple[str, tuple[int, ...]]:
    """The text, and the offset at which each page starts."""
    pages = [json.loads(line) for line in _run(data, place, max_characters, max_unpacked_mb)]
    lines = [line for number, page in enumerate(pages) for line in _lines(page, number)]
    if not lines:
        raise DataError(f"{place}: the PDF has no text. If it is a scan, run OCR on it first.")
    if scans := [n for n, page in enumerate(pages, 1) if page["drawn"] and not page["lines"]]:
        warn(f"{place}: pages with no text, which may be scans, as page {scans[0]}: {len(scans)}.")
    return _joined(_without_running_heads(lines, len(pages)), len(pages))


def _run(data: bytes, place: str, max_characters: int, max_unpacked_mb: int) -> list[bytes]:
    require_extra("documents", f"{place}: reading PDF")
    size = len(data) // 1_000_000
    limits = _BASE_MB + size + 2 * max_unpacked_mb, max_characters
    command = [sys.executable, "-P", pdf_lines.__file__, *map(str, limits)]
    seconds = _BASE_SECONDS + _SECONDS_PER_MB * size
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise DataError(f"{place}: the PDF was not read in {seconds} seconds. Split it.") from None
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


def _lines(page: dict[str, Any], number: int) -> Iterator[_Line]:
    places = {round(bottom): height for *_, bottom, height in page["lines"]}
    reach = _MARGIN * (page["top"] - page["bottom"])
    outer = _set_apart(places, page["bottom"], reach) | _set_apart(places, page["top"], reach)
    for cells, left, right, bottom, height in page["lines"]:
        text, in_margin = _plain(" | ".join(cells)), round(bottom) in outer
        yield _Line(text, left, right, bottom, height, number, len(cells) > 1, in_margin)


def _set_apart(heights: dict[int, float], edge: float, reach: float) -> set[int]:
    """The bottoms of the few lines near an edge of the page that a gap parts from the others."""
    inward = sorted(heights, key=lambda bottom: abs(bottom - edge))[:4]
    for count, (own, inner) in enumerate(pairwise(inward), start=1):
        if abs(own - edge) > reach:
            break
        if abs(own - inner) > 1.9 * min(heights[own], heights[inner]):
            return set(inward[:count])
    return set()


def _plain(text: str) -> str:
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), whole)


def _without_running_heads(lines: list[_Line], n_pages: int) -> list[_Line]:
    """They would land inside a sentence that crosses pages. Each is kept where it first stands."""

    def patterns(line: _Line) -> set[str]:
        """Its text, also with any one small number counted from the page's."""
        numbers = re.finditer(r"\b\d{1,3}\b", line.text) if len(line.text) < 300 else ()
        shifted = (
            f"{line.text[: n.start()]}#{int(n[0]) - line.page}{line.text[n.end() :]}"
            for n in numbers
        )
        return {line.text, *shifted}

    repeats = Counter(pattern for line in lines if line.in_margin for pattern in patterns(line))
    kept, seen = [], set[str]()
    for line in lines:
        if line.in_margin and not _ENDS_SENTENCE.search(line.text):
            repeated = any(repeats[p] >= max(2, n_pages / 3) for p in patterns(line) & seen)
            seen |= patterns(line)
            if repeated or _PAGE_NUMBER.fullmatch(line.text):
                continue
        kept.append(line)
    return kept or lines


def _joined(lines: Sequence[_Line], n_pages: int) -> tuple[str, tuple[int, ...]]:
    drops = [
        (a.bottom - b.bottom) / (b.height or 1) for a, b in pairwise(lines) if a.page == b.page
    ]
    steps = sorted(drop for drop in drops if drop > 0.5)
    pitch = min(steps[len(steps) // 4], 2.5) if steps else 1.2  # in heights of a line
    words = set(re.findall(r"\w+(?:-\w+)*", " ".join(line.text for line in lines).lower()))
    pieces, starts, length = [], [0] * (lines[0].page + 1), 0
    for index, (line, following) in enumerate(pairwise(lines)):
        nearby = lines[max(index - 3, 0) : index + 4]
        width = median(sorted(other.right - other.left for other in nearby)[len(nearby) // 2 :])
        pieces.append(_ended(line, following, pitch, width, words))
        length += len(pieces[-1])
        starts += [length] * (following.page + 1 - len(starts))
    text = "".join(pieces) + lines[-1].text
    return text, tuple(starts + [len(text)] * (n_pages - len(starts)))


def _ended(line: _Line, following: _Line, pitch: float, width: float, words: set[str]) -> str:
    """The line with what parts it from the next: a blank line, a space or nothing."""
    cut, rest = re.search(r"(\w+)-$", line.text[-60:]), re.match(r"\w+", following.text)
    if cut and rest:
        start, end = cut[1].lower(), rest[0].lower()
        is_break = rest[0][0].islower() or (cut[1] + rest[0]).isupper()
        is_compound = f"{start}-{end}" in words and start + end not in words
        return line.text[:-1] if is_break and cut[1].isalpha() and not is_compound else line.text
    if line.is_row or following.is_row:
        return line.text + "\n\n"
    size, share = max(line.height, following.height) or 1, (line.right - line.left) / (width or 1)
    apart = line.page == following.page and line.bottom - following.bottom > 1.25 * pitch * size
    resized = abs(line.height - following.height) > 0.15 * size
    short = share < (0.8 if _ENDS_SENTENCE.search(line.text) else 0.55)
    ends = apart or resized or short or bool(_BULLET.match(following.text))
    if following.text[0].islower():  # then only a heading ends
        ends = short and line.height > 1.15 * following.height
    return line.text + ("\n\n" if ends else " ")
