"""Full dates and numbers in figures, as English writes them."""

from collections.abc import Iterator

import regex

from spanwise.document import Span

_MONTH = (
    r"(?:January|February|March|April|May|June|July|August|September|October|November|December"
    r"|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b(?:\.(?=\s\d))?)"
)
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
_YEAR = r"(?:1\d|20)\d\d"
_DATE = regex.compile(
    r"(?<![\w/.,:-])(?:"
    rf"{_DAY}(?:\sof)?\s{_MONTH}(?:,?\s{_YEAR})?"
    rf"|{_MONTH}\s{_DAY}(?:,?\s{_YEAR})?"
    rf"|{_DAY}-{_MONTH}-{_YEAR}"
    rf"|{_YEAR}-(?:0[1-9]|1[0-2])-(?:3[01]|[12]\d|0[1-9])"
    rf"|[0-3]?\d(?P<mark>[/.-])[0-3]?\d(?P=mark){_YEAR}"
    r")(?![\w/%]|[.,:-]\d)"
)
_NUMBER = regex.compile(
    r"(?:(?<![^\s(])[-+\u2212\u00b1])?(?<![\w.,])(?:\d{1,3}(?:,\d{3}){1,6}|\d{1,15})(?:\.\d{1,9})?"
    r"(?:%|\s(?:[mb]|tr)illion\b|(?![\w]|[.,]\d))"
)


def full_date_spans(text: str) -> Iterator[Span]:
    """Only those with a day and a month, in forms that can be nothing else."""
    return (Span(*match.span()) for match in _DATE.finditer(text))


def figure_spans(text: str) -> Iterator[Span]:
    """With the sign before them, and the per cent sign or the scale after."""
    return (Span(*match.span()) for match in _NUMBER.finditer(text))
