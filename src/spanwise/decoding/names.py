"""What the spelling and place of two mentions say about whether they name one thing."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from spanwise.arrays import Arrays, Bools, Floats
from spanwise.decoding.phrases import Phrase, shared_share
from spanwise.text.english.pronouns import titles_clash

N_PAIR_FEATURES = 27

_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = {"x" * (n // 10) + _UNITS[n % 10]: str(n) for n in range(1, 40)}


def link_inputs(names: Sequence[Phrase], *, first_new: int = 0) -> Arrays:
    """Pair each name from `first_new` on with every name before it. `names` are in text order."""
    later, earlier = np.tril_indices(len(names), k=-1)
    later, earlier = later[later >= first_new], earlier[later >= first_new]
    features = np.empty((len(names), len(names), N_PAIR_FEATURES), dtype=np.float32)
    for index, feature in enumerate(_features(names)):
        features[..., index] = feature
    return {"later": later, "earlier": earlier, "pair_features": features[later, earlier]}


def clashing_titles(names: Sequence[Phrase]) -> Bools:
    """(name, name): whether their titles alone tell them apart."""
    titles, index = np.unique([name.title for name in names], return_inverse=True)
    clash: Bools = np.array([[titles_clash(a, b) for b in titles] for a in titles])
    return clash[index[:, None], index]


def differ_in_number(one: Phrase, other: Phrase) -> bool:
    """As "Fund II" does from "Fund III" and "Growth Fund 3", but not from "Fund 2" or "Fund"."""
    (numbers, words), (other_numbers, other_words) = _numbered(one.words), _numbered(other.words)
    differ = numbers - other_numbers and other_numbers - numbers
    return bool(differ) and (words <= other_words or other_words <= words)


@lru_cache(maxsize=4096)
def _numbered(words: tuple[str, ...]) -> tuple[frozenset[str], frozenset[str]]:
    """The name's numbers, in figures, and its other words."""
    spelled = {_ROMAN.get(word, word) for word in words}
    numbers = frozenset(word.lstrip("0") for word in spelled if word.isdigit())
    return numbers, frozenset(word for word in spelled if not word.isdigit())


def _features(names: Sequence[Phrase]) -> list[Floats | Bools]:
    """Each broadcasts to (later, earlier). Trained weights depend on their order and meaning."""
    spellings = [name.spelling for name in names]
    equal = _equal(spellings, spellings)
    words = shared_share([name.words for name in names])
    trigrams = shared_share([[f"^{s}$"[i : i + 3] for i in range(len(s))] for s in spellings])
    digits = [" ".join(filter(str.isdigit, name.words)) for name in names]
    stems = [spelling[:4] for spelling in spellings]
    heads, tails = ([name.words[i] for name in names] for i in (0, -1))
    letters = [name.letters for name in names]
    acronym = _equal(letters, [name.initials for name in names]) | _equal(
        letters, ["".join(word[:1] for word in name.words) for name in names]
    )

    first, last, sentence, label, length, bracketed = np.array(
        [(n.first, n.last, n.sentence, n.label, len(n.words), n.bracketed) for n in names]
    ).T
    gap = np.maximum(first[:, None] - last, 1)
    index = np.arange(len(names))
    # "Curie" is ambiguous after "Marie Curie" and "Pierre Curie", and leans to the nearer one.
    fuller = np.tril((words == 1) & ~equal, k=-1)
    n_fuller = (fuller & ~np.tril(equal, k=-1).any(axis=1)).sum(axis=1, keepdims=True)
    nearest_fuller = np.where(fuller, index, -1).max(axis=1, keepdims=True) == index
    return [
        equal,
        words,
        words.T,
        words == 1,
        words.T == 1,
        trigrams,
        trigrams.T,
        _equal(stems, stems),
        _equal(heads, heads),
        _equal(tails, tails),
        _equal(heads, tails),
        _equal(tails, heads),
        acronym & ~equal,
        acronym.T & ~equal,
        ~_equal(digits, digits),
        label[:, None] == label,
        sentence[:, None] == sentence,
        gap <= 2,
        np.log(np.minimum(gap, 256)) / 4,
        (bracketed[:, None] == 1) & (index[:, None] == index + 1),
        (sentence == 0) & (index == 0),
        length[:, None] == 1,
        length == 1,
        np.log(length[:, None] / length),
        n_fuller == 1,
        n_fuller > 1,
        nearest_fuller,
    ]


def _equal(rows: list[str], columns: list[str]) -> Bools:
    equal: Bools = np.array(rows)[:, None] == np.array(columns)
    return equal
