"""A labelled document as runs of consecutive windows, with the chain of each gold mention."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spanwise.arrays import Arrays, Ints
from spanwise.decoding.pruning import window_spans
from spanwise.document import Document
from spanwise.runtime.extraction.coref_settings import CorefSettings
from spanwise.text.segmentation import segment
from spanwise.text.speakers import speaker_numbers
from spanwise.text.subwords import SubwordTokenizer
from spanwise.text.windows import Window

NO_CHAIN = -1


@dataclass(frozen=True, slots=True)
class LabelledWindow:
    window: Window
    inputs: Arrays
    spans: Ints  # (candidate, 2)
    chains: Ints  # (candidate,)
    speakers: Ints  # (word of the window,)


@dataclass(frozen=True, slots=True)
class CorefExample:
    windows: list[LabelledWindow]
    genre: int


def labelled_windows(
    document: Document, settings: CorefSettings, tokenizer: SubwordTokenizer, notes: Counter[str]
) -> Iterator[LabelledWindow]:
    words, windowing = segment(document.text), settings.windowing(tokenizer)
    subwords, speakers = tokenizer.split(words), speaker_numbers(document, words.starts)
    gold = {
        words.covering_words(mention.start, mention.end): chain
        for chain, entity in enumerate(document.entities)
        for mention in entity.mentions
        if settings.singletons or len(entity.mentions) > 1
    }
    for window in windowing.plan(words, subwords):
        spans = window_spans(words, window, settings.longest_span)
        chains = np.array([gold.pop((first, last), NO_CHAIN) for first, last in spans.tolist()])
        inputs = windowing.inputs(subwords, window)
        said = speakers[window.start : window.end]
        yield LabelledWindow(window, inputs, spans.astype(np.int32), chains.astype(np.int32), said)
    notes[
        f"mentions of more than {settings.longest_span} words or across a sentence break, which "
        "the model cannot find"
    ] += len(gold)


def runs(windows: list[LabelledWindow], size: int) -> list[list[LabelledWindow]]:
    """The fewest runs of `size` windows that cover the document, spread evenly."""
    starts = np.linspace(0, max(len(windows) - size, 0), -(-len(windows) // size)).round()
    return [windows[start : start + size] for start in starts.astype(int)]
