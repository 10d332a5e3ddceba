"""A query against every window of a text, and the three things that a reader makes of that."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from spanwise.arrays import Arrays, Floats
from spanwise.decoding.matches import Match, distinct, ranked_matches, resolve_labels
from spanwise.decoding.mentions import candidate_spans
from spanwise.errors import UsageError, warn
from spanwise.runtime.backend import Backend
from spanwise.runtime.reading.passage import Passage
from spanwise.runtime.reading.settings import ReaderSettings, class_query, entity_query
from spanwise.runtime.threads import ordered_map
from spanwise.text.subwords import SubwordTokenizer
from spanwise.text.windows import Window, Windowing


def query_windowing(
    settings: ReaderSettings, tokenizer: SubwordTokenizer, query: str, *, finding: bool = False
) -> Windowing:
    frame = tokenizer.query_frame(query)
    if settings.question_pieces:
        short = tokenizer.query_frame(query, most_subwords=settings.question_pieces)
        if len(short.prefix) < len(frame.prefix):
            limit = settings.question_pieces
            warn(f"The question {query[:40]!r}... is cut to {limit} subword tokens.")
        frame = short
    if len(frame.prefix) > settings.window // 2:
        raise UsageError(
            f"The query {query[:40]!r}... has {len(frame.prefix)} subword tokens, more than half "
            f"the window of {settings.window}. Shorten it, or raise the window with --window, up "
            f"to {settings.max_window}."
        )
    size = settings.window
    if finding:
        size = min(size, max(settings.find_window, 2 * len(frame.prefix)))
    overlap = (size - len(frame.prefix)) // (4 if finding else 3)
    if settings.stride:
        overlap = max(size - len(frame.prefix) - len(frame.suffix) - settings.stride, 0)
    return Windowing(tokenizer, size, overlap, settings.longest_span, frame)


@dataclass(frozen=True, slots=True)
class SpanPredictor:
    """Each query is read on its own, so neither other queries nor their order change a score."""

    settings: ReaderSettings
    tokenizer: SubwordTokenizer
    backend: Backend
    threads: int = 1
    name: str = "in training"

    def answers(self, passage: Passage, question: str, *, top: int) -> list[Match]:
        """The best distinct spans, whether or not they beat "no answer"."""
        found: list[Match] = []
        for window, logits, relevance in self._read(passage, question):
            ranked = self._ranked(window, logits, relevance)
            found += islice(distinct(ranked, passage.wording), top)
        found.sort(key=lambda match: -match.logit)
        return list(islice(distinct(found, passage.wording), top))

    def entities(
        self,
        passage: Passage,
        labels: Mapping[str, str],
        *,
        nested: bool,
        min_score: float | None = None,
    ) -> list[Match]:
        threshold = self.settings.min_score if min_score is None else min_score
        floor = math.log(max(threshold, 1e-4) / max(1 - threshold, 1e-9))
        found: list[Match] = []
        for name, description in labels.items():
            query = entity_query(name, description, self.settings.entity_template)
            for window, logits, relevance in self._read(passage, query, finding=True):
                sentence = passage.words.sentence[window.start : window.end]
                candidates = candidate_spans(sentence, self.settings.longest_span)
                candidates[: window.own_start - window.start] = False
                candidates[window.own_end - window.start :] = False
                matches = ranked_matches(
                    logits, candidates, relevance=relevance, offset=window.start, floor=floor
                )
                found += (replace(match, label=name) for match in matches)
        broad = {name for name in labels if name.casefold() in self.settings.broad_labels}
        return resolve_labels(found, nested=nested, broad=broad)

    def relevance(self, passage: Passage, query: str) -> tuple[float, Match | None]:
        """The windows' relevance, averaged by their words, and the span that best explains it."""
        total, best = [], None
        for window, logits, relevance in self._read(passage, query):
            total.append(relevance * (window.own_end - window.own_start) / len(passage.words))
            match = next(self._ranked(window, logits, relevance), None)
            if match and (best is None or match.margin > best.margin):
                best = match
        return math.fsum(total), best

    def class_logits(
        self, passage: Passage, labels: Mapping[str, str]
    ) -> dict[str, tuple[float, Match | None]]:
        return {name: self.relevance(passage, class_query(name, labels[name])) for name in labels}

    def scored_windows(
        self, passage: Passage, query: str, *, finding: bool = False
    ) -> tuple[list[Window], Iterator[Arrays]]:
        """The windows, and in their order the inputs and outputs of each."""
        windowing = query_windowing(self.settings, self.tokenizer, query, finding=finding)
        windows = list(windowing.plan(passage.words, passage.subwords))

        def read(window: Window) -> Arrays:
            inputs = windowing.inputs(passage.subwords, window)
            return inputs | self.backend.run("read", inputs)

        return windows, ordered_map(read, windows, threads=self.threads if len(windows) > 1 else 1)

    def _ranked(self, window: Window, logits: Floats, relevance: float) -> Iterator[Match]:
        anywhere = candidate_spans(np.zeros(len(logits), dtype=np.int64), logits.shape[1])
        return ranked_matches(logits, anywhere, relevance=relevance, offset=window.start)

    def _read(
        self, passage: Passage, query: str, *, finding: bool = False
    ) -> Iterator[tuple[Window, Floats, float]]:
        windows, scored = self.scored_windows(passage, query, finding=finding)
        for window, scores in zip(windows, scored, strict=True):
            yield window, scores["span_logits"], float(scores["relevance"][0])
