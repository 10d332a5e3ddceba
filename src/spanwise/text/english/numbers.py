"""Numbers in figures or words, and the value of a number or an amount of money."""

from collections.abc import Iterator
from decimal import Decimal

import regex

from spanwise.document import Span

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_UNITS = dict(zip(_SMALL + _TENS, [*range(20), *range(20, 100, 10)], strict=True))
_SCALES = {"hundred": 2, "thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9}
_SCALES |= {"trillion": 12}
_SHORT_SCALES = {"k": 3, "m": 6, "mn": 6, "mm": 6, "b": 9, "bn": 9, "tn": 12}  # only of money

_FIGURE = r"[0-9]{1,30}(?:[,.\u00a0\u202f][0-9]{1,12}){0,8}"
_UNIT, _SCALE = (rf"(?:{'|'.join(words)})\b" for words in (_UNITS, _SCALES))
_NUMBER = regex.compile(
    rf"(?<![\w.,]|\w-)(?:[-\u2212]?{_FIGURE}(?![0-9])(?:\s{_SCALE}){{0,2}}"
    rf"|{_UNIT}(?:[\s-](?:{_UNIT}|{_SCALE})|(?<={_SCALE})\sand\s{_UNIT}){{0,12}})",
    regex.IGNORECASE,
)
# The first that matches counts. A plain "$" or "pounds" is the commonest one.
_CURRENCIES = [
    ("CAD", r"\bCA?\$|Canadian"),
    ("AUD", r"\bAU?\$|Australian"),
    ("HKD", r"\bHK\$|Hong\sKong"),
    ("NZD", r"\bNZ\$"),
    ("SGD", r"\bS\$"),
    ("BRL", r"\bR\$|reais"),
    ("USD", r"\bU\.?S\b"),
    ("EUR", "€|euro"),
    ("GBP", "£|pounds|pence"),
    ("JPY", "yen"),
    ("CNY", "yuan|RMB"),
    ("INR", "₹"),
    ("CHF", "Swiss|SFr"),
    ("SEK", "Swedish|kronor"),
    ("DKK", "Danish"),
    ("NOK", "Norwegian"),
    ("RUB", "₽|ro?ubles"),
    ("KRW", "₩|won"),
    ("PLN", "zloty"),
    ("ZAR", "rand"),
]
_OTHER_DOLLARS = regex.compile(
    r"\b(?:CAD|AUD|NZD|HKD|SGD|(?:CA?|AU?|HK|NZ|S)\$"
    r"|(?:Canadian|Australian|Zealand|Kong|Singapore)\s[Dd]ollar)"
)


def number_spans(text: str) -> Iterator[Span]:
    return (Span(*match.span()) for match in _NUMBER.finditer(text))


def number_value(written: str) -> int | float | None:
    return _plain(_decimal(written, _SCALES))


def money_value(written: str, text: str) -> dict[str, int | float | str] | None:
    """None if the currency is unclear, as "$" is in a `text` that speaks of other dollars."""
    codes = regex.findall(r"(?<!\p{L})(?!RMB)[A-Z]{3}(?![\p{L}$])", written)
    codes += [code for code, sign in _CURRENCIES if regex.search(sign, written)]
    is_dollars = regex.search(r"(?<![A-Z])\$|dollar|cents", written)
    if not codes and is_dollars and not _OTHER_DOLLARS.search(text):
        codes = ["USD"]
    amount = _decimal(written, _SCALES | _SHORT_SCALES)
    # Much of Europe writes a thousand as 1.000.
    is_unclear = regex.search(r"(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?![\d.,]|\s?(?i:[mbt]))", written)
    if amount is None or not codes or is_unclear:
        return None
    value = _plain(amount / 100 if regex.search("pence|cents", written) else amount)
    return {"amount": value or 0, "currency": codes[0]}


def _decimal(written: str, scales: dict[str, int]) -> Decimal | None:
    total = Decimal(0)
    group: Decimal | None = None
    for token in regex.findall(rf"{_FIGURE}|\b[a-z]+|(?<=\d)[a-z]+", written.lower()):
        if token in scales and group is not None:
            group = (group or total or 1) * Decimal(10) ** scales[token]
            if token != "hundred":
                total, group = (group if group > total else total + group), Decimal(0)
        elif token in _UNITS:
            own = _UNITS[token]
            if group and group % (10 if own < 10 else 100):  # "nineteen eighty"
                return None
            group = (group or Decimal(0)) + own
        elif token == "a" and group is None:
            group = Decimal(1)
        elif token[0].isdigit() and (group := _figure(token)) is None:
            return None
    if group is None:
        return None
    return -(total + group) if written.startswith(("-", "\u2212")) else total + group


def _figure(written: str) -> Decimal | None:
    """As English writes it, or else as 1.234,5."""
    written = regex.sub(r"[\u00a0\u202f]", "", written)
    if regex.fullmatch(r"(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d+)(?:\.\d+)?", written):
        return Decimal(written.replace(",", ""))
    if regex.fullmatch(r"(?:\d{1,3}(?:\.\d{3})+|\d+)(?:,\d{1,2})?", written):
        return Decimal(written.replace(".", "").replace(",", "."))
    return None


def _plain(value: Decimal | None) -> int | float | None:
    return None if value is None else int(value) if value == int(value) else float(value)
