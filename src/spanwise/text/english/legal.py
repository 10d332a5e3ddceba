"""How agreements and other formal papers name their parties, and define their terms."""

from collections.abc import Iterator

import regex

from spanwise.document import Span

_FORM = (
    r"(?i:inc|incorporated|corp|corporation|company|co|ltd|limited|l\.?l\.?c|l\.?l\.?p|l\.?p|plc"
    r"|gmbh|pty|pte|s\.?a\.?r\.?l|s\.p\.a|s\.r\.l)|S\.?A\.?S|S[./]?A|[NB]\.?V|N\.A|A\.?G|AB|A/S|ASA|K\.K|Oy"
)
# In capitals, nothing else shows where a name begins.
_NO_PART = (
    r"(?i:an?|the|and|or|of|by|to|for|with|from|in|is|this|that|each|any|such|its|between|among"
    r"|agreement|whereas|dear|if|as|on|exhibit|parties|party|behalf|recitals)(?![\w-])"
)
_WORD = rf"(?!{_NO_PART})" + (
    r"(?:\p{Lu}|\d{1,3}\p{L}|\p{Ll}{1,2}-?\p{Lu}|(?=\w{2,30}\.com))[\w&'\u2019/+-]{0,40}+"
)
_PART = rf"{_WORD}(?:\.(?:com|COM|net)\b|(?<=\b\p{{Lu}})\.(?:\p{{Lu}}\.){{0,3}})?"
_SPACE = r"(?:\p{Zs}{1,3}|\p{Zs}?\r?\n\p{Zs}{0,3})"
_NAME = rf"{_PART}(?:{_SPACE}(?:(?:&|of|\(\p{{Lu}}[\w. ]{{1,20}}\)){_SPACE})?{_PART}){{0,6}}"
_COMPANY = regex.compile(
    rf"(?<![\w.-]|\b(?i:an?)\s{{1,3}}(?:{_WORD}\s{{1,3}})?){_NAME}(?:,?{_SPACE}(?=\p{{Lu}}|plc)(?:{_FORM})(?![\w-])\.?){{1,3}}"
    rf"(?:(?<=(?i:company|corporation))\ of\ {_WORD}(?=[,(]|\s\())?"
)
_QUOTED = r"[\"\u201c'\u2018]\s?(?P<term>[^\"\u201c\u201d()]{1,40}?)[,.]?\s?[\"\u201d'\u2019]"
_DEFINITION = regex.compile(rf"\([^()\"\u201c]{{0,100}}?(?<!\w){_QUOTED}(?!\w)[^()]{{0,100}}\)")
_INTRODUCED = regex.compile(
    rf"(?<=\b(?i:between|among|and),?:?\s{{1,6}}){_NAME}(?=,?\s{{0,3}}\(|,\s{{1,3}}(?:an?|of|residing|with|having)\s)"
)
_JURISDICTION = regex.compile(
    r"(?<!(?i:incorporated|organi[sz]ed|existing|formed|registered)\s+\w+\s+the\s+)"
    r"(?i:\blaws?\s+(?:of|in\s+force\s+in)\s+(?:the\s+)?(?:(?:state|commonwealth|province)\s+of\s+)?)"
    r"(?!(?i:the|state|any|such|that|this|an?)\b)"
    r"(?P<place>(?:(?i:new|north|south|west|united|rhode|hong|british|puerto|people.s)\s+){0,2}"
    r"(?:(?i:republic|district|states)\s+of\s+)?\p{Lu}\p{L}{2,}(?:\s+and\s+Wales)?"
    r"(?:\ \p{Lu}\p{Ll}+){0,2})"
)
_BARE_FORM = regex.compile(rf"\b(?:{_FORM})\b")
_ENDS_A_WORD = regex.compile(r"(?i:incorporated|corporation|company|limited|llc|llp|plc|gmbh)\.$")


def company_spans(text: str) -> Iterator[Span]:
    """Names that end in a legal form, such as "Inc." or "GmbH"."""
    for match in _COMPANY.finditer(text):
        yield Span(match.start(), match.end() - bool(_ENDS_A_WORD.search(match[0])))


def introduced_spans(text: str) -> Iterator[Span]:
    """Names as in 'between Ana Berg ("Tenant") and Ivo Lund, an individual'."""
    return (Span(*match.span()) for match in _INTRODUCED.finditer(text))


def jurisdiction_spans(text: str) -> Iterator[Span]:
    """The place in "the laws of the State of New York", unless a company was formed under them."""
    return (Span(*match.span("place")) for match in _JURISDICTION.finditer(text))


def definitions(text: str) -> Iterator[tuple[Span, str]]:
    """Brackets such as '(the "Effective Date")', each with the term that it defines."""
    return ((Span(*match.span()), match["term"]) for match in _DEFINITION.finditer(text))


def bare_name(name: str) -> frozenset[str]:
    """The words of a name without its legal form."""
    return frozenset(regex.findall(r"\w+", _BARE_FORM.sub("", name).casefold())) - {"the"}
