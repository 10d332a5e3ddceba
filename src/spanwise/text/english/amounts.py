"""Amounts of money, by their currency sign, code or name."""

from collections.abc import Iterator

import regex

from spanwise.document import Span

_CODES = "USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|RMB|HKD|SGD|INR|KRW|BRL|MXN|ZAR|SEK|NOK|DKK|PLN|RUB"
_SIGN = (
    r"(?:\b[A-Z]{1,3}\p{Zs}?(?<=US\p{Zs}|[A-Z]))?\p{Sc}"
    rf"|\b(?:{_CODES}|Rs\.?|SFr|[DNS]Kr|DM)"
)
_NAME = (
    r"(?:(?:US|U\.S\.|Canadian|Australian|Hong\sKong|Swiss|Swedish|Danish|Norwegian)\s)?"
    r"(?:dollars?|euros?|pounds(?:\ssterling)?(?!\sof\b)|pence|cents|yen|yuan|rupees|r[o]?ubles"
    rf"|francs|kron(?:er|or)|pesos|reais|rand|won(?<=[nm]\swon)|lire|zlotys?|dirhams"
    rf"|lira|naira|rupiah|ringgit|baht|shillings|riyals|shekels|{_CODES})\b"
)
_FIGURE = r"\d{1,3}(?:[,.\u00a0\u202f]\d{2,3}){0,6}(?:[.,]\d{1,4})?(?!\d)|\d{1,15}(?:[.,]\d{1,4})?"
_SPELLED = "one|two|three|four|five|six|seven|eight|nine|ten|twenty|thirty|forty|fifty|a"
_SCALE = r"(?i:[\s-]?(?:thousand|hundred|[mb]illion|trillion|crore|lakh|bn|mn|mm|tn|[mbk])\b){0,2}"
_MONEY = regex.compile(
    rf"(?:{_SIGN})\p{{Zs}}?(?:{_FIGURE}){_SCALE}"
    rf"|(?<![\w.,])(?:{_FIGURE}|(?:{_SPELLED})(?=\s\w+illion)){_SCALE}\s?(?:{_NAME}|€)"
)


def money_spans(text: str) -> Iterator[Span]:
    return (Span(*match.span()) for match in _MONEY.finditer(text))
