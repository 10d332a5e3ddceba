"""A few short texts as one input, for the benchmarks whose method cuts what does not fit."""

from collections.abc import Sequence

import numpy as np

from spanwise.arrays import Arrays
from spanwise.text.segmentation import segment
from spanwise.text.subwords import SubwordTokenizer


def joined_inputs(
    tokenizer: SubwordTokenizer, texts: Sequence[str], size: int
) -> tuple[Arrays, bool]:
    """The input, and whether it is whole. The longest text loses its end first.

    "piece_sides" is 0 for the first text and its special subwords, and 1 from there on.
    "piece_segments" is the same where the encoder is told of two segments, and otherwise 0.
    """
    frame, separator = tokenizer.frame, tokenizer.separator
    parts = [tokenizer.split(segment(text), leading_space=False) for text in texts]
    lengths = np.array([len(part.ids) for part in parts])
    room = size - len(frame.prefix) - len(frame.suffix) - (len(parts) - 1) * len(separator)
    kept = np.minimum(lengths, room)
    while kept.sum() > room:
        kept[len(kept) - 1 - kept[::-1].argmax()] -= 1

    ids, cases = [frame.prefix], [0 * frame.prefix]
    for part, length, closing in zip(
        parts, kept, [*[separator] * (len(parts) - 1), frame.suffix], strict=True
    ):
        ids += [part.ids[:length], closing]
        cases += [part.cases[:length], 0 * closing]
    sides = np.concatenate([np.full(len(run), int(index > 2)) for index, run in enumerate(ids)])
    inputs = {"piece_ids": np.concatenate(ids), "piece_cases": np.concatenate(cases)}
    inputs |= {"piece_sides": sides, "piece_segments": sides * tokenizer.marks_segments}
    return inputs, bool((kept == lengths).all())
