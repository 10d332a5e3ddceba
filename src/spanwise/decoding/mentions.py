"""Choose mentions from the scores of all candidate spans."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import regex

from spanwise.arrays import Bools, Floats, Ints

_EMOJI = regex.compile(r"\p{Extended_Pictographic}|\p{Regional_Indicator}")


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
    """(first word, width - 1): the spans that stay inside one sentence, or one cell of it."""
    last = np.arange(len(sentence))[:, None] + np.arange(longest)
    inside: Bools = np.concatenate([sentence, np.full(longest, -1)])[last] == sentence[:, None]
    return inside


def sigmoid(logits: Floats) -> Floats:
    probabilities: Floats = np.exp(-np.logaddexp(0, -logits))
    return probabilities


def softmax_rows(logits: Floats) -> Floats:
    """For many rows of a few classes, over which NumPy sums far faster when they come first."""
    columns = logits.T.copy()
    odds = np.exp(columns - columns.max(axis=0))
    probabilities: Floats = (odds / odds.sum(axis=0)).T
    return probabilities


@dataclass(slots=True)
class MentionDecoder:
    """Decodes the windows of one text, in order. `forms` are the text's words.

    A name that the text has used before needs only `repeat_threshold`: one missed mention
    breaks a chain, and a second occurrence is far more often a mention than a first. Several
    words recur by chance more rarely still, so they need only its square.
    """

    forms: Sequence[str]
    threshold: float
    repeat_threshold: float
    _names: set[tuple[str, ...]] = field(default_factory=set)

    def decode(self, logits: Floats, candidates: Bools, *, offset: int = 0) -> list[ScoredSpan]:
        """Take spans from the likeliest down, skipping overlaps; return them in text order.

        `logits` is (first word, width - 1, 1 + label), where class 0 is "no mention".
        `offset` is the window's first word.
        """
        firsts, widths = np.nonzero(candidates)
        probabilities = softmax_rows(logits[firsts, widths])
        mention = 1 - probabilities[:, 0]
        likely = np.flatnonzero(mention > min(self.threshold, self.repeat_threshold**2))

        taken = np.zeros(len(candidates), dtype=bool)
        spans = []
        for index in likely[np.argsort(probabilities[likely, 0], kind="stable")]:
            start, end = int(firsts[index]), int(firsts[index] + widths[index]) + 1
            name = tuple(self.forms[offset + start : offset + end])
            repeated = mention[index] > self.repeat_threshold ** min(len(name), 2)
            sure = mention[index] > self.threshold or (repeated and name in self._names)
            if sure and not taken[start:end].any():
                taken[start:end] = True
                self._names.add(name)
                labels = probabilities[index, 1:].copy()
                spans.append(ScoredSpan(offset + start, offset + end - 1, labels))
        return sorted(spans, key=lambda span: span.first)


def words_but_emoji(first: int, last: int, forms: Sequence[str]) -> list[int]:
    """To an encoder an emoji looks like an unknown word, and so like a name or a part of one."""
    return [word for word in range(first, last + 1) if not _EMOJI.match(forms[word])]


def without_emoji(spans: Iterable[ScoredSpan], forms: Sequence[str]) -> list[ScoredSpan]:
    kept = []
    for span in spans:
        words = words_but_emoji(span.first, span.last, forms)
        if any(letter.isalnum() for word in words for letter in forms[word]):
            kept.append(replace(span, first=words[0], last=words[-1]))
    return kept
