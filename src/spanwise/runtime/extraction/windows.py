"""A text's windows through a model's `encode` stage, on several threads and in order."""

from collections.abc import Callable, Iterator

import numpy as np

from spanwise.arrays import Arrays
from spanwise.runtime.backend import Backend
from spanwise.runtime.threads import ordered_map
from spanwise.text.segmentation import Segmentation
from spanwise.text.windows import Window, Windowing, split_inputs

Progress = Callable[[int], None]  # told how many more characters have been read


def encoded_windows(
    words: Segmentation,
    windowing: Windowing,
    backend: Backend,
    threads: int,
    progress: Progress | None = None,
    *,
    segment: int | None = None,
) -> Iterator[tuple[Window, Arrays]]:
    """Each window with the stage's inputs and outputs.

    A window of more than `segment` tokens is encoded in parts, and their words' states are joined.
    """
    subwords = windowing.tokenizer.split(words)
    windows = list(windowing.plan(words, subwords))

    def encode(window: Window) -> tuple[Window, Arrays]:
        inputs = windowing.inputs(subwords, window)
        if segment:
            parts = split_inputs(inputs, windowing.frame, segment)
            states = [backend.run("encode", part)["states"] for part in parts]
            return window, {"states": np.concatenate(states)}
        return window, inputs | backend.run("encode", inputs)

    done = 0
    for window, encoded in ordered_map(encode, windows, threads=threads if len(windows) > 1 else 1):
        yield window, encoded
        if progress and window.own_end < len(words):
            reached = int(words.starts[window.own_end])
            progress(reached - done)
            done = reached
    if progress:
        progress(len(words.text) - done)
