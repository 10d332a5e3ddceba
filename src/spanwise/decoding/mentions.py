"""Choose mentions from the scores of all candidate spans."""

from dataclasses import dataclass

import numpy as np

from spanwise.arrays import Bools, Floats, Ints


@dataclass(frozen=True, slots=True)
class ScoredSpan:
    """The words `first` through `last`, with the probability of each label."""

    first: int
    last: int
    probabilities: Floats

    @property
    def score(self) -> float:
        """The probability that the span is a mention of any label."""
        return min(float(self.probabilities.sum()), 1.0)


def candidate_spans(sentence: Ints, longest: int) -> Bools:
    """(first word, width - 1): the spans that stay inside one sentence."""
    last = np.arange(len(sentence))[:, None] + np.arange(longest)
    inside: Bools = np.pad(sentence, (0, longest), constant_values=-1)[last] == sentence[:, None]
    return inside


def decode_mentions(
    logits: Floats, candidates: Bools, *, threshold: float, offset: int = 0
) -> list[ScoredSpan]:
    """Take spans from the likeliest down, skipping overlaps; return them in text order.

    `logits` is (first word, width - 1, 1 + label), where class 0 is "no mention".
    `offset` is added to the word indices of the result.
    """
    firsts, widths = np.nonzero(candidates)
    scores = logits[firsts, widths]
    probabilities = np.exp(scores - scores.max(axis=-1, keepdims=True))
    probabilities /= probabilities.sum(axis=-1, keepdims=True)
    likely = np.flatnonzero(1 - probabilities[:, 0] > threshold)

    taken = np.zeros(len(candidates), dtype=bool)
    spans = []
    for index in likely[np.argsort(probabilities[likely, 0], kind="stable")]:
        first, last = int(firsts[index]), int(firsts[index] + widths[index])
        if not taken[first : last + 1].any():
            taken[first : last + 1] = True
            spans.append(ScoredSpan(first + offset, last + offset, probabilities[index, 1:].copy()))
    return sorted(spans, key=lambda span: span.first)
