"""Prepared passages as masked windows, and those as batches for mlm, sbo and mrp."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from spanwise.arrays import Arrays, Floats, Ints
from spanwise.corpus.prepare.passages import PreparedPassage
from spanwise.learning.pretraining.masking import (
    Mask,
    Run,
    disguise,
    draw_mask,
    hidden_runs,
    whole_words,
)
from spanwise.learning.pretraining.options import PretrainingOptions
from spanwise.learning.training.padding import as_tensors, padded_subwords
from spanwise.runtime.reading.passage import Passage
from spanwise.text.subwords import SubwordTokenizer
from spanwise.text.windows import Window, Windowing

_SHORTEST_WINDOW = 64  # CorefBERT's, of those that it shortens at random


@dataclass(frozen=True, slots=True)
class Cloze:
    """`original` and `shown` are the window's own subwords, which the mask's positions count."""

    original: Ints
    shown: Ints
    mask: Mask
    groups: list[list[Run]]


@dataclass(frozen=True, slots=True)
class ClozeMaker:
    """`subword_counts` is how often each subword occurs in the corpus."""

    tokenizer: SubwordTokenizer
    options: PretrainingOptions
    window: int
    subword_counts: Floats

    def make(self, record: PreparedPassage, random: np.random.Generator, *, dev: bool) -> Cloze:
        """For dev, every hidden subword is masked, so that none can be read off."""
        options, passage = self.options, Passage.of(record.text, self.tokenizer)
        size = self.window
        if not dev and random.random() < options.short_windows:
            size = int(random.integers(min(_SHORTEST_WINDOW, size), size + 1))
        windowing = Windowing(self.tokenizer, size, overlap=0, longest_span=1)
        window = choose_window(list(windowing.plan(passage.words, passage.subwords)), random)
        inputs, offset = windowing.inputs(passage.subwords, window), len(windowing.frame.prefix)
        first, last = inputs["first_pieces"] - offset, inputs["last_pieces"] - offset
        ids = inputs["piece_ids"][offset : offset + last[-1] + 1]
        bounds = whole_words(first, last)

        groups = []
        for group in record.groups if "mrp" in options.objectives else []:
            spans = filter(None, (passage.words.covering_words(*span) for span in group))
            runs = {
                _widened(bounds, first[a - window.start], last[b - window.start])
                for a, b in spans
                if window.start <= a and b < window.end
            }
            groups += [sorted(runs)] if runs else []
        mask = draw_mask(bounds, [group for group in groups if len(group) > 1], options, random)
        return Cloze(ids, self._shown(ids, mask, random, dev=dev), mask, groups)

    def collate(self, examples: Sequence[Cloze]) -> dict[str, Any]:
        """Positions in it count the subwords of the flattened batch."""
        frame = self.tokenizer.frame
        windows = [{"piece_ids": np.r_[frame.prefix, e.shown, frame.suffix]} for e in examples]
        batch = padded_subwords(windows, self.window)
        offsets = np.arange(len(examples)) * batch["mask"].shape[1] + len(frame.prefix)
        rows = list(zip(offsets.tolist(), examples, strict=True))
        batch["hidden"] = np.concatenate([o + np.flatnonzero(e.mask.hidden) for o, e in rows])
        batch["originals"] = np.concatenate([e.original[e.mask.hidden] for e in examples])
        batch |= self._boundaries(rows) | _copies(examples, len(frame.prefix))
        return dict(as_tensors(batch))

    def _shown(self, ids: Ints, mask: Mask, random: np.random.Generator, *, dev: bool) -> Ints:
        mask_id, by_run = self.tokenizer.mask_id, self.options.masking == "span"
        assert mask_id is not None
        if dev:
            return np.where(mask.hidden, mask_id, ids)
        weights = self.subword_counts.copy() if by_run else np.ones(len(self.subword_counts))
        weights[self.tokenizer.special_ids] = 0
        return disguise(
            ids,
            mask.hidden,
            by_run=by_run,
            mask_id=mask_id,
            cumulative=weights.cumsum(),
            random=random,
        )

    def _boundaries(self, rows: Sequence[tuple[int, Cloze]]) -> Arrays:
        """For each SBO target: the tokens before and after its run, its place in it, and its id."""
        targets = [
            (offset + first - 1, offset + last + 1, place, example.original[first + place])
            for offset, example in rows
            for first, last in hidden_runs(example.mask.hidden)
            if first > 0 and last < len(example.original) - 1  # a special subword is no boundary
            for place in range(min(last + 1 - first, self.options.boundary_targets))
        ]
        return {"boundaries": np.array(targets, dtype=np.int64).reshape(-1, 4)}


def choose_window(windows: Sequence[Window], random: np.random.Generator) -> Window:
    """One of a passage's windows, by their sizes, so that a short tail seldom wastes a row."""
    sizes = np.array([window.end - window.start for window in windows])
    return windows[random.choice(len(windows), p=sizes / sizes.sum())]


def _widened(bounds: Ints, first: int, last: int) -> Run:
    start, end = np.searchsorted(bounds, [first, last], side="right")
    return int(bounds[start - 1]), int(bounds[end]) - 1


def _copies(examples: Sequence[Cloze], offset: int) -> Arrays:
    """Each hidden mention's row and run, and its referents' runs, (mention, referent, 2)."""
    copies = [(row, copy) for row, example in enumerate(examples) for copy in example.mask.copies]
    most = max((len(copy.referents) for _, copy in copies), default=1)
    referents = np.zeros((len(copies), most, 2), dtype=np.int64)
    for index, (_, copy) in enumerate(copies):
        referents[index, : len(copy.referents)] = np.add(copy.referents, offset)
    sizes = np.array([len(copy.referents) for _, copy in copies], dtype=np.int64)
    return {
        "copy_rows": np.array([row for row, _ in copies], dtype=np.int64),
        "copy_mentions": np.array([c.mention for _, c in copies], np.int64).reshape(-1, 2) + offset,
        "referents": referents,
        "is_referent": np.arange(most) < sizes[:, None],
    }
