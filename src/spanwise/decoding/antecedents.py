"""What an anaphor may refer to, and how the two stand to each other: the `refer` stage's input."""

from collections.abc import Hashable, Sequence

import numpy as np

from spanwise.arrays import Arrays, Bools, Ints
from spanwise.decoding.distances import (
    N_SENTENCE_DISTANCES,
    N_WORD_DISTANCES,
    SENTENCE_STEPS,
    WORD_STEPS,
    signed_bucket,
)
from spanwise.decoding.phrases import Phrase, shared_share
from spanwise.text.english.pronouns import PERSONS, PRONOUNS, gender_of

_FURTHEST_ANAPHOR = 64  # mentions back; a pronoun also sees its like at any distance, up to:
_NEAREST_ALIKE = 4
_FURTHEST_AHEAD = 48  # words, for a name that follows its pronoun

_NOMINAL, _NAME = len(PERSONS), len(PERSONS) + 1
_N_SORTS = _NAME + 3  # a name has no title, a man's or a woman's
_RANK_STEPS = np.array([1, 2, 3, 4, 6, 10, 20])
# The number of values of each feature, in the order of `_features`.
_SIZES = (N_WORD_DISTANCES, N_SENTENCE_DISTANCES, _NAME * _N_SORTS, 8, 40, 12, 28, 3, 7, 4)
N_REFERENCE_BUCKETS = sum(_SIZES)


def reference_inputs(
    phrases: Sequence[Phrase], entities: Sequence[int], *, first_new: int
) -> Arrays:
    """Pair each anaphor from `first_new` on with the names and earlier anaphors in its reach.

    `entities` are those of the leading phrases, which include all names. The anaphors that
    follow those are in reading order, so that none is paired with one that is still undecided.
    """
    first, last = np.array([(phrase.first, phrase.last) for phrase in phrases]).T
    sort = np.array([_sort(phrase) for phrase in phrases])
    label = np.array([-1 if phrase.kind == "pronoun" else phrase.label for phrase in phrases])
    rank = np.argsort(np.lexsort((-first, last)))
    alike_between = _alike_between(
        _numbered(list(zip(np.minimum(sort, _NAME), label, strict=True))), rank
    )

    index, is_name = np.arange(len(phrases)), sort >= _NAME
    own = np.arange(first_new, len(phrases))[:, None]
    near = (rank[own] - rank <= _FURTHEST_ANAPHOR) | (alike_between[own, index] < _NEAREST_ALIKE)
    allowed = np.where(is_name, first - last[own] <= _FURTHEST_AHEAD, near & (index < own))
    allowed &= (last < first[own]) | (last[own] < first)
    anaphors, candidates = np.nonzero(allowed)
    anaphors += first_new

    features = _features(phrases, entities, sort, label, rank, alike_between, anaphors, candidates)
    buckets = np.stack(features, axis=-1) + np.cumsum([0, *_SIZES[:-1]])
    return {"anaphors": anaphors, "candidates": candidates, "reference_buckets": buckets}


def _features(
    phrases: Sequence[Phrase],
    entities: Sequence[int],
    sort: Ints,
    label: Ints,
    rank: Ints,
    alike_between: Ints,
    a: Ints,
    c: Ints,
) -> list[Ints]:
    """For each anaphor `a` and candidate `c`. Trained weights depend on their order and meaning."""
    rows = [(p.first, p.last, p.sentence, p.quotation) for p in phrases]
    first, last, sentence, quotation = np.array(rows).T
    ahead = first[c] > last[a]
    # 0 for a nominal, then the third, first and second person.
    voice = np.array([1, 1, 1, 1, 2, 2, 3, 0])[sort[a]]

    nouns = _numbered([phrase.words[-1] for phrase in phrases])
    shared = shared_share(
        [phrase.words[-2:] if phrase.kind == "nominal" else phrase.words for phrase in phrases]
    )
    wording = 6 * (nouns[a] == nouns[c]) + 2 * np.ceil(2 * shared[a, c]).astype(np.int64)
    spellings = _numbered([phrase.spelling for phrase in phrases])
    wording += spellings[a] == spellings[c]

    quoted: Bools = quotation > 0
    apart = 3 + np.minimum(abs(quotation[a] - quotation[c]), 3)
    quoting = np.where(quoted[a] & quoted[c], apart, 2 * quoted[a] + quoted[c])

    opens_sentence = np.zeros(len(phrases), dtype=np.int64)
    order = np.argsort(rank)
    opens_sentence[order] = np.diff(sentence[order], prepend=-1) > 0
    return [
        signed_bucket(np.where(ahead, first[c] - last[a], last[c] - first[a]), WORD_STEPS),
        signed_bucket(sentence[c] - sentence[a], SENTENCE_STEPS),
        sort[a] * _N_SORTS + sort[c],
        np.searchsorted(_RANK_STEPS, abs(rank[a] - rank[c]) - 1, side="right"),
        10 * voice + 5 * ahead + np.minimum(alike_between[a, c], 4),
        wording,
        7 * voice + quoting,
        np.where((label[a] < 0) | (label[c] < 0), 0, 1 + (label[a] == label[c])),
        _prominence(sort >= _NAME, entities, rank)[c],
        2 * opens_sentence[a] + opens_sentence[c],
    ]


def _sort(phrase: Phrase) -> int:
    if phrase.kind == "name":
        return _NAME + (None, "he", "she").index(gender_of(phrase.title))
    pronoun = PRONOUNS.get(phrase.spelling) if phrase.kind == "pronoun" else None
    return PERSONS.index(pronoun.person) if pronoun else _NOMINAL


def _numbered(items: Sequence[Hashable]) -> Ints:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(item, len(numbers)) for item in items])


def _alike_between(group: Ints, rank: Ints) -> Ints:
    """(a, c): how many mentions of c's group stand between the two."""
    up_to = (group[np.argsort(rank), None] == group).cumsum(axis=0)  # (rank, c)
    before_a = up_to[rank] - (group[:, None] == group)
    through_c = up_to[rank, np.arange(len(rank))]
    between: Ints = np.where(
        rank < rank[:, None], before_a - through_c, through_c - 1 - up_to[rank]
    )
    return between


def _prominence(is_name: Bools, entities: Sequence[int], rank: Ints) -> Ints:
    """For a name, how often its entity is named and whether it is named first. Otherwise 0."""
    prominence = np.zeros(len(is_name), dtype=np.int64)
    names = np.flatnonzero(is_name)
    if len(names):
        owners = np.array(entities)[names]
        times = (owners[:, None] == owners).sum(axis=1)
        prominence[names] = np.minimum(times, 3) + 3 * (owners == owners[rank[names].argmin()])
    return prominence
