"""Which columns of a table may hold its texts, by their names and their cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

TEXT_NAMES = (
    *"text content body document article passage paragraph sentence review comment".split(),
    *"message description abstract note notes".split(),
)
_OF_TEXTS = {
    *TEXT_NAMES,
    *"feedback remark summary story answer response reply complaint opinion suggestion".split(),
    *"tweet post transcript narrative utterance verbatim".split(),
}
_OF_OTHER_THINGS = set(
    "id number date time timestamp year created updated type category class label status "
    "count length score rating stars url link author name user email phone title subject address "
    "street city town country location place language code tags source".split()
)
_OF_NAMES = _OF_OTHER_THINGS | set(
    "company organisation organization employer department job role position product school".split()
)
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PLAIN_WORD = re.compile(r"(?<!\S)[^\W\dA-Z_]{2,}(?=[\s.,;:!?']|$)")
_LETTER = re.compile(r"[^\W\d_]")
_WORDS_OF_PROSE, _WORDS_OF_A_PHRASE, _PLAIN_SHARE = 4, 1.5, 0.3


@dataclass(frozen=True, slots=True)
class _Column:
    name: str
    name_words: set[str]
    n_words: float  # in a filled cell, on average
    is_running_text: bool  # and not capitals and numbers, as an address is
    may_be_text: bool
    is_constant: bool  # one and the same word in every row

    @property
    def is_named_as_text(self) -> bool:
        return bool(self.name_words & _OF_TEXTS) and not self.name_words & _OF_OTHER_THINGS

    @property
    def is_phrases(self) -> bool:
        return self.is_running_text and self.n_words >= _WORDS_OF_A_PHRASE


def is_usual_name(name: str) -> bool:
    """Whether it is made of words that headers have, as "Review date" is."""
    words = _words_of(name)
    return bool(words) and words <= _OF_TEXTS | _OF_OTHER_THINGS


def text_columns(
    names: Sequence[str], cells: Sequence[Sequence[str]], *, is_whole: bool
) -> list[str]:
    """The plausible ones. `cells` has a sample of each column, or all of it if `is_whole`."""
    every = (_column(name, own, is_whole) for name, own in zip(names, cells, strict=True))
    columns = [column for column in every if column.may_be_text]
    columns = [column for column in columns if not column.is_constant] or columns
    named = [column for column in columns if column.is_named_as_text]
    others = [column for column in columns if not column.is_named_as_text]
    wordy = [column for column in others if column.n_words >= _WORDS_OF_PROSE]
    prose = [column for column in wordy if column.is_running_text]
    if named or prose:
        # A far shorter column beside the prose is its title, unless its name says otherwise.
        longest = max(column.n_words for column in named + prose)
        fitting = named + [column for column in prose if column.n_words >= longest / 3]
        if not named and all(column.name_words & _OF_NAMES for column in fitting):
            # Long job titles pass for prose, beside short answers.
            fitting += (c for c in others if c.is_phrases and not c.name_words & _OF_NAMES)
    else:
        phrases = (c for c in others if c.is_phrases)
        unknown = (c for c in others if not c.n_words or c.name.endswith("?"))
        fitting = [*wordy, *phrases, *unknown] if wordy else others
    chosen = {column.name for column in fitting}
    return [name for name in names if name in chosen]


def _column(name: str, cells: Sequence[str], is_whole: bool) -> _Column:
    filled = [cell[:1000] for cell in cells if cell.strip()]
    text, words = "\n".join(filled), _words_of(name)
    plain_words = sum(not word[0].isupper() for word in _PLAIN_WORD.findall(text))
    is_running = plain_words > _PLAIN_SHARE * len(text.split()) and "address" not in words
    n_words = fmean(len(cell.split()) for cell in filled) if filled else 0
    may_be_text = bool(_LETTER.search(text)) if filled else not is_whole
    is_constant = len(cells) > 1 and len(set(cells)) == 1 and n_words == 1
    return _Column(name, words, n_words, is_running, may_be_text and words != {"id"}, is_constant)


def _words_of(name: str) -> set[str]:
    words = {word.lower() for word in _NAME_WORD.findall(name[:1000])}
    return {word[:-1] if word[-1] == "s" and word[:-1] in _OF_TEXTS else word for word in words}
