"""Calendar dates in a text, and their ISO form where the text leaves no doubt."""

import datetime
from collections.abc import Iterator

import regex

from spanwise.document import Span

_MONTHS = "january february march april may june july august september october november december"
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()
_ORDINALS += [f"twenty {unit}" for unit in _ORDINALS[:9]] + ["thirtieth", "thirty first"]

_MONTH_NAMES = "|".join([*_MONTHS.split(), "sept", *(name[:3] for name in _MONTHS.split())])
_MONTH = rf"(?!(?-i:may|march|mar)\b)(?P<month>{_MONTH_NAMES})\b\.?"
_SPELLED_DAY = "|".join(day.replace(" ", r"[\s-]") for day in reversed(_ORDINALS))
_DAY = rf"(?:(?P<day>[0-3]?[0-9])(?:\s?(?:st|nd|rd|th))?|(?P<day>{_SPELLED_DAY}))(?![^\W_])"
_YEAR = r"(?P<year>(?:1[0-9]|2[01])[0-9]{2})(?![^\W_])"
_GAP = r"[\s,_]{0,20}"  # a form may have its date on a line of underscores
_DATE = regex.compile(
    r"(?<![^\W_]|\d[.,/-]|\p{Sc})(?:"
    + "|".join(
        [
            rf"{_DAY}{_GAP}(?:day{_GAP})?(?:of{_GAP})?{_MONTH}(?:{_GAP}{_YEAR})?",
            rf"{_DAY}[-/]{_MONTH}[-/](?:{_YEAR}|\d\d\b)",
            rf"{_MONTH}{_GAP}(?:the\s)?{_DAY}(?:{_GAP}{_YEAR})?",
            rf"{_MONTH}{_GAP}{_YEAR}",
            r"(?P<year>[12][0-9]{3})[-/.](?P<month>[01]?[0-9])[-/.](?P<day>[0-3]?[0-9])(?!\d)",
            rf"(?P<a>[0-3]?[0-9])[-/.](?P<b>[0-3]?[0-9])[-/.]{_YEAR}",
            r"[0-3]?[0-9]/[0-3]?[0-9]/\d\d\b",
            rf"(?<=\b(?:in|since|until|from|by|year)\s){_YEAR}(?![.,/-]\d)",
        ]
    )
    + ")",
    regex.IGNORECASE,
)


def date_spans(text: str) -> Iterator[Span]:
    for match in _DATE.finditer(text):
        yield Span(match.start(), match.start() + len(match[0].removesuffix(".")))


def iso_date(written: str) -> str | None:
    """None without a day or a full year, and for 01/02/2024, which may be in either month."""
    match = _DATE.fullmatch(written)
    if not match or not match["year"]:
        return None
    if match["a"]:
        month, day = sorted(map(int, match.group("a", "b")))
        if month != day <= 12:
            return None
    elif match["day"]:
        name, spelled = match["month"].lower(), regex.sub(r"[\s-]", " ", match["day"].lower())
        starts = [own[:3] for own in _MONTHS.split()]
        month = int(name) if name.isdigit() else 1 + starts.index(name[:3])
        day = int(spelled) if spelled.isdigit() else 1 + _ORDINALS.index(spelled)
    else:
        return None
    try:
        return datetime.date(int(match["year"]), month, day).isoformat()
    except ValueError:
        return None
