"""A schema's relations in a document: an edge wherever a passage states the claim."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from spanwise.document import Detail, Document, Relation
from spanwise.runtime.claims.predictor import ClaimPredictor
from spanwise.runtime.extraction.predictor import Report
from spanwise.runtime.schemas.passages import Passage, Sentences, fitting
from spanwise.runtime.threads import ordered_map
from spanwise.schema import DetailType, SchemaRelation, Wording

_DIGITS = 4
_MOST_EVIDENCE = 3  # passages that are cited for one edge
_EDGES_SHARE = 0.9  # of the work; the rest is their details
OPEN_SLOTS = ("X", "Y")  # the model is trained to read them as "something"


class _Edge(NamedTuple):
    head: int
    tail: int
    label: str


class Statement(NamedTuple):
    """The judgement of one claim: `wording`, filled with `pair`, against those sentences."""

    score: float
    sentences: tuple[int, ...]
    relation: SchemaRelation
    wording: Wording
    pair: tuple[int, int]

    def claim(self, passage: Passage) -> str:
        return self.wording.filled(*(passage.names[entity] for entity in self.pair))


class DetailStatement(NamedTuple):
    """The judgement of an edge's claim, completed by a detail's phrase with `entity`."""

    score: float
    entity: int
    passage: Passage
    claim: str


@dataclass(frozen=True, slots=True)
class SchemaReading:
    """One document against one schema. `types` are those of each entity, by id."""

    judge: ClaimPredictor
    relations: Sequence[SchemaRelation]
    sentences: Sentences
    types: Mapping[int, set[str]]
    min_score: float

    def edges(self, *, threads: int, report: Report) -> list[Relation]:
        stated: dict[_Edge, list[Statement]] = {}
        numbers = range(len(self.sentences))
        for number, statements in enumerate(ordered_map(self.statements, numbers, threads=threads)):
            report(_EDGES_SHARE * number / len(numbers))
            for edge, statement in _winners(statements).items():
                if round(statement.score, _DIGITS) >= self.min_score:
                    kept = sorted([*stated.get(edge, []), statement], key=lambda s: -s.score)
                    stated[edge] = kept[:_MOST_EVIDENCE]
        found = []
        for relation in ordered_map(self._relation, stated.items(), threads=threads):
            found.append(relation)
            report(_EDGES_SHARE + (1 - _EDGES_SHARE) * len(found) / len(stated))
        return found

    def statements(self, number: int, *, probing: bool = True) -> list[Statement]:
        """Of the pairs in a sentence, and of those that it makes only with the sentence before."""
        here = self.sentences.entities(number)
        before = self.sentences.entities(number - 1) if number else set()
        across = {*product(before - here, here - before), *product(here - before, before - here)}
        within = {(head, tail) for head, tail in product(here, here) if head != tail}
        return [
            *self._judged((number,), within, probing),
            *self._judged((number - 1, number), across, probing),
        ]

    def _judged(
        self, numbers: tuple[int, ...], pairs: set[tuple[int, int]], probing: bool
    ) -> Iterator[Statement]:
        entities = sorted({entity for pair in pairs for entity in pair})
        tried = [
            (relation, wording, fillers)
            for relation in self.relations
            for wording in relation.wordings
            if (fillers := pairs & {*product(*(self._fit(entities, s) for s in wording.slots))})
        ]
        if not tried:
            return
        passage = self.sentences.passage(numbers)
        if probing:  # a wording that holds of nothing here is not worth its pairs
            probes = self.judge.screen(passage.text, (w.filled(*OPEN_SLOTS) for _, w, _ in tried))
            least = self.judge.settings.probe_threshold
            tried = [entry for entry in tried if probes[entry[1].filled(*OPEN_SLOTS)] >= least]
        claims = [
            (wording.filled(*(passage.names[entity] for entity in pair)), relation, wording, pair)
            for relation, wording, fillers in tried
            for pair in sorted(fillers)
            if passage.names[pair[0]].casefold() != passage.names[pair[1]].casefold()
        ]
        prior = self.judge.settings.apart_bias * (len(numbers) > 1)
        scores = self.judge.judge(passage.text, (claim for claim, *_ in claims), prior=prior)
        for claim, relation, wording, pair in claims:
            yield Statement(scores[claim], numbers, relation, wording, pair)

    def _relation(self, item: tuple[_Edge, list[Statement]]) -> Relation:
        edge, statements = item
        cited = {self.sentences.spans[n] for statement in statements for n in statement.sentences}
        details = {}
        for kind in sorted(statements[0].relation.details, key=lambda kind: kind.name):
            found = [d for statement in statements for d in self.details(statement, kind)]
            best = max(found, key=lambda detail: detail.score, default=None)
            if best and best.score >= self.judge.settings.min_score:
                details[kind.name] = Detail(best.entity, round(best.score, _DIGITS))
                cited.update(best.passage.spans)
        return Relation(
            *edge,
            score=round(statements[0].score, _DIGITS),
            evidence=sorted(cited, key=lambda span: span.start),
            details=details,
        )

    def details(self, statement: Statement, kind: DetailType) -> Iterator[DetailStatement]:
        """A detail may stand in the edge's own sentences, or in one beside them."""
        own = statement.sentences
        seen = set(statement.pair)
        for numbers in (own, (*own, own[-1] + 1), (own[0] - 1, *own)):
            if numbers[0] < 0 or numbers[-1] >= len(self.sentences):
                continue
            fresh = {e for number in numbers for e in self.sentences.entities(number)} - seen
            seen |= fresh
            fillers = [(w, e) for w in kind.wordings for e in self._fit(sorted(fresh), w.slots[0])]
            if fillers:
                passage = self.sentences.passage(numbers)
                edge = statement.claim(passage)
                claims = {f"{edge} {w.filled(passage.names[e])}": e for w, e in fillers}
                for claim, score in self.judge.judge(passage.text, claims).items():
                    yield DetailStatement(score, claims[claim], passage, claim)

    def _fit(self, entities: Sequence[int], slot: Sequence[str]) -> list[int]:
        return fitting(entities, slot, self.types)


def _winners(statements: Sequence[Statement]) -> dict[_Edge, Statement]:
    """Each edge's best wording. An edge loses to its reverse, since few relations go both ways."""
    best: dict[_Edge, Statement] = {}
    for statement in sorted(statements, key=lambda s: (-s.score, s.wording.texts, s.pair)):
        pair = sorted(statement.pair) if statement.relation.symmetric else statement.pair
        best.setdefault(_Edge(pair[0], pair[1], statement.relation.name), statement)
    return {
        edge: statement
        for edge, statement in best.items()
        if not _beaten(statement, best.get(_Edge(edge.tail, edge.head, edge.label)))
    }


def _beaten(statement: Statement, reverse: Statement | None) -> bool:
    """Two claims that are both nearly sure may both hold, as where each side sues the other."""
    return reverse is not None and reverse.score > statement.score < 0.95


def with_edges(document: Document, added: Sequence[Relation]) -> Document:
    relations = [*document.relations, *added]
    relations.sort(key=lambda r: (-(r.score or 0), r.head, r.tail, r.label))
    return replace(document, relations=relations)
