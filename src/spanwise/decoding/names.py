"""What the spelling and place of two mentions say about whether they name one thing."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from spanwise.arrays import Arrays, Bools, Floats
from spanwise.text.segmentation import Segmentation

N_PAIR_FEATURES = 27

_IDLE_PUNCTUATION = re.compile(r"""["'()!?]|(?<!\d)[.,:/\u2013-]|[.,:/\u2013-](?!\d)""")


@dataclass(frozen=True, slots=True)
class Name:
    """A mention's place, and its spelling without case and punctuation."""

    first: int
    last: int
    sentence: int
    label: int
    words: tuple[str, ...]
    spelling: str  # run together, so that "U.S." is "US"; but "3.5" is not "35", nor "C#" "C"
    initials: str  # of the capitalised words
    bracketed: bool  # as in "World Health Organization (WHO)"

    @staticmethod
    def at(text: Segmentation, first: int, last: int, label: int) -> Name:
        forms = text.forms[first : last + 1]
        written = "".join(forms).casefold()
        forms = [form for form in forms if form.isalnum()] or forms
        before = text.forms[max(first - 2, 0) : first]
        return Name(
            first=first,
            last=last,
            sentence=int(text.sentence[first]),
            label=label,
            words=tuple(form.casefold() for form in forms),
            spelling=_IDLE_PUNCTUATION.sub("", written) or written,
            initials="".join(form[0] for form in forms if not form.islower()).casefold(),
            bracketed=before[-1:] == ["("] or before == ["(", '"'],
        )


def shared_share(items: Sequence[Collection[Hashable]]) -> Floats:
    """(a, b): the share of a's distinct items that b has too."""
    columns: dict[Hashable, int] = {}
    cells = [
        (row, columns.setdefault(item, len(columns)))
        for row, collection in enumerate(items)
        for item in collection
    ]
    incidence = np.zeros((len(items), len(columns)), dtype=np.float32)
    incidence[tuple(np.array(cells).T)] = 1
    share: Floats = incidence @ incidence.T / incidence.sum(axis=1, keepdims=True)
    return share


def mention_inputs(names: Sequence[Name], *, offset: int) -> Arrays:
    """The names' words and labels, in a window whose first word is `offset`."""
    return {
        "first_words": np.array([name.first - offset for name in names], dtype=np.int64),
        "last_words": np.array([name.last - offset for name in names], dtype=np.int64),
        "labels": np.array([name.label for name in names], dtype=np.int64),
    }


def link_inputs(names: Sequence[Name], *, first_new: int = 0) -> Arrays:
    """Pair each name from `first_new` on with every name before it. `names` are in text order."""
    later, earlier = np.tril_indices(len(names), k=-1)
    later, earlier = later[later >= first_new], earlier[later >= first_new]
    features = [np.broadcast_to(f, (len(names),) * 2)[later, earlier] for f in _features(names)]
    return {
        "later": later,
        "earlier": earlier,
        "pair_features": np.stack(features, axis=-1).astype(np.float32),
    }


def _features(names: Sequence[Name]) -> list[Floats | Bools]:
    """Each broadcasts to (later, earlier). Trained weights depend on their order and meaning."""
    spellings = [name.spelling for name in names]
    equal = _equal(spellings, spellings)
    words = shared_share([name.words for name in names])
    trigrams = shared_share([[f"^{s}$"[i : i + 3] for i in range(len(s))] for s in spellings])
    digits = [" ".join(filter(str.isdigit, name.words)) for name in names]
    stems = [spelling[:4] for spelling in spellings]
    heads, tails = ([name.words[i] for name in names] for i in (0, -1))
    acronym = _equal(spellings, [name.initials for name in names]) | _equal(
        spellings, ["".join(word[:1] for word in name.words) for name in names]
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
