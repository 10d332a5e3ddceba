"""A text as words grouped into sentences."""

import sys
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import sentencex

from spanwise.arrays import Bools, Ints
from spanwise.document import Span
from spanwise.text.layout import layout_of
from spanwise.text.lines import hard_breaks
from spanwise.text.quotations import quotation_numbers
from spanwise.text.words import join_words, plain_form, word_spans, word_spans_by_script

_WORDS_PER_CALL = 2000  # bounds the splitter's work on a text with no paragraphs


@dataclass(frozen=True, slots=True)
class Segmentation:
    """All arrays and lists have one item per word, except `sentence_starts`."""

    text: str
    starts: Ints
    ends: Ints
    forms: list[str]
    spaced: Bools  # something separates the word from the one before
    sentence: Ints
    cell: Ints  # counts the sentences and a row's cells; no mention crosses from one to the next
    quotation: Ints  # 0 outside quotation marks
    sentence_starts: Ints  # each sentence's first word, then the number of words

    def __len__(self) -> int:
        return len(self.forms)

    def characters(self, first: int, last: int) -> Span:
        """The characters of the words from `first` through `last`."""
        return Span(int(self.starts[first]), int(self.ends[last]))

    def sentence_span(self, sentence: int) -> Span:
        first, end = self.sentence_starts[sentence : sentence + 2]
        return self.characters(first, end - 1)

    def covering_words(self, start: int, end: int) -> tuple[int, int] | None:
        """The first and last word that the characters touch, if they touch any."""
        first = int(np.searchsorted(self.ends, start, side="right"))
        last = int(np.searchsorted(self.starts, end, side="left")) - 1
        return (first, last) if first <= last else None


def segment(text: str, *, layout: bool = False) -> Segmentation:
    """With `layout`, a line that is an item by itself is a sentence, and a row has cells."""
    spans = word_spans_by_script(text) if layout else word_spans(text)
    starts, ends = np.fromiter(spans, dtype=np.dtype((np.int64, 2))).T
    places = zip(starts.tolist(), ends.tolist(), strict=True)
    forms = [sys.intern(plain_form(text[start:end])) for start, end in places]
    spaced = starts > np.concatenate([[-1], ends[:-1]])

    items, cells = layout_of(text) if layout else ([], [])
    breaks = np.searchsorted(starts, np.array([*hard_breaks(text), *items], dtype=np.int64))
    paragraphs = sorted({0, len(forms), *breaks.tolist()})
    opens_sentence = np.zeros(len(forms), dtype=bool)
    for first, end in pairwise(paragraphs):
        opens_sentence[[first, *_later_sentences(forms, spaced, first, end)]] = True
    opens_cell = np.append(opens_sentence, False)
    opens_cell[np.searchsorted(starts, np.array(cells, dtype=np.int64))] = True
    sentence = np.cumsum(opens_sentence) - 1
    return Segmentation(
        text=text,
        starts=starts,
        ends=ends,
        forms=forms,
        spaced=spaced,
        sentence=sentence,
        cell=np.cumsum(opens_cell[:-1]) - 1 if cells else sentence,
        quotation=quotation_numbers(text, starts),
        sentence_starts=np.append(np.flatnonzero(opens_sentence), len(forms)),
    )


def _later_sentences(forms: list[str], spaced: Bools, first: int, end: int) -> Iterator[int]:
    """The first word of each sentence of a paragraph, after its opening one."""
    while first < end:
        stop = min(first + _WORDS_PER_CALL, end)
        line, offsets = join_words(forms[first:stop], spaced[first:stop].tolist())
        # The splitter would take all from the apostrophe of '90s to the next one as a quotation.
        line = line.replace(" '", " X")
        found = {
            first + bisect_left(offsets, sentence["start_index"])
            for sentence in sentencex.get_sentence_boundaries("en", line)
        }
        openers = sorted(found - {first, stop})
        yield from openers
        first = openers[-1] if openers and stop < end else stop
