"""Make a window's dates, amounts of money and numbers whole, by their spelling."""

from collections.abc import Sequence

import numpy as np

from spanwise.decoding.mentions import ScoredSpan
from spanwise.text.english.amounts import money_spans
from spanwise.text.english.values import figure_spans, full_date_spans
from spanwise.text.segmentation import Segmentation

_NUMBER, _DATE = "NUM", "TIME"


def with_whole_values(
    spans: Sequence[ScoredSpan], words: Segmentation, among: range, labels: Sequence[str]
) -> list[ScoredSpan]:
    """An amount or a full date is a mention, unless it is a part of a name or of a longer value.

    A plain number may be a page or a score, so it is only widened where the model found a piece.
    """
    if not among or _NUMBER not in labels or _DATE not in labels:
        return list(spans)
    number, date = labels.index(_NUMBER), labels.index(_DATE)
    extent = words.characters(among.start, among.stop - 1)
    text = words.text[extent.start : extent.end]
    values = [
        *((span, number, True) for span in money_spans(text)),
        *((span, date, True) for span in full_date_spans(text)),
        *((span, number, False) for span in figure_spans(text)),
    ]
    owners = {word: span for span in spans for word in range(span.first, span.last + 1)}
    for value, label, is_certain in values:
        start, end = extent.start + value.start, extent.start + value.end
        first, last = words.covering_words(start, end) or (0, 0)
        exact = (words.starts[first], words.ends[last]) == (start, end)
        if not exact or words.cell[first] != words.cell[last]:
            continue
        pieces = [owners[word] for word in range(first, last + 1) if word in owners]
        beyond = [piece for piece in pieces if piece.first < first or last < piece.last]
        if any(_is_name(piece, (number, date)) for piece in (beyond if is_certain else pieces)):
            continue
        if any(piece.first <= first and last <= piece.last for piece in beyond or pieces[:1]) and (
            beyond or not is_certain or pieces[0].probabilities.argmax() == label
        ):
            continue
        if is_certain:
            probabilities = np.eye(len(labels), dtype=np.float32)[label]
        elif pieces:
            probabilities = max(pieces, key=lambda piece: piece.score).probabilities
        else:
            continue
        edges = [first, last, *(edge for piece in beyond for edge in (piece.first, piece.last))]
        whole = ScoredSpan(min(edges), max(edges), probabilities)
        owners |= dict.fromkeys(range(whole.first, whole.last + 1), whole)
    return [span for word, span in sorted(owners.items()) if word == span.first]


def _is_name(span: ScoredSpan, value_labels: tuple[int, int]) -> bool:
    return span.probabilities.argmax() not in value_labels
