"""Types that are told by their spelling: addresses, phone numbers, and a user's own patterns."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import regex

from spanwise.document import Span
from spanwise.errors import DataError

if TYPE_CHECKING:  # checking a schema needs no NumPy
    from spanwise.text.segmentation import Segmentation

Finder = Callable[["Segmentation"], Iterator[Span]]

_SECONDS, _CHARACTERS_A_SECOND = 1.0, 1_000_000  # of one pattern on one text
_LONGEST_PATTERN, _MOST_COPIES = 500, 5000
_HOST = r"(?:[^\W_][\w-]{0,62}+\.){1,8}"
# Without "http" or "www", only an ending that no file name or run-on sentence has.
_ENDINGS = r"com|org|net|edu|gov|mil|info|biz|io|ai|app|dev|eu|uk|de|fr|ca|au|nz|jp|cn|ru|ch|nl|ly"
_PATH = r"(?:[^\s<>\"()\[\]\u201c\u201d]|\([^\s<>()]{0,200}\)){0,2000}(?<![.,;:!?'*\u2019])"
_EMAIL = regex.compile(rf"(?<![\w.%+-])\w[\w.%+'-]{{0,63}}+@{_HOST}\p{{L}}{{2,24}}(?![^\W_])")
_URL = regex.compile(
    rf"(?<![\w@.-])(?:(?i:(?:https?|ftp)://|www\.)(?=\w){_PATH}"
    rf"|{_HOST}(?:{_ENDINGS})(?![\w@-]|\.\w)(?:(?=[/?]\S|:\d){_PATH})?)"
)
_PHONE = regex.compile(
    r"(?<![\w+/#\p{Sc}]|\w[.,-]|\d\p{Zs})(?:"
    r"\+\d{1,3}(?:[\p{Zs}.-]?(?:\(\d{1,4}\)|\d{1,4})){2,7}"  # international
    r"|(?:1[\p{Zs}.-]?)?(?:\(\d{3}\)\p{Zs}?|\d{3}[\p{Zs}.-])\d{3}[\p{Zs}.-]\d{4}"  # North American
    r"|(?=(?:[\p{Zs}().-]{0,2}\d){9})(?!\d\d[.-]\d\d[.-]\d{4}\b)"  # no date, but
    r"(?:\(0\d{1,4}\)|0[1-9]\d{0,3})(?:[\p{Zs}.-]?\d{2,4}){2,4}"  # a national number
    r"|(?<=\b(?i:tel|telephone|phone|mobile|fax|call)\b\D{0,12})\d{3}[\p{Zs}.-]?\d{4,8}"
    r")(?:,?\p{Zs}?(?:x|ext\.?)\p{Zs}?\d{1,5})?(?![^\W_]|[.,:/-]\d)"
)
_KINDS = {
    r"e ?mails?(?: ?address(?:es)?)?": _EMAIL,
    r"ur[il]s?|(?:hyper|web )?links?|web ?sites?|(?:web|website|internet) address(?:es)?": _URL,
    r"tel|(?:tele)?phones?|(?:(?:tele|mobile )?phone|mobile|fax|contact) ?(?:numbers?|no)": _PHONE,
}


def usual_finder(label: str) -> Finder | None:
    """For a label such as "email", "URL" or "phone_number"."""
    name = " ".join(regex.findall(r"[^\W_]+", label.lower()))
    pattern = next((own for names, own in _KINDS.items() if regex.fullmatch(names, name)), None)
    if pattern is None:
        return None

    def find(words: Segmentation) -> Iterator[Span]:
        for match in pattern.finditer(words.text):
            if pattern is not _PHONE or 7 <= sum(map(str.isdigit, match[0])) <= 20:
                yield Span(*match.span())

    return find


def pattern_fault(pattern: str) -> str | None:
    """Why a user's pattern cannot be run, if it cannot."""
    if len(pattern) > _LONGEST_PATTERN:
        return f"is longer than {_LONGEST_PATTERN} characters"
    if _copies(pattern) > _MOST_COPIES:
        return "repeats its parts too often"
    if "\b" in pattern:
        return "has a backspace, which is what \\b means in double quotes. Use single quotes"
    try:
        matches_nothing = regex.compile(pattern).fullmatch("", timeout=_SECONDS)
    except (regex.error, ValueError, KeyError, RecursionError, MemoryError, TimeoutError) as error:
        return f"is not a valid regular expression: {error}"
    return "matches an empty text" if matches_nothing else None


def own_finder(label: str, pattern: str) -> Finder:
    """A match counts only if it begins and ends at the edges of words."""
    compiled = regex.compile(pattern)

    def find(words: Segmentation) -> Iterator[Span]:
        seconds = _SECONDS + len(words.text) / _CHARACTERS_A_SECOND
        try:
            matches = list(compiled.finditer(words.text, timeout=seconds, concurrent=True))
        except (TimeoutError, MemoryError):
            raise DataError(
                f"The pattern of {label!r} did not finish in {seconds:.0f} s on the text that "
                f"begins {words.text[:40]!r}. The usual cause is a repeat inside a repeat."
            ) from None
        for match in sorted(matches, key=lambda match: match.span()):
            if match[0] and (covered := words.covering_words(*match.span())):
                span = words.characters(*covered)
                if match.start() <= span.start and span.end <= match.end():
                    yield span

    return find


def _copies(pattern: str) -> int:
    """At most how often compiling writes out one part, which it does for each repeat around it."""
    repeats = regex.findall(r"(?s)(?<=(.))(?:\{([\d\s]+)|\+)", pattern)
    counts = [(before, int("".join(least.split()) or 1)) for before, least in repeats]
    of_groups = (count + 1 for before, count in counts if before == ")" or before.isspace())
    return math.prod(of_groups) * max((count for _, count in counts), default=1)
