"""A question against passages: the reader proposes answers, and the claim model checks them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from scipy.special import expit

from spanwise.decoding.matches import Match
from spanwise.document import Answer
from spanwise.runtime.claims.reader import ClaimReader
from spanwise.runtime.reading.predictor import ReadingPredictor
from spanwise.runtime.reading.results import as_answer, with_evidence
from spanwise.runtime.reading.sources import Source
from spanwise.runtime.threads import ordered_map
from spanwise.text.english.lists import list_items
from spanwise.text.english.questions import answer_claim, could_answer
from spanwise.text.segmentation import segment

_PROPOSED, _CHECKED = 3, 4  # of one passage, and of all, beyond the first answer
_HOPELESS_MARGIN = -4.0
_LONGEST_CLAIM = 100  # subword tokens
_CONTEXT_WORDS = 70  # on either side of an answer
# A logistic regression, fitted by `benchmarks/folder_questions.py --fit`.
_WEIGHTS = {"span": 0.5, "relevance": 0.13, "retrieval": 1.13, "claim": 0.38, "bias": -1.47}
_MIN_SCORE = 0.25


class Candidate(NamedTuple):
    source: Source
    match: Match
    rivals: list[Match]  # the other answers in its passage


def claim_logit(claims: ClaimReader, question: str, source: Source, first: int, last: int) -> float:
    """Whether the heading, the answer's sentence and the one before it state that answer."""
    words, judge = source.passage.words, claims.judge
    before, after = max(words.sentence[first] - 1, 0), words.sentence[last] + 1
    context = words.characters(
        max(words.sentence_starts[before], first - _CONTEXT_WORDS),
        min(words.sentence_starts[after] - 1, last + _CONTEXT_WORDS),
    )
    premise, span = words.text[context.start : context.end], words.characters(first, last)
    if source.heading not in premise:
        premise = f"{source.heading}\n\n{premise}"
    claim = answer_claim(question, words.text[span.start : span.end])
    if len(judge.tokenizer.line_ids(claim)) > _LONGEST_CLAIM:
        return 0.0  # too long to judge, so the reader alone decides
    return float(judge.joint_logits(segment(premise), [claim]).max())


@dataclass(frozen=True, slots=True)
class Answering:
    """With no `claims`, as for a reader of the user's own, the predictor's answers stand."""

    predictor: ReadingPredictor
    claims: ClaimReader | None
    question: str
    top: int = 1
    always_answer: bool = False
    check: bool = True
    wants_list: bool = False  # whatever the question's wording

    def answers(self, sources: Iterable[Source]) -> list[Answer]:
        settings, candidates = self.predictor.settings, self.candidates(sources)
        if self.claims and self.check:
            features = ordered_map(self.features, candidates, threads=self.predictor.threads)
            scores = [float(expit(sum(_WEIGHTS[n] * own[n] for n in own))) for own in features]
            scored = sorted(zip(scores, candidates, strict=True), key=lambda pair: -pair[0])
            scored = [pair for pair in scored if self.always_answer or pair[0] >= _MIN_SCORE]
        else:
            scored = [(settings.probability(c.match.logit), c) for c in candidates]
        return list(islice(self._distinct(scored), self.top))

    def candidates(self, sources: Iterable[Source]) -> list[Candidate]:
        """Best first. For a check, only the few that it is worth."""
        is_checked = bool(self.claims and self.check)
        floor = _HOPELESS_MARGIN if is_checked else self.predictor.settings.min_margin
        floor = -math.inf if self.always_answer else floor

        def read(source: Source) -> list[Candidate]:
            if is_checked and not self.always_answer and not source.has_names:
                return []
            wanted = self.top + (_PROPOSED - 1 if self.claims else 0)
            matches = self.predictor.answers(source.passage, self.question, top=wanted)
            kept = [match for match in matches if match.margin > floor]
            if is_checked and not self.always_answer:
                said = source.passage.wording
                kept = [m for m in kept if could_answer(self.question, " ".join(said(m)))]
            return [Candidate(source, match, matches) for match in kept]

        def rank(candidate: Candidate) -> float:
            return -(candidate.match.margin if is_checked else candidate.match.logit)

        best: list[Candidate] = []
        for found in ordered_map(read, sources, threads=self.predictor.threads):
            # Only the best are kept, since each holds on to its passage.
            best = sorted([*best, *found], key=rank)
            best = _few_of_a_wording(best, 2 if is_checked else 1)[: 2 * self.top + _CHECKED - 1]
        return best

    def features(self, candidate: Candidate) -> dict[str, float]:
        source, match, _ = candidate
        assert self.claims
        claim = claim_logit(self.claims, self.question, source, match.first, match.last)
        values = match.logit, match.relevance, source.retrieval, claim, 1.0
        return dict(zip(_WEIGHTS, values, strict=True))

    def _distinct(self, scored: Iterable[tuple[float, Candidate]]) -> Iterator[Answer]:
        said: set[tuple[str, ...]] = set()
        taken: list[Answer] = []
        for score, (source, match, rivals) in scored:
            passage = source.passage
            if self.claims:
                runs = [(rival.first, rival.last) for rival in rivals]
                run = match.first, match.last
                items = list_items(passage.words, run, self.question, runs, self.wants_list)
                head, *rest = (replace(match, first=first, last=last) for first, last in items)
                match = replace(head, parts=tuple(rest))
            answer = replace(
                as_answer(passage, match, self.predictor.settings), score=round(score, 4)
            )
            spans = [replace(span, source=answer.source) for span in (answer, *answer.parts)]
            overlaps = any(_overlap(span, other) for span in spans for other in taken)
            if not overlaps and passage.wording(match) not in said:
                said.add(passage.wording(match))
                taken += spans
                yield with_evidence(answer, passage)


def _few_of_a_wording(candidates: list[Candidate], most: int) -> list[Candidate]:
    wordings = [c.source.passage.wording(c.match) for c in candidates]
    return [c for n, c in enumerate(candidates) if wordings[:n].count(wordings[n]) < most]


def _overlap(a: Answer, b: Answer) -> bool:
    """Texts may share an id or have none, so the characters in common must agree too."""
    start, end = max(a.start, b.start), min(a.end, b.end)
    ours, theirs = (span.text[start - span.start : end - span.start] for span in (a, b))
    return a.source == b.source and start < end and ours == theirs
