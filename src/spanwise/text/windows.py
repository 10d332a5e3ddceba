"""Overlapping windows that fit an encoder, the same in training and in prediction."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spanwise.arrays import Arrays
from spanwise.text.segmentation import Segmentation
from spanwise.text.subwords import Frame, Subwords, SubwordTokenizer


@dataclass(frozen=True, slots=True)
class Window:
    """The words `start` to `end`, of which it owns those from `own_start` to `own_end`.

    Every word has exactly one owner, and a span is decided by the owner of its first word.
    The words before the owned ones are context that an earlier window has already read.
    """

    start: int
    own_start: int
    own_end: int
    end: int


@dataclass(frozen=True, slots=True)
class Windowing:
    """`size` and `overlap` count subwords, special ones included; `longest_span` counts words."""

    tokenizer: SubwordTokenizer
    size: int
    overlap: int
    longest_span: int
    query: Frame | None = None

    @property
    def frame(self) -> Frame:
        return self.query or self.tokenizer.frame

    @property
    def capacity(self) -> int:
        return self.size - len(self.frame.prefix) - len(self.frame.suffix)

    def plan(self, words: Segmentation, subwords: Subwords) -> Iterator[Window]:
        """Fill each window with whole sentences where they fit, and cut a sentence where not."""
        start = own_start = 0
        while own_start < len(words):
            end = self._furthest_end(subwords, start)
            if end <= own_start:  # the context leaves no room for the next word
                start = own_start
                end = max(self._furthest_end(subwords, start), start + 1)
            own_end = end
            if end < len(words):
                sentence_start = int(words.sentence_starts[words.sentence[end]])
                if sentence_start > (own_start + end) // 2:
                    own_end = end = sentence_start
                else:  # leave the last words to the next window, so that no span is cut in two
                    own_end = end - min(self.longest_span - 1, (end - own_start) // 2)
            yield Window(start, own_start, own_end, end)
            own_start = own_end
            if own_start < len(words):
                start = self._context_start(words, subwords, own_start)

    def inputs(self, subwords: Subwords, window: Window) -> Arrays:
        """The encoder's input for one window, with no padding."""
        frame = self.frame
        prefix, suffix = frame.prefix, frame.suffix
        first = subwords.first[window.start : window.end]
        last = subwords.last[window.start : window.end]
        # Only a single word that fills a whole window can be too long; it keeps its first subwords.
        length = min(int(last[-1] + 1 - first[0]), self.capacity)
        inside = slice(first[0], first[0] + length)
        ids = np.concatenate([prefix, subwords.ids[inside], suffix])
        segments = np.arange(len(ids)) >= (frame.first_segment or len(ids))
        return ({"piece_segments": segments.astype(np.int64)} if self.query else {}) | {
            "piece_ids": ids,
            "piece_cases": np.concatenate([frame.prefix_cases, subwords.cases[inside], 0 * suffix]),
            "first_pieces": first - first[0] + len(prefix),
            "last_pieces": np.minimum(last - first[0], length - 1) + len(prefix),
        }

    def _furthest_end(self, subwords: Subwords, start: int) -> int:
        return int(np.searchsorted(subwords.last, subwords.first[start] + self.capacity))

    def _context_start(self, words: Segmentation, subwords: Subwords, own_start: int) -> int:
        earliest = int(np.searchsorted(subwords.first, subwords.first[own_start] - self.overlap))
        earliest = min(earliest, own_start)
        sentence = int(words.sentence_starts[np.searchsorted(words.sentence_starts, earliest)])
        return sentence if sentence < own_start else earliest


def split_inputs(inputs: Arrays, frame: Frame, size: int) -> list[Arrays]:
    """A window that is longer than its encoder reads, as even segments that each fit `size`."""
    if len(inputs["piece_ids"]) <= size:
        return [inputs]
    first, last = inputs["first_pieces"], inputs["last_pieces"]
    capacity = size - len(frame.prefix) - len(frame.suffix)
    segments, start = [], 0
    while start < len(first):
        left = last[-1] + 1 - first[start]
        share = -(-left // -(-left // capacity))
        end = max(int(np.searchsorted(last, first[start] + share)), start + 1)
        inside = slice(first[start], min(last[end - 1] + 1, first[start] + capacity))
        shift = len(frame.prefix) - first[start]
        segments.append(
            {
                "piece_ids": np.r_[frame.prefix, inputs["piece_ids"][inside], frame.suffix],
                "piece_cases": np.r_[
                    0 * frame.prefix, inputs["piece_cases"][inside], 0 * frame.suffix
                ],
                "first_pieces": first[start:end] + shift,
                "last_pieces": np.minimum(last[start:end], inside.stop - 1) + shift,
            }
        )
        start = end
    return segments
