"""How the heads of the task `qa` answer: with one span, a counted few, or all that are tagged."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from spanwise.arrays import Arrays, Bools
from spanwise.decoding.answer_parts import OUTSIDE, best_tagging, best_windows, tagged_runs, unlike
from spanwise.decoding.matches import Match, distinct, ranked_matches
from spanwise.decoding.mentions import candidate_spans
from spanwise.runtime.reading.passage import Passage
from spanwise.runtime.reading.span_predictor import SpanPredictor
from spanwise.text.windows import Window

_KEPT_SPANS = 100  # of each window, beyond those that are asked for


class QaPredictor(SpanPredictor):
    """A match's `logit` is a log-probability, and its `margin` is against "no answer"."""

    def answers(self, passage: Passage, question: str, *, top: int) -> list[Match]:
        if not len(passage.words):
            return []
        if self.settings.head == "tags":
            return self._tagged(passage, question)
        ranked, count = self._spans(passage, question, kept=top + _KEPT_SPANS)
        parts = unlike(ranked, passage.wording, count)
        others = islice(distinct([*parts, *ranked], passage.wording), len(parts), None)
        return [_joined(parts), *islice(others, top - 1)]

    def _spans(self, passage: Passage, question: str, *, kept: int) -> tuple[list[Match], int]:
        """As in BERT, raw logits rank all windows' spans, and the least "no answer" counts."""
        found: list[Match] = []
        no_answer, count = np.inf, 1
        for window, decides, scores in self._decided(passage, question):
            logits = scores["span_logits"]
            candidates = candidate_spans(np.zeros(len(logits), dtype=np.int64), logits.shape[1])
            matches = ranked_matches(
                logits, candidates & decides[:, None], relevance=0, offset=window.start
            )
            found += islice(matches, kept)
            no_answer = min(no_answer, float(scores["no_answer"][0]))
            if "count_logits" in scores:
                count = max(count, 1 + int(scores["count_logits"][1:].argmax()))
        found.sort(key=lambda match: -match.logit)
        total = float(np.logaddexp.reduce([no_answer, *(m.logit for m in found[:_KEPT_SPANS])]))
        return [
            replace(m, logit=m.logit - total, relevance=total - no_answer) for m in found
        ], count

    def _tagged(self, passage: Passage, question: str) -> list[Match]:
        subwords, parts = passage.subwords, []
        word_of = np.searchsorted(subwords.first, np.arange(len(subwords.ids)), side="right") - 1
        for window, decides, scores in self._decided(passage, question):
            start = scores["first_pieces"][0]
            inside = np.arange(start, scores["last_pieces"][-1] + 1)
            places = inside - start + subwords.first[window.start]
            own = decides[np.minimum(word_of[places], window.end - 1) - window.start]
            parts.append((places[own], scores["tag_scores"][inside[own]]))
        places, tag_scores = (np.concatenate(side) for side in zip(*parts, strict=True))
        order = np.argsort(places, kind="stable")
        places, tag_scores = places[order], tag_scores[order]
        tagging = best_tagging(tag_scores)
        chosen = tag_scores[np.arange(len(tagging)), tagging]
        logit = float(chosen[tagging != OUTSIDE].mean())
        margin = float((chosen - tag_scores[:, OUTSIDE]).sum())
        runs = [
            Match(
                int(np.searchsorted(subwords.last, places[a])),
                int(word_of[places[b]]),
                logit,
                margin - logit,
            )
            for a, b in tagged_runs(tagging)
        ]
        runs = [replace(run, first=min(run.first, run.last)) for run in runs]
        return [_joined(unlike(sorted(runs, key=lambda m: m.first - m.last), passage.wording))]

    def _decided(self, passage: Passage, question: str) -> Iterator[tuple[Window, Bools, Arrays]]:
        """Each window, which of its words it has the best context for, and its scores."""
        windows, scored = self.scored_windows(passage, question)
        best = best_windows(windows)
        for index, (window, scores) in enumerate(zip(windows, scored, strict=True)):
            yield window, best[window.start : window.end] == index, scores


def _joined(parts: list[Match]) -> Match:
    """In text order, with the scores of the first that was given."""
    first, *rest = sorted(parts, key=lambda match: match.first)
    return replace(parts[0], first=first.first, last=first.last, parts=tuple(rest))
