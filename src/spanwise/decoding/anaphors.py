"""Find a window's anaphors: the pronouns and nominals that may stand for an entity."""

from collections.abc import Iterable, Sequence

import numpy as np

from spanwise.arrays import Bools, Floats
from spanwise.decoding.mentions import candidate_spans, softmax_rows
from spanwise.decoding.phrases import Phrase
from spanwise.text.english.pronouns import is_pronoun
from spanwise.text.segmentation import Segmentation

LONGEST_NOMINAL = 8  # words


def find_pronouns(words: Segmentation, among: range, taken: Iterable[Phrase]) -> list[Phrase]:
    """The pronouns among these words, but for those inside a name or already `taken`."""
    free = _free_words(among, taken).tolist()
    return [
        Phrase.at(words, word, word, 0, "pronoun")
        for word in among
        if free[word - among.start] and is_pronoun(words.forms, word)
    ]


def find_nominals(
    words: Segmentation, among: range, logits: Floats, taken: Sequence[Phrase], threshold: float
) -> list[Phrase]:
    """A nominal ends in its noun, which has only one, and may hold other mentions.

    `logits` is (first word, width - 1, 1 + label) for these words, where class 0 is "none".
    """
    cell = words.cell[among.start : among.stop]
    firsts, widths = np.nonzero(candidate_spans(cell, logits.shape[1]))
    lasts, scores = firsts + widths, logits[firsts, widths]
    probability = 1 - softmax_rows(scores)[:, 0]
    # Doubt about where a phrase begins is no doubt about its noun.
    is_noun = np.bincount(lasts, probability, minlength=len(among)) > threshold
    is_noun &= _free_words(among, taken)
    spans = [(phrase.first, phrase.last) for phrase in taken if phrase.first < phrase.last]
    found = []
    likely = np.flatnonzero(is_noun[lasts] & (probability > 0.05))
    for index in likely[np.argsort(-probability[likely], kind="stable")].tolist():
        first, last = among.start + int(firsts[index]), among.start + int(lasts[index])
        crosses = (a < first <= b < last or first < a <= last < b for a, b in spans)
        if is_noun[lasts[index]] and not any(crosses):
            is_noun[lasts[index]] = False
            spans.append((first, last))
            label = int(scores[index, 1:].argmax())
            found.append(Phrase.at(words, first, last, label, "nominal"))
    return found


def in_reading_order(anaphors: Iterable[Phrase]) -> list[Phrase]:
    """By last word, so that "her" comes before "her crew"."""
    return sorted(anaphors, key=lambda phrase: (phrase.last, -phrase.first))


def _free_words(among: range, taken: Iterable[Phrase]) -> Bools:
    free = np.ones(len(among), dtype=bool)
    for phrase in taken:
        first = phrase.last if phrase.kind == "nominal" else phrase.first
        free[max(first - among.start, 0) : max(phrase.last + 1 - among.start, 0)] = False
    return free
