"""Every kind of record as queries against windows, and those as batches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np

from spanwise.arrays import Arrays
from spanwise.errors import DataError, UsageError
from spanwise.learning.tasks.reader.options import PmrLoss, ReaderOptions
from spanwise.learning.tasks.reader.records import ReaderRecord
from spanwise.learning.training.padding import as_tensors, padded_subwords
from spanwise.metrics.labels import labelled_spans
from spanwise.runtime.reading.passage import Passage
from spanwise.runtime.reading.settings import (
    ReaderSettings,
    class_query,
    entity_query,
    option_query,
)
from spanwise.runtime.reading.span_predictor import query_windowing
from spanwise.text.subwords import SubwordTokenizer
from spanwise.text.windows import Window, Windowing


@dataclass(frozen=True, slots=True)
class Query:
    """`spans` holds its replies in characters, or is None if only `relevant` is labelled."""

    text: str
    spans: list[tuple[int, int]] | None = None
    relevant: bool = False
    finding: bool = False
    contest: int | None = None  # the same for the options of one question, or a text's classes


@dataclass(frozen=True, slots=True)
class ReaderExample:
    inputs: Arrays
    cells: list[tuple[int, int]] | None  # the first and last subword of each reply
    relevant: bool
    companions: tuple[ReaderExample, ...] = ()  # which go into the same batch

    @property
    def windows(self) -> tuple[ReaderExample, ...]:
        return self, *self.companions


def record_queries(
    record: ReaderRecord, options: ReaderOptions, random: np.random.Generator
) -> Iterator[Query]:
    """PMR's tables 7 and 8."""
    document = record.document
    for number, question in enumerate(document.questions):
        for index, option in enumerate(question.options):
            query = option_query(question.question, option)
            yield Query(query, relevant=index == question.choice, contest=number)
        if not question.options:
            parts = (part for answer in question.answers for part in (answer, *answer.parts))
            yield Query(question.question, [(part.start, part.end) for part in parts])

    spans = labelled_spans(document)
    absent = sorted(record.entity_labels.keys() - {label for _, label in spans})
    if options.absent_labels is not None:
        absent = [absent[i] for i in random.permutation(len(absent))[: options.absent_labels]]
    for name, description in record.entity_labels.items():
        replies = sorted(span for span, label in spans if label == name)
        if replies or name in absent:
            yield Query(entity_query(name, description), replies, finding=True)

    for name, description in record.class_labels.items():
        yield Query(class_query(name, description), relevant=name == document.label, contest=-1)


def record_examples(
    record: ReaderRecord,
    queries: Iterator[Query],
    settings: ReaderSettings,
    tokenizer: SubwordTokenizer,
    notes: Counter[str],
    *,
    group_options: bool,
) -> Iterator[ReaderExample]:
    """A window without the whole reply is an example of there being none."""
    passage = Passage.of(record.document.text, tokenizer)

    def windows(query: Query) -> Iterator[ReaderExample]:
        windowing = training_windowing(record, settings, tokenizer, query.text, query.finding)
        replies = reply_words(passage, query.spans or [], settings.longest_span, notes)
        for window in windowing.plan(passage.words, passage.subwords):
            inputs = windowing.inputs(passage.subwords, window)
            cells = reply_cells(replies, window, inputs)
            extracts = query.spans is not None
            yield ReaderExample(inputs, cells if extracts else None, query.relevant or bool(cells))

    for contest, rivals in groupby(queries, lambda query: query.contest):
        found = [example for query in rivals for example in windows(query)]
        if group_options and contest is not None and found:
            yield replace(found[0], companions=tuple(found[1:]))
        else:
            yield from found


def training_windowing(
    record: ReaderRecord,
    settings: ReaderSettings,
    tokenizer: SubwordTokenizer,
    query: str,
    finding: bool = False,
) -> Windowing:
    try:
        return query_windowing(settings, tokenizer, query, finding=finding)
    except UsageError:
        raise DataError(
            f"{record.place}: the query {query[:40]!r}... takes more than half the window. "
            "Shorten it, or raise `model.window`."
        ) from None


def reply_words(
    passage: Passage, spans: Sequence[tuple[int, int]], longest: float, notes: Counter[str]
) -> list[tuple[int, int] | None]:
    replies = [passage.words.covering_words(*span) for span in spans]
    notes["spans left out for covering no word"] += replies.count(None)
    notes["unfindable spans of more words than `model.longest_span`"] += sum(
        last - first >= longest for first, last in filter(None, replies)
    )
    return replies


def reply_cells(
    replies: Sequence[tuple[int, int] | None], window: Window, inputs: Arrays
) -> list[tuple[int, int]]:
    """The first and last subword of each reply, given in words, that lies inside the window."""
    return [
        (inputs["first_pieces"][first - window.start], inputs["last_pieces"][last - window.start])
        for first, last in filter(None, replies)
        if window.start <= first and last < window.end
    ]


def collate(examples: Sequence[ReaderExample], window: int, loss: PmrLoss) -> dict[str, Any]:
    batch = padded_subwords([example.inputs for example in examples], window)
    text = np.zeros_like(batch["mask"])
    gold = np.zeros((*text.shape, text.shape[1]), dtype=bool)
    for row, example in enumerate(examples):
        if example.cells is not None:
            text[row, example.inputs["first_pieces"][0] : example.inputs["last_pieces"][-1] + 1] = (
                True
            )
            for first, last in example.cells:
                gold[row, first, last] = True
    # The paper sums over an example's cells. Its code takes one mean over the batch's.
    lengths = text.sum(axis=1)
    count = len(examples)
    if loss == "released":
        count += int((lengths * (lengths + 1) // 2).sum())
    relevant = np.array([example.relevant for example in examples])
    batch |= {"extracts_from": text, "gold": gold, "relevant": relevant}
    return {**as_tensors(batch), "counts": {"span": count, "relevance": count}}
