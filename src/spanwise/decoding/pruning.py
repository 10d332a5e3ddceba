"""The two prunings of coarse-to-fine coreference: of spans, then of each span's antecedents."""

from collections.abc import Iterable

import numpy as np

from spanwise.arrays import Arrays, Floats, Ints
from spanwise.decoding.mentions import candidate_spans
from spanwise.text.segmentation import Segmentation
from spanwise.text.windows import Window

_DISTANCE_STEPS = np.array([1, 2, 3, 4, 5, 8, 16, 32, 64])
N_ANTECEDENT_DISTANCES = len(_DISTANCE_STEPS) + 1


def window_spans(words: Segmentation, window: Window, longest: int) -> Ints:
    """(span, 2): the first and last word of each candidate that the window decides, in order."""
    inside = candidate_spans(words.sentence[window.start : window.end], longest)
    firsts, widths = np.nonzero(inside[window.own_start - window.start :])
    firsts += window.own_start
    spans: Ints = np.stack([firsts, firsts + widths], axis=1)[firsts < window.own_end]
    return spans


def span_inputs(spans: Ints, window: Window, subwords: Arrays) -> Arrays:
    """The spans in the terms of their window's `first_pieces` and `last_pieces`."""
    firsts, lasts = (spans - window.start).T
    return {
        "span_starts": subwords["first_pieces"][firsts],
        "span_ends": subwords["last_pieces"][lasts],
        "span_widths": lasts - firsts,
    }


def prune_spans(spans: Ints, logits: Floats, count: int, *, taken: Iterable[Ints] = ()) -> Ints:
    """The indices of the best spans, in order. They may nest, but none crosses a better one."""
    free = np.ones(len(spans), dtype=bool)
    firsts, lasts = spans.T

    def block(first: int, last: int) -> None:
        free[(firsts < first) & (first <= lasts) & (lasts < last)] = False
        free[(first < firsts) & (firsts <= last) & (last < lasts)] = False

    for span in taken:
        block(*span)
    kept: list[int] = []
    for index in np.argsort(-logits, kind="stable").tolist():
        if len(kept) == count:
            break
        if free[index]:
            kept.append(index)
            block(firsts[index], lasts[index])
    return np.array(sorted(kept), dtype=np.int64)


def coarse_inputs(n_spans: int, *, first_new: int) -> Arrays:
    """For the spans from `first_new` on, their distance to every span, counted in spans."""
    anaphors = np.arange(first_new, n_spans)
    return {"anaphors": anaphors, "distances": _bucket(anaphors[:, None] - np.arange(n_spans))}


def prune_antecedents(coarse: Floats, count: int, *, reach: int) -> tuple[Ints, Floats]:
    """The best earlier spans for each row of (anaphor, span); the anaphors are the last spans.

    Both results are (anaphor, choice). The second is 0, or minus infinity where a row is filled up.
    """
    n_anaphors, n_spans = coarse.shape
    gaps = np.arange(n_spans - n_anaphors, n_spans)[:, None] - np.arange(n_spans)
    penalty = np.where((gaps > 0) & (gaps <= reach), 0, -np.inf).astype(np.float32)
    count = min(count, n_spans)
    best = np.sort(np.argpartition(-(coarse + penalty), count - 1, axis=1)[:, :count], axis=1)
    return best, np.take_along_axis(penalty, best, axis=1)


def fine_inputs(antecedents: Ints, *, speakers: Ints, windows: Ints, genre: int) -> Arrays:
    """The features of each (anaphor, choice). `speakers` and `windows` have one item a span."""
    anaphors = np.arange(len(speakers) - len(antecedents), len(speakers))
    own = anaphors[:, None]
    return {
        "anaphors": anaphors,
        "antecedents": antecedents,
        "same_speaker": (speakers[own] == speakers[antecedents]).astype(np.int64),
        "genres": np.full_like(antecedents, genre),
        "distances": _bucket(own - antecedents),
        "window_distances": np.maximum(windows[own] - windows[antecedents], 0),
    }


def _bucket(distances: Ints) -> Ints:
    return np.searchsorted(_DISTANCE_STEPS, distances, side="right")
