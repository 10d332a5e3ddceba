"""Cut a text into words, and spell each word the way that models see it."""

import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise

import regex

# A run of base64 or DNA is read as several words, so that no word outgrows a window.
MAX_WORD_LENGTH = 48

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_INVISIBLE_JOINER = r"[\u00ad\u200c\u200d\u2060]"
_WORD = regex.compile(
    # A terminal's colour codes are not words.
    r"\x1b\[[\d;]*m(*SKIP)(*FAIL)|"
    # Letters and digits, with their accents and any soft hyphens between them.
    rf"{_LETTER}(?:{_LETTER}|\p{{M}}|{_INVISIBLE_JOINER}(?={_LETTER})){{0,{MAX_WORD_LENGTH - 1}}}"
    # Any other visible character stands alone; an emoji sequence or a flag counts as one.
    r"|\p{Regional_Indicator}{2}"
    r"|[^\s\p{Cc}\p{Cf}](?:[\p{M}\p{Emoji_Modifier}]|\u200d\p{Extended_Pictographic}){0,15}",
    regex.V1,
)
# Korean spaces its words, but writes their endings straight after a Latin name.
_EDGE_OF_HANGUL = regex.compile(r"(?<=\p{Hangul})(?=\p{Latin})|(?<=\p{Latin})(?=\p{Hangul})")
_FORMAT_CHARACTER = regex.compile(r"\p{Cf}")
_SURROGATE = regex.compile(r"\p{Cs}")
_PLAIN_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u2010", "''\"\"-")


class Case(IntEnum):
    """A word's letter case, which an uncased encoder cannot see in its subwords."""

    NONE = 0
    LOWER = 1
    TITLE = 2
    UPPER = 3
    MIXED = 4


def word_spans(text: str) -> Iterator[tuple[int, int]]:
    """The (start, end) of each word. Only whitespace and invisible characters lie between them."""
    return (match.span() for match in _WORD.finditer(text))


def word_spans_by_script(text: str) -> Iterator[tuple[int, int]]:
    """As `word_spans`, and a word also ends where Hangul meets Latin letters."""
    edges = [0, *(edge.start() for edge in _EDGE_OF_HANGUL.finditer(text)), len(text)]
    return (
        word.span() for start, end in pairwise(edges) for word in _WORD.finditer(text, start, end)
    )


def plain_form(word: str) -> str:
    """The word without typography: ligatures, curly quotes, soft hyphens, decomposed accents."""
    if word.isascii():
        return word
    visible = _SURROGATE.sub("\ufffd", _FORMAT_CHARACTER.sub("", word))
    return unicodedata.normalize("NFKC", visible).translate(_PLAIN_PUNCTUATION).replace(" ", "")


def letter_case(word: str) -> Case:
    if word.islower():
        return Case.LOWER
    if word.istitle():
        return Case.TITLE
    if word.isupper():
        return Case.UPPER
    return Case.NONE if word.lower() == word.upper() else Case.MIXED


def join_words(forms: list[str], spaced: list[bool]) -> tuple[str, list[int]]:
    """One line of the words, with a space before each `spaced` one, and where each starts in it."""
    parts, starts, length = [], [], 0
    for form, space in zip(forms, spaced, strict=True):
        starts.append(length + space)
        parts.append(" " + form if space else form)
        length += space + len(form)
    return "".join(parts), starts
