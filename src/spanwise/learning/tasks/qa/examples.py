"""Questions against windows, with the gold spans or the right taggings of each."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, product
from typing import Any

import numpy as np

from spanwise.arrays import Arrays, Ints
from spanwise.decoding.answer_parts import BEGINS, INSIDE
from spanwise.learning.layers.losses import IGNORED
from spanwise.learning.tasks.reader.examples import reply_cells, reply_words, training_windowing
from spanwise.learning.tasks.reader.records import ReaderRecord
from spanwise.learning.training.padding import as_tensors, padded_subwords
from spanwise.runtime.reading.passage import Passage
from spanwise.runtime.reading.settings import ReaderSettings
from spanwise.text.subwords import SubwordTokenizer

_MOST_TAGGINGS = 1000

Cell = tuple[int, int]  # the first and last subword, or word


@dataclass(frozen=True, slots=True)
class QaExample:
    """For each part of the answer that the window has, the places that may stand for it."""

    inputs: Arrays
    parts: list[list[Cell]]


def record_examples(
    record: ReaderRecord, settings: ReaderSettings, tokenizer: SubwordTokenizer, notes: Counter[str]
) -> Iterator[QaExample]:
    """Of alternative answers, the first is learned. A window without it teaches "no answer"."""
    passage = Passage.of(record.document.text, tokenizer)
    for question in record.document.questions:
        windowing = training_windowing(record, settings, tokenizer, question.question)
        spans = [(s.start, s.end) for first in question.answers[:1] for s in (first, *first.parts)]
        if settings.head == "span":
            notes["answers of which only the first span is learned (see --head)"] += len(spans) > 1
            spans = spans[:1]
        longest = math.inf if settings.head == "tags" else settings.longest_span
        replies = list(dict.fromkeys(filter(None, reply_words(passage, spans, longest, notes))))
        parts = (
            _occurrences(passage, replies) if settings.head == "tags" else [[r] for r in replies]
        )
        for window in windowing.plan(passage.words, passage.subwords):
            inputs = windowing.inputs(passage.subwords, window)
            cells = (reply_cells(places, window, inputs) for places in parts)
            yield QaExample(inputs, list(filter(None, cells)))


def collate(examples: Sequence[QaExample], window: int, n_tags: int | None) -> dict[str, Any]:
    batch: dict[str, Any] = padded_subwords([example.inputs for example in examples], window)
    if n_tags:
        batch["starts"] = [int(example.inputs["first_pieces"][0]) for example in examples]
        batch["taggings"] = [right_taggings(example, n_tags) for example in examples]
    else:
        batch["n_spans"] = np.array([len(example.parts) for example in examples])
        batch["cells"] = np.full((len(examples), max(batch["n_spans"].max(), 1), 2), IGNORED)
        for cells, example in zip(batch["cells"], examples, strict=True):
            gold = [part[0] for part in example.parts] or [(0, 0)]
            cells[: len(gold)] = gold
    return {**as_tensors(batch), "counts": {"answer": len(examples)}}


def right_taggings(example: QaExample, n_tags: int) -> Ints:
    """(tagging, subword of the text). Each marks at least one occurrence of every part."""
    start, end = example.inputs["first_pieces"][0], example.inputs["last_pieces"][-1] + 1
    choices: list[list[Sequence[Cell]]] = [[part] for part in example.parts]
    if math.prod(2 ** len(part) - 1 for part in example.parts) < _MOST_TAGGINGS:
        choices = [
            [some for size in range(len(part)) for some in combinations(part, size + 1)]
            for part in example.parts
        ]
    taggings = np.zeros((math.prod(map(len, choices)), end - start), dtype=np.int64)
    for tagging, chosen in zip(taggings, product(*choices), strict=True):
        for first, last in sorted(chain(*chosen), key=lambda cell: cell[1] - cell[0]):
            tagging[first - start : last - start + 1] = INSIDE
            tagging[first - start] = min(BEGINS, n_tags - 1)
    return np.unique(taggings, axis=0)


def _occurrences(passage: Passage, replies: list[Cell]) -> list[list[Cell]]:
    """For each distinct wording, every place where the text has it in any letter case."""
    forms = [form.casefold() for form in passage.words.forms]
    wordings = dict.fromkeys(tuple(forms[first : last + 1]) for first, last in replies)
    return [
        [
            (index, index + len(wording) - 1)
            for index, form in enumerate(forms)
            if form == wording[0] and tuple(forms[index : index + len(wording)]) == wording
        ]
        for wording in wordings
    ]
