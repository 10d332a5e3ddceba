"""Check a graph model's edges against their evidence, and drop what the text does not state."""

import re
import tomllib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path

from spanwise.document import Document, Relation
from spanwise.runtime.claims.predictor import ClaimPredictor
from spanwise.runtime.extraction.predictor import Report
from spanwise.runtime.schemas.passages import Sentences
from spanwise.runtime.schemas.relating import with_edges
from spanwise.runtime.threads import ordered_map
from spanwise.text.segmentation import segment

_DIGITS = 4
_MOST_PASSAGES = 2  # that one edge is checked against


@cache
def property_wordings() -> dict[str, list[str]]:
    """For each Wikidata property of the bundled graph model, claims with {head} and {tail}."""
    return tomllib.loads(Path(__file__).with_name("wikidata.toml").read_text("utf-8"))


def property_claims(wikidata_id: str, head: str, tail: str) -> list[str]:
    return [
        re.sub(r"\{(head|tail)\}", lambda slot: head if slot[1] == "head" else tail, wording)
        for wording in property_wordings()[wikidata_id]
    ]


@dataclass(frozen=True, slots=True)
class EdgeCheck:
    """An edge whose relation has no wording stays as it is, if it reaches `unchecked_min_score`."""

    judge: ClaimPredictor
    min_score: float
    unchecked_min_score: float
    threads: int = 1

    def __call__(self, document: Document, report: Report) -> Document:
        edges = [r for r in document.relations if r.property in property_wordings()]
        others = [
            r
            for r in document.relations
            if r.property not in property_wordings() and (r.score or 0) >= self.unchecked_min_score
        ]
        sentences = Sentences(document, segment(document.text), self.judge.tokenizer)
        asked: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
        for index, edge in enumerate(edges):
            for numbers in passages_of(edge, sentences):
                asked[numbers].append(index)

        def judged(numbers: tuple[int, ...]) -> list[float]:
            passage = sentences.passage(numbers)
            claims = [
                property_claims(str(e.property), passage.names[e.head], passage.names[e.tail])
                for e in (edges[index] for index in asked[numbers])
            ]
            prior = self.judge.settings.apart_bias * (len(numbers) > 1)
            scores = self.judge.judge_facts(passage.text, claims, prior=prior)
            return [round(score, _DIGITS) for score in scores]

        best: dict[int, tuple[float, tuple[int, ...]]] = {}
        verdicts = zip(asked, ordered_map(judged, asked, threads=self.threads), strict=True)
        for done, (numbers, scores) in enumerate(verdicts):
            report(done / len(asked))
            for index, score in zip(asked[numbers], scores, strict=True):
                best[index] = max(best.get(index, (-1, ())), (score, numbers))
        stated = [
            _with_verdict(edges[index], score, numbers, sentences)
            for index, (score, numbers) in best.items()
            if score >= self.min_score
        ]
        return with_edges(replace(document, relations=others), stated)


def passages_of(edge: Relation, sentences: Sentences) -> list[tuple[int, ...]]:
    """Cited sentences with both entities; failing that, the nearest two that have one each."""
    cited = sorted({n for span in edge.evidence for n in sentences.touching(span.start, span.end)})
    heads, tails = (_near(sentences.of_entity[entity], cited) for entity in (edge.head, edge.tail))
    pairs = sorted(
        product(heads, tails),
        key=lambda pair: (
            min(abs(pair[0] - pair[1]), 1),
            sum(number not in cited for number in pair),
            abs(pair[0] - pair[1]),
            pair,
        ),
    )
    passages = dict.fromkeys(tuple(sorted({*pair})) for pair in pairs)
    return [
        numbers
        for rank, numbers in enumerate(passages)
        if not rank or (rank < _MOST_PASSAGES and all(number in cited for number in numbers))
    ]


def _near(numbers: Sequence[int], cited: Sequence[int]) -> set[int]:
    """Of an entity's sentences, those at or beside each cited one."""
    places = [bisect_left(numbers, number) for number in cited or [0]]
    return {number for place in places for number in numbers[max(place - 1, 0) : place + 2]}


def _with_verdict(
    edge: Relation, score: float, numbers: tuple[int, ...], sentences: Sentences
) -> Relation:
    """The sentences that state the edge join its evidence, unless they are part of it."""
    added = [
        span
        for span in (sentences.spans[number] for number in numbers)
        if not any(span.start < cited.end and cited.start < span.end for cited in edge.evidence)
    ]
    return replace(edge, score=score, evidence=sorted(edge.evidence + added, key=lambda s: s.start))
