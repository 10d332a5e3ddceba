"""Which subwords of a window are hidden, and by what: BERT's, SpanBERT's and CorefBERT's schemes.

Positions here count the window's own subwords, without the special ones around them.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from spanwise.arrays import Bools, Floats, Ints
from spanwise.learning.pretraining.options import PretrainingOptions

Run = tuple[int, int]  # a first and a last subword

_MASK_CHANCE, _RANDOM_CHANCE = 0.8, 0.1  # and the rest stay as they are


@dataclass(frozen=True, slots=True)
class Copy:
    """A hidden mention, and the other mentions of its group, of which one at least is in sight."""

    mention: Run
    referents: list[Run]


@dataclass(frozen=True, slots=True)
class Mask:
    hidden: Bools
    copies: list[Copy]


def whole_words(first: Ints, last: Ints) -> Ints:
    """Where each word's subwords start, and then where the last one's end.

    Words that share a subword count as one, and a subword of only space goes with the next word.
    """
    return np.concatenate([[0], last[:-1][first[1:] > last[:-1]] + 1, last[-1:] + 1])


def draw_mask(
    bounds: Ints,
    groups: Sequence[Sequence[Run]],
    options: PretrainingOptions,
    random: np.random.Generator,
) -> Mask:
    """Hide mentions first, if there are `groups`, and fill the budget by the recipe's scheme.

    `bounds` comes from `whole_words`. The budget is never overspent and no word is hidden in
    part, so a mask may fall short by less than a word.
    """
    length = int(bounds[-1])
    budget = math.ceil(options.masked_share * length)
    hidden, shown = np.zeros(length, dtype=bool), np.zeros(length, dtype=bool)
    for_mentions = min(options.most_mention_pieces, max(1, round(options.mention_share * budget)))
    copies = _hide_mentions(groups, hidden, shown, for_mentions, random)

    if options.masking == "piece":
        bounds = np.arange(length + 1)
    # A span starts at the word of a random subword, and a lone word is itself drawn evenly.
    if options.masking == "span":
        starts = np.searchsorted(bounds, random.permutation(length), side="right") - 1
        sizes = draw_span_lengths(len(starts), options, random)
    else:
        starts = random.permutation(len(bounds) - 1)
        sizes = np.ones_like(starts)
    _fill(bounds.tolist(), zip(starts.tolist(), sizes.tolist(), strict=True), hidden, shown, budget)
    return Mask(hidden, copies)


def draw_span_lengths(count: int, options: PretrainingOptions, random: np.random.Generator) -> Ints:
    """In words: geometric, with the tail past the longest dropped."""
    weights = (1 - options.span_end_chance) ** np.arange(options.longest_masked_span)
    return 1 + random.choice(len(weights), count, p=weights / weights.sum())


def hidden_runs(hidden: Bools) -> Ints:
    """(run, 2): the first and last subword of each. Spans that touch are one run."""
    edges = np.flatnonzero(np.diff(hidden, prepend=False, append=False))
    return np.stack([edges[::2], edges[1::2] - 1], axis=1)


def disguise(
    ids: Ints,
    hidden: Bools,
    *,
    by_run: bool,
    mask_id: int,
    cumulative: Floats,
    random: np.random.Generator,
) -> Ints:
    """80% masks, 10% random subwords and 10% unchanged, drawn for each run or for each subword.

    `cumulative` is the distribution of random subwords, summed up to each id.
    """
    draws = random.random(len(ids))
    if by_run:
        for first, last in hidden_runs(hidden):
            draws[first : last + 1] = draws[first]
    strangers = np.searchsorted(cumulative, random.random(len(ids)) * cumulative[-1], side="right")
    choices = [hidden & (draws < _MASK_CHANCE), hidden & (draws < _MASK_CHANCE + _RANDOM_CHANCE)]
    return np.select(choices, [mask_id, strangers], ids)


def _hide_mentions(
    groups: Sequence[Sequence[Run]],
    hidden: Bools,
    shown: Bools,
    budget: int,
    random: np.random.Generator,
) -> list[Copy]:
    """One mention of each group in random order. `shown` marks a referent that must stay."""
    copies = []
    for group in (groups[index] for index in random.permutation(len(groups))):
        (first, last), *others = (group[index] for index in random.permutation(len(group)))
        subwords = slice(first, last + 1)
        referents = [(a, b) for a, b in others if b < first or a > last]
        visible = next(((a, b) for a, b in referents if not hidden[a : b + 1].any()), None)
        if visible and last - first < budget and not (hidden[subwords] | shown[subwords]).any():
            hidden[subwords], shown[visible[0] : visible[1] + 1] = True, True
            budget -= last + 1 - first
            copies.append(Copy((first, last), sorted(referents)))
    return copies


def _fill(
    bounds: list[int], spans: Iterable[tuple[int, int]], hidden: Bools, shown: Bools, budget: int
) -> None:
    """Hide each span of (first word, words) as far as it may go, until the budget is spent."""
    left = budget - int(hidden.sum())
    for start, size in spans:
        if left <= 0:
            return
        if hidden[bounds[start]]:
            continue
        for word in range(start, min(start + size, len(bounds) - 1)):
            subwords = slice(bounds[word], bounds[word + 1])
            cost = int((~hidden[subwords]).sum())
            if cost > left or shown[subwords].any():
                break
            hidden[subwords] = True
            left -= cost
