"""The ways in which tools count characters. JavaScript takes most emoji for two."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable

import regex

Convert = Callable[[int], int]
Counting = Callable[[str], Convert]  # from a text, to what turns its offsets into code points

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def to_utf16(text: str) -> Convert:
    wide = [match.start() for match in _TWO_UNITS.finditer(text)]
    return lambda offset: offset + bisect_left(wide, offset)


def code_points(text: str) -> Convert:
    return lambda offset: offset


def utf16(text: str) -> Convert:
    ends = [match.end() + n for n, match in enumerate(_TWO_UNITS.finditer(text), start=1)]
    return lambda offset: offset - bisect_right(ends, offset)


def graphemes(text: str) -> Convert:
    starts = [0, *(match.end() for match in regex.finditer(r"\X", text))]
    return lambda offset: starts[offset] if 0 <= offset < len(starts) else len(text) + 1


def single_line_ends(text: str) -> Convert:
    """The text was saved with CR LF after it was annotated."""
    ends = [match.end() - n for n, match in enumerate(re.finditer("\r\n", text), start=1)]
    return lambda offset: offset + bisect_right(ends, offset)


def with_byte_order_mark(text: str) -> Convert:
    """The tool counted the mark, which decoding drops."""
    return lambda offset: offset - 1
