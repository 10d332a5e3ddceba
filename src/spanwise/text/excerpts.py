"""Cut a text into the overlapping passages that retrieval ranks."""

from collections.abc import Iterator
from itertools import pairwise

from spanwise.document import Span
from spanwise.text.segmentation import Segmentation

# In words, of which a punctuation mark is one.
_USUAL, _LONGEST, _CONTEXT = 130, 260, 60


def excerpt_spans(words: Segmentation) -> Iterator[Span]:
    """Runs of whole sentences. Each repeats the sentence before it, if that is short."""
    start = own_start = end = latest = 0
    for first, stop in _pieces(words):
        if end > own_start and stop - start > _USUAL:
            yield words.characters(start, end - 1)
            is_short = end - latest <= _CONTEXT and first == end
            start, own_start = latest if is_short else first, first
        latest, end = first, stop
    if end:
        yield words.characters(start, end - 1)


def _pieces(words: Segmentation) -> Iterator[tuple[int, int]]:
    """The sentences, with an endless one in overlapping parts."""
    for first, end in pairwise(words.sentence_starts.tolist()):
        while end - first > _LONGEST:
            yield first, first + _LONGEST
            first += _LONGEST - _CONTEXT
        yield first, end
