"""From a corrected document to the claims that a run would ask, each with its truth."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from spanwise.document import Document, Relation
from spanwise.learning.teaching.verdicts import Edge, Verdicts
from spanwise.runtime.claims.predictor import ClaimPredictor
from spanwise.runtime.claims.settings import type_query
from spanwise.runtime.schemas.entity_types import types_of_label, with_types
from spanwise.runtime.schemas.passages import Sentences
from spanwise.runtime.schemas.relating import OPEN_SLOTS, SchemaReading, Statement
from spanwise.schema import Schema
from spanwise.text.segmentation import segment

_DOUBTED = 0.03  # a false claim with a lower score teaches little
_MOST_DOUBTED, _MOST_PLAIN = 10, 2  # false claims of one passage
_UNTAUGHT = (
    "edges left out, as their entities do not fit the slots, or are not both in or beside a "
    "sentence of the evidence"
)


class Lessons:
    """`own_types` are the types that the reader finds, with their descriptions."""

    def __init__(
        self,
        document: Document,
        verdicts: Verdicts,
        *,
        schema: Schema,
        own_types: Mapping[str, str],
        judge: ClaimPredictor,
    ) -> None:
        words = segment(document.text)
        typed, types = with_types(document, words, [], money="money" in schema.types)
        # Amounts may have been added or joined, and entities are numbered anew.
        old = {(m.start, m.end): e.id for e in document.entities for m in e.mentions}
        self._ids = {
            e.id: next((old[m.start, m.end] for m in e.mentions if (m.start, m.end) in old), -1)
            for e in typed.entities
        }
        self._document, self._verdicts, self._own_types = document, verdicts, own_types
        self._sentences = Sentences(typed, words, judge.tokenizer)
        self._reading = SchemaReading(judge, schema.relations, self._sentences, types, 0.0)
        self._claims: defaultdict[str, dict[str, bool]] = defaultdict(dict)
        self._random = random.Random(document.text)

    def records(self, notes: Counter[str]) -> list[dict[str, Any]]:
        """In the format of `spanwise train claims`."""
        by_edge: defaultdict[Edge, list[Statement]] = defaultdict(list)
        for number in range(len(self._sentences)):
            statements = self._reading.statements(number, probing=False)
            self._add_false([s for s in statements if self._verdicts.is_false(self._edge(s))])
            for statement in statements:
                by_edge[self._edge(statement)].append(statement)
        taught = set()
        for edge, relation in self._verdicts.stated.items():
            if cited := self._cited(relation, by_edge[edge]):
                self._add_true(relation, cited)
                taught.add(id(relation))
        known = {relation.name for relation in self._reading.relations}
        untaught = {id(r) for r in self._verdicts.stated.values() if r.label in known} - taught
        notes[_UNTAUGHT] += len(untaught)
        types = dict(self._typed_sentences())
        return [
            {"text": text, "claims": [*self._claims[text].items()], "types": types.get(text, {})}
            for text in dict.fromkeys([*self._claims, *types])
        ]

    def _edge(self, statement: Statement) -> Edge:
        head, tail = statement.pair
        return self._ids[head], self._ids[tail], statement.relation.name

    def _add(self, statement: Statement, holds: bool) -> None:
        passage = self._sentences.passage(statement.sentences)
        claims = self._claims[passage.text]
        claim = statement.claim(passage)
        claims[claim] = holds or claims.get(claim, False)
        if holds:
            claims[statement.wording.filled(*OPEN_SLOTS)] = True

    def _add_false(self, statements: Sequence[Statement]) -> None:
        ranked = sorted(statements, key=lambda statement: -statement.score)
        rejected = [s for s in ranked if self._edge(s) in self._verdicts.rejected]
        doubted = [s for s in ranked if s.score >= _DOUBTED][:_MOST_DOUBTED]
        plain = [s for s in ranked if len(s.sentences) == 1]
        plain = self._random.sample(plain, min(_MOST_PLAIN, len(plain)))
        for statement in (*rejected, *doubted, *plain):
            self._add(statement, False)

    def _cited(self, relation: Relation, statements: Sequence[Statement]) -> list[Statement]:
        """Those whose passage has some of the edge's evidence; all, if it has none."""
        cited = {n for s in relation.evidence for n in self._sentences.touching(s.start, s.end)}
        return [s for s in statements if not cited or not cited.isdisjoint(s.sentences)]

    def _add_true(self, relation: Relation, statements: Sequence[Statement]) -> None:
        """One passage and wording is enough for an edge, so only the likeliest is taught."""
        best = max(statements, key=lambda statement: statement.score)
        self._add(best, True)
        for kind in best.relation.details:
            if (given := relation.details.get(kind.name)) is None:
                continue  # labels may lack a detail that the text states
            tried = sorted(self._reading.details(best, kind), key=lambda d: -d.score)
            right = [d for d in tried if self._ids[d.entity] == given.entity]
            for detail in right[:1] + [d for d in tried if right and d not in right]:
                self._claims[detail.passage.text][detail.claim] = detail in right

    def _typed_sentences(self) -> Iterator[tuple[str, dict[str, list[tuple[int, int]]]]]:
        """Spans are taught only from a text that was read in full, and of types that it marks."""
        spans: defaultdict[int, defaultdict[str, list[tuple[int, int]]]]
        spans = defaultdict(lambda: defaultdict(list))
        queries = set()
        for entity in self._document.entities if self._verdicts.complete else ():
            for name in types_of_label(entity.label) & self._own_types.keys():
                queries.add(query := type_query(name, self._own_types[name]))
                for m in (mention for mention in entity.mentions if mention.kind == "name"):
                    for number in self._sentences.touching(m.start, m.end):
                        whole = self._sentences.spans[number]
                        if whole.start <= m.start and m.end <= whole.end:
                            place = m.start - whole.start, m.end - whole.start
                            spans[number][query].append(place)
        for number, marked in sorted(spans.items()):
            whole = self._sentences.spans[number]
            text = self._document.text[whole.start : whole.end]
            yield text, {query: marked[query] for query in sorted(queries)}
