"""Prepared pairs of a definition and a context as a reader's windows, for wae."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from spanwise.document import Document
from spanwise.learning.pretraining.cloze import choose_window
from spanwise.learning.pretraining.options import PretrainingOptions
from spanwise.learning.tasks.reader.examples import ReaderExample, collate, reply_cells
from spanwise.runtime.reading.passage import Passage
from spanwise.text.segmentation import segment
from spanwise.text.subwords import Frame, SubwordTokenizer
from spanwise.text.windows import Windowing

_LONGEST_ANCHOR = 10  # in words: a window's end leaves this much to the next one


@dataclass(frozen=True, slots=True)
class PairMaker:
    tokenizer: SubwordTokenizer
    options: PretrainingOptions
    window: int

    def make(self, pair: Document, random: np.random.Generator) -> ReaderExample:
        """Of a context that needs several windows, one that holds an answer if any does."""
        [question], passage = pair.questions, Passage.of(pair.text, self.tokenizer)
        frame = self._query_frame(question.question)
        windowing = Windowing(self.tokenizer, self.window, 0, _LONGEST_ANCHOR, frame)
        replies = [passage.words.covering_words(a.start, a.end) for a in question.answers]
        windows = list(windowing.plan(passage.words, passage.subwords))
        answering = [
            w for w in windows if any(w.start <= a and b < w.end for a, b in filter(None, replies))
        ]
        window = choose_window(answering or windows, random)
        inputs = windowing.inputs(passage.subwords, window)
        cells = reply_cells(replies, window, inputs)
        return ReaderExample(inputs, cells, bool(cells))

    def collate(self, examples: Sequence[ReaderExample]) -> dict[str, Any]:
        return collate(examples, self.window, self.options.anchor_loss)

    def _query_frame(self, query: str) -> Frame:
        """As in PMR, a long definition keeps only its first words."""
        most = min(self.options.query_pieces, self.window // 2)
        frame = self.tokenizer.query_frame(query)
        while len(frame.prefix) > most:
            words = segment(query)
            kept = min(len(words) * most // len(frame.prefix), len(words) - 1)
            query = query[: words.starts[kept]]
            frame = self.tokenizer.query_frame(query)
        return frame
