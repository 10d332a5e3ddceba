"""Line breaks that end a sentence, as opposed to hard wraps, which may fall inside a name."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

_LINE = re.compile(r"([^\n\r\x85\u2028\f\u2029]*)(\r\n|.|$)", re.DOTALL)
_PAGE_OR_PARAGRAPH = ("\f", "\u2029")
_KIND = re.compile(
    r"(?P<heading>#{1,6}\s)"
    r"|(?P<bullet>[*\u2022\u25e6\u25aa]\s)"
    r"|(?P<item>(?:[-+\u2013]|\d{1,3}[.)])\s)"
    r"|(?P<field>[A-Z][\w-]{0,20}(?: [\w-]{1,20}){0,2}:\s)"
    r"|(?P<row>\|)"
)
_SHORTEST_WRAPPED_LINE = 60
_OPENS_PROSE = re.compile(r"[A-Z]\S*(?:\s+\S+){2}")


class _Line(NamedTuple):
    start: int
    text: str = ""
    kind: str | None = None
    ending: str = ""


def hard_breaks(text: str) -> Iterator[int]:
    """Offsets of the breaks at blank lines, around headings, and in lists, forms and tables."""
    previous, previous_listed = _Line(0), False
    for line, following in pairwise(chain(_lines(text), [_Line(len(text))])):
        # A wrapped line may begin with "12." or "Wars:" by chance, but hardly two in a row.
        listed = line.kind is not None and (
            line.kind in ("heading", "bullet", previous.kind, following.kind)
            or previous.text.endswith(":")
        )
        unwrapped = len(previous.text) < _SHORTEST_WRAPPED_LINE and _OPENS_PROSE.match(line.text)
        leaves_list = previous_listed and (previous.kind in ("heading", "row") or unwrapped)
        if not line.text or listed or leaves_list or previous.ending in _PAGE_OR_PARAGRAPH:
            yield line.start
        previous, previous_listed = line, listed


def raw_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line's offset and text, without its ending."""
    return ((match.start(), match[1]) for match in _LINE.finditer(text))


def _lines(text: str) -> Iterator[_Line]:
    for match in _LINE.finditer(text):
        content = match[1].strip()
        kind = _KIND.match(content)
        yield _Line(match.start(), content, kind.lastgroup if kind else None, match[2])
