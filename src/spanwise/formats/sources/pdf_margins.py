"""A PDF's running heads and page numbers, which would land inside a sentence that crosses pages."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Literal

Margin = Literal["head", "foot", "side"] | None

ENDS_SENTENCE = re.compile(r"[.!?:][\"'\u201d\u2019)\]]*(\[[\d,]+\])?$")

_MARGIN = 0.1  # of a page's height, at its top and its bottom
_SAYS_PAGE = re.compile(
    r"page\s*\d+(\s*(of|/)\s*\d+)?|\d{1,3}\s*(of|/)\s*\d{1,3}|[-\u2013]\s*\d+\s*[-\u2013]", re.I
)
_ROMAN = re.compile(r"(?=[ivx])x{0,3}(ix|iv|v?i{0,3})")
_NUMBER = re.compile(r"\b\d{1,6}\b")
# What stands before a number that counts something other than pages, and around a page's number.
_COUNTS_THINGS = re.compile(
    r"(\b(invoice|order|receipt|ticket|case|no|nr|number|chapter|section|article|part|lesson|"
    r"exhibit|appendix|figure|table|question|step|day|week)\W{0,3}|#|\w-)$",
    re.IGNORECASE,
)
_RULE = r"\s[|/\u00b7\u2022\u2013\u2014-]\s"
_BEFORE_PAGE, _AFTER_PAGE = re.compile(rf"(^|\bp\. ?|{_RULE})$"), re.compile(rf"$|{_RULE}")


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    left: float
    right: float
    bottom: float
    height: float
    page: int
    is_row: bool  # of a table
    margin: Margin  # where it is set apart from the body


def set_apart(heights: dict[int, float], edge: float, page_height: float) -> set[int]:
    """The bottoms of the few lines near an edge of the page that a gap parts from the others."""
    inward = sorted(heights, key=lambda bottom: abs(bottom - edge))[:4]
    found: set[int] = set()
    for count, (own, inner) in enumerate(pairwise(inward), start=1):
        if abs(own - edge) > _MARGIN * page_height:
            break
        if abs(own - inner) > 1.9 * min(heights[own], heights[inner]):
            found = set(inward[:count])
    return found


def without_running_heads(lines: Sequence[Line], n_pages: int) -> list[Line]:
    """A head is kept once, at the first place where it is not in the middle of a sentence."""
    body_height = median([line.height for line in lines if line.height and not line.margin] or [0])
    pages: defaultdict[str, set[int]] = defaultdict(set)
    for line in lines:
        for pattern in [*_patterns(line, body_height), *_page_counts(line)]:
            pages[pattern].add(line.page)

    def runs(pattern: str, line: Line) -> bool:
        """On many pages, or on every page or every other one of a chapter."""
        own = pages[pattern]
        if ENDS_SENTENCE.search(line.text):
            return len(own) >= max(3, n_pages / 2)
        nearby = sum(page in own for page in range(line.page - 4, line.page + 5))
        return len(own) >= max(2, n_pages / 3) or nearby >= 3

    kept: list[Line] = []
    seen: set[str] = set()
    for line in lines:
        if line.margin and _is_page_number(line, pages):
            continue
        if running := {pattern for pattern in _patterns(line, body_height) if runs(pattern, line)}:
            if not running.isdisjoint(seen) or (kept and _goes_on(kept[-1])):
                continue
            seen |= running
        kept.append(line)
    return kept or list(lines)


def _goes_on(line: Line) -> bool:
    is_prose = not (line.margin or line.is_row) and len(line.text.split()) > 3
    return line.text.endswith("-") or (is_prose and not ENDS_SENTENCE.search(line.text))


def _is_page_number(line: Line, pages: dict[str, set[int]]) -> bool:
    """A bare number may be a total, unless it counts up with the pages."""
    if _SAYS_PAGE.fullmatch(line.text) or _ROMAN.fullmatch(line.text):
        return True
    if not _NUMBER.fullmatch(line.text):
        return False
    return int(line.text) == line.page + 1 or any(len(pages[c]) > 1 for c in _page_counts(line))


def _page_counts(line: Line) -> Iterator[str]:
    """Equal for the numbers of two pages that count up with them."""
    cells = line.text.split(" | ") if line.margin else []
    return (f"#{int(cell) - line.page}" for cell in cells if _NUMBER.fullmatch(cell))


def _patterns(line: Line, body_height: float) -> set[str]:
    """Its text, also with what may be the page's number counted from the page's own."""
    if not line.margin or len(line.text) > 300:
        return set()
    texts = [line.text] + [
        f"{line.text[: n.start()]}#{int(n[0]) - line.page}{line.text[n.end() :]}"
        for n in _NUMBER.finditer(line.text)
        if _may_count_pages(n, line, is_large=line.height > 1.25 * body_height)
    ]
    # Left and right pages mirror their heads. A chapter's title is larger than its running head.
    return {f"{round(line.height / 3)} {sorted(text.split(' | '))}" for text in texts}


def _may_count_pages(number: re.Match[str], line: Line, *, is_large: bool) -> bool:
    """The "Invoice 101" that follows "Invoice 100" is a title."""
    before, after = line.text[: number.start()], line.text[number.end() :]
    if line.margin != "head":
        return True
    if _COUNTS_THINGS.search(before):
        return False
    if before.lower().endswith("page ") or re.match(r" of \d", after):
        return True
    is_apart = bool(_BEFORE_PAGE.search(before) and _AFTER_PAGE.match(after))
    is_own = abs(int(number[0]) - line.page - 1) <= 2
    n_words = len(re.findall(r"\w+", before + after))
    return (is_apart and is_own) or ((is_apart or is_own) and n_words > 1 and not is_large)
