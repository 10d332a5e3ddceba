"""The names in a question, and whether a text speaks of them."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property

import regex

from spanwise.text.english.questions import STOP_WORDS, is_stop_word

_WORD = r"\p{Lu}[\p{L}\p{N}]*+"
_RUN = regex.compile(rf"\b{_WORD}(?:(?: |-| ?& ?){_WORD}){{0,7}}")
# Capitalised words that tell no two names apart, or that a text may well put in other words.
_NO_NAMES = frozenset(
    """mr mrs ms miss dr prof professor sir lord lady president senator judge minister prime mayor
    governor chancellor chairman chief executive director secretary speaker king queen inc corp
    corporation ltd limited llc plc co company group ceo cfo cto coo mp pm tv id vat faq""".split()
)
_SYNONYMS = [
    ("US", "USA", "United States", "America", "American"),
    ("UK", "United Kingdom", "Britain", "British"),
    ("France", "French"),
    ("Netherlands", "Holland", "Dutch"),
    ("Spain", "Spanish"),
    ("Switzerland", "Swiss"),
    ("Ireland", "Irish"),
    ("Greece", "Greek"),
    ("Poland", "Polish"),
    ("Denmark", "Danish"),
    ("China", "Chinese"),
    ("Italy", "Italian"),
]
_STEM = 5  # the letters that "Canada" and "Canadian" share

Name = tuple[str, ...]


def names_in(question: str) -> list[Name]:
    """Runs of capitalised words. A question in title case or capitals shows none."""
    question = _folded(question).strip()
    if not any(word.islower() for word in regex.findall(r"\b\p{L}{2,}", question)):
        return []
    question = regex.sub(r"(?:^|(?<=[?!] ))\p{Lu}(?=\p{Ll})", lambda m: m[0].lower(), question)
    return list(dict.fromkeys(filter(None, map(_name, _RUN.findall(question)))))


class NameFinder:
    """A text has a name in full, in its initials or short: "Mr Gates", but not "Bill Clinton"."""

    def __init__(self, text: str) -> None:
        self._text = _folded(text)

    def has_most(self, names: Sequence[Name]) -> bool:
        return not names or 2 * sum(map(self.has, names)) > len(names)

    def has(self, name: Name) -> bool:
        spelled = " ".join(name)
        others = next((group for group in _SYNONYMS if spelled in group), ())
        if all(map(self._has_word, name)) or any(
            regex.search(rf"\b{o}\b", self._text) for o in others
        ):
            return True
        if len(name) == 1:
            return spelled.isupper() and self._spells_out(spelled)
        initials, lowered = "".join(word[0] for word in name), {word.lower() for word in name}
        return any(run == (initials,) or {w.lower() for w in run} <= lowered for run in self._runs)

    def _has_word(self, word: str) -> bool:
        if word.lower() in STOP_WORDS | {"us"}:
            return bool(regex.search(rf"\b{word}\b", self._text))
        stem = word[: max(_STEM, len(word) - 3)].removesuffix("s" * (len(word) > 3))
        ending = r"\p{L}{0,5}" if len(word) > 3 else "s?"
        return bool(regex.search(rf"\b{stem}{ending}\b", self._text, regex.IGNORECASE))

    def _spells_out(self, acronym: str) -> bool:
        words = (rf"{letter}\p{{L}}++" for letter in acronym[:8])
        pattern = r"\b" + r"[\s-](?:(?:of|and|for|the)\s){0,2}".join(words)
        return bool(regex.search(pattern, self._text, regex.IGNORECASE * (len(acronym) > 2)))

    @cached_property
    def _runs(self) -> set[Name]:
        return set(filter(None, map(_name, set(_RUN.findall(self._text)))))


def _name(run: str) -> Name:
    words = regex.findall(r"\w{2,}", run)
    return tuple(w for w in words if w.lower() not in _NO_NAMES and not is_stop_word(w))


def _folded(text: str) -> str:
    """Without accents, soft hyphens, line breaks, underscores or the stops of "U.S."."""
    plain = regex.sub(r"[\p{Mn}\p{Cf}]", "", unicodedata.normalize("NFKD", text))
    plain = regex.sub(r"\b(?:\p{Lu}\.){2,}", lambda m: m[0].replace(".", ""), plain)
    return " ".join(plain.replace("_", " ").split())
