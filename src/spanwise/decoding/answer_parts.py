"""Choose the spans of an answer that may have several."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

import numpy as np

from spanwise.arrays import Floats, Ints
from spanwise.decoding.matches import Match
from spanwise.text.windows import Window

Wording = Callable[[Match], tuple[str, ...]]
OUTSIDE, INSIDE, BEGINS = range(3)  # the tags; with only two, nothing parts neighbouring spans


def best_windows(windows: Sequence[Window]) -> Ints:
    """For each word, the window in which it has the most context, as BERT measures that."""
    best, chosen = np.full(windows[-1].end, -1.0), np.zeros(windows[-1].end, dtype=np.int64)
    for index, window in enumerate(windows):
        left = np.arange(window.end - window.start)
        context = np.minimum(left, left[::-1]) + 0.01 * len(left)
        better = window.start + np.flatnonzero(context > best[window.start : window.end])
        best[better], chosen[better] = context[better - window.start], index
    return chosen


def unlike(matches: Iterable[Match], wording: Wording, most: int | None = None) -> list[Match]:
    """Those that neither overlap an earlier one, nor hold its words, nor lie within its words."""
    kept: list[tuple[Match, str]] = []
    for match in matches:
        words = f" {' '.join(wording(match))} "
        if not any(
            (match.first <= other.last and other.first <= match.last)
            or words in seen
            or seen in words
            for other, seen in kept
        ):
            kept.append((match, words))
            if len(kept) == most:
                break
    return [match for match, _ in kept]


def best_tagging(log_probabilities: Floats) -> Ints:
    """Viterbi on (subword, tag): the likeliest tagging that marks at least one subword."""
    begins = min(BEGINS, log_probabilities.shape[1] - 1)
    # The states: nothing marked yet, a span's first subword, a later one, and outside again.
    tags = [OUTSIDE, begins, INSIDE, OUTSIDE]
    sources = [(0,), (0, 1, 2, 3), (1, 2), (1, 2, 3)]
    totals, trail = [0.0, -np.inf, -np.inf, -np.inf], []
    for scores in log_probabilities[:, tags].tolist():
        trail.append([max(states, key=totals.__getitem__) for states in sources])
        totals = [totals[state] + score for state, score in zip(trail[-1], scores, strict=True)]
    state, path = max((1, 2, 3), key=totals.__getitem__), []
    for earlier in reversed(trail):
        path.append(tags[state])
        state = earlier[state]
    return np.array(path[::-1])


def tagged_runs(tagging: Ints) -> list[tuple[int, int]]:
    """The first and last subword of each span."""
    numbers = np.where(tagging == OUTSIDE, -1, np.cumsum(tagging == BEGINS)).tolist()
    runs, start = [], 0
    for number, run in groupby(numbers):
        length = len(list(run))
        if number >= 0:
            runs.append((start, start + length - 1))
        start += length
    return runs
