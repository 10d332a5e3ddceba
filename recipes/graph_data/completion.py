"""The probability of each relation that DocRED's labels leave out.

Three signals support a fact: a teacher that reads the text, rules that lead to it from the
labelled facts, and other articles that have it between the same names. The claim model may be a
fourth. A logistic regression on completely labelled articles weighs them, so a weak one counts
for little.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations, product
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from spanwise import Document, Relation
from spanwise.formats.wikidata import PROPERTY_LABELS

Fact = tuple[int, str, int]

_LEAST_SCORE = 0.03  # of a fact that is written out
_UNSEEN = 0.02  # the score of a fact that the teacher does not propose
_LEAST_RULE = 0.08
_RULE_DOUBT = 4  # unseen counter-examples of every rule


class Opinion(NamedTuple):
    """An article with the teacher's relations, and the claim model's probabilities for some."""

    taught: Document
    verdicts: dict[Fact, float]


def facts_of(document: Document) -> set[Fact]:
    return {(r.head, r.property, r.tail) for r in document.relations}


def as_first_labelled(document: Document) -> Document:
    """A Re-DocRED article with DocRED's labels, which are nearly those that have evidence."""
    return replace(document, relations=[r for r in document.relations if r.evidence])


class Rules:
    """How often one or two labelled facts come with another that was not labelled."""

    def __init__(self, complete: Sequence[Document]) -> None:
        tried, held = Counter(), Counter()
        for document in complete:
            labelled = facts_of(as_first_labelled(document))
            true, given = _by_pair(facts_of(document)), _by_pair(labelled)
            for pair, body in set(_bodies(document, labelled)):
                tried[body] += 1
                held.update((body, relation) for relation in true[pair])
                for relation in given[pair]:
                    held[body, relation] -= 1
                    tried[body, relation] -= 1
        self._heads = defaultdict(dict)
        for (body, relation), times in held.items():
            share = times / (tried[body] + tried[body, relation] + _RULE_DOUBT)
            if share >= _LEAST_RULE:
                self._heads[body][relation] = share

    def apply(self, document: Document, facts: set[Fact]) -> dict[Fact, float]:
        """The reliability of the best rule that leads to each fact."""
        best = defaultdict(float)
        for (head, tail), body in _bodies(document, facts):
            for relation, share in self._heads.get(body, {}).items():
                best[head, relation, tail] = max(best[head, relation, tail], share)
        return best


class Memory:
    """What other articles say of the same two names."""

    def __init__(self, complete: Sequence[Document], partial: Sequence[Document]) -> None:
        self._said = defaultdict(lambda: defaultdict(set))  # names, relation: articles
        self._met = set()  # in completely labelled articles
        for document in [*complete, *partial]:
            names = _names(document)
            for head, relation, tail in facts_of(document):
                for pair in product(names[head], names[tail]):
                    self._said[pair][relation].add(document.id)
        for document in complete:
            self._met.update(permutations(set().union(*_names(document).values()), 2))

    def recall(self, document: Document) -> tuple[Counter[Fact], set[tuple[int, int]]]:
        """How many articles have each fact, and the pairs that complete articles have too."""
        said, met, names = Counter(), set(), _names(document)
        for head, tail in permutations(names, 2):
            for pair in product(names[head], names[tail]):
                if pair in self._met:
                    met.add((head, tail))
                for relation, articles in self._said.get(pair, {}).items():
                    fact = head, relation, tail
                    said[fact] = max(said[fact], len(articles - {document.id}))
        return +said, met


class Completer:
    def __init__(self, complete: Sequence[Document], partial: Sequence[Document]) -> None:
        self._rules, self._memory = Rules(complete), Memory(complete, partial)
        relations = [r for document in complete for r in document.relations]
        true, missed = (
            Counter(r.property for r in relations if everything or not r.evidence)
            for everything in (True, False)
        )
        self._missed = {key: logit((missed[key] + 1) / (true[key] + 2)) for key in PROPERTY_LABELS}
        self._signatures = Counter(
            _signature(document, fact)
            for document in [*complete, *partial]
            for fact in facts_of(document)
        )
        self._totals = Counter(key for _, key, _ in self._signatures.elements())

    def fit(self, given: Sequence[Document], opinions: Sequence[Opinion], gold: Sequence[Document]):
        rows, right = [], []
        for document, opinion, true in zip(given, opinions, map(facts_of, gold), strict=True):
            features = self._features(document, opinion)
            rows += features.values()
            right += [fact in true for fact in features]
        rows, right = np.array(rows), np.array(right)

        def loss(weights):
            logits = rows @ weights
            value = (np.logaddexp(0, logits) - right * logits).sum() + weights @ weights / 20
            return value, rows.T @ (expit(logits) - right) + weights / 10

        self._weights = minimize(loss, np.zeros(rows.shape[1]), jac=True).x

    def completed(self, document: Document, opinion: Opinion) -> Document:
        """The labelled relations, and the others with their scores."""
        features = self._features(document, opinion)
        scores = (expit(np.dot(row, self._weights)) for row in features.values())
        added = [
            Relation(head, tail, PROPERTY_LABELS[key], key, round(float(score), 3))
            for (head, key, tail), score in zip(features, scores, strict=True)
            if score >= _LEAST_SCORE
        ]
        return replace(document, relations=document.relations + added, unlabelled=frozenset())

    def _features(self, document: Document, opinion: Opinion) -> dict[Fact, list[float]]:
        labelled = facts_of(document)
        taught = {(r.head, r.property, r.tail): r.score for r in opinion.taught.relations}
        said, met = self._memory.recall(document)
        ruled = self._rules.apply(document, labelled)
        likely = labelled | {fact for fact in taught if taught[fact] > 0.5 or fact in said}
        likely |= {fact for fact in ruled if ruled[fact] > 0.6}
        derived = self._rules.apply(document, likely)
        related = _by_pair(labelled)
        features = {}
        for fact in sorted({*taught, *said, *ruled, *derived} - labelled):
            head, key, tail = fact
            types = self._signatures[_signature(document, fact)]
            features[fact] = [
                1.0,
                logit(np.clip(taught.get(fact, _UNSEEN), _UNSEEN, 0.999)),
                fact in taught,
                fact in opinion.verdicts,
                logit(np.clip(opinion.verdicts.get(fact, 0.5), _UNSEEN, 1 - _UNSEEN)),
                ruled.get(fact, 0.0),
                ruled.get(fact, 0.0) ** 2,
                derived.get(fact, 0.0),
                fact in said,
                np.log1p(said[fact]),
                (head, tail) in met and fact not in said,
                bool(related[head, tail]),
                bool(related[tail, head]),
                self._missed[key],
                np.log((types + 0.5) / (self._totals[key] + 1)),
            ]
        return features


def _by_pair(facts: set[Fact]) -> defaultdict[tuple[int, int], set[str]]:
    pairs = defaultdict(set)
    for head, relation, tail in facts:
        pairs[head, tail].add(relation)
    return pairs


def _bodies(document: Document, facts: set[Fact]) -> Iterator[tuple[tuple[int, int], tuple]]:
    """Each path of one or two facts, in either direction, with the types at its ends."""
    labels, steps = {e.id: e.label for e in document.entities}, defaultdict(list)
    for head, relation, tail in facts:
        steps[head].append((relation, tail))
        steps[tail].append((f"~{relation}", head))
    for start, onwards in steps.items():
        for first, middle in onwards:
            yield (start, middle), (labels[start], first, labels[middle])
            for second, end in steps[middle]:
                if end != start:
                    yield (start, end), (labels[start], first, second, labels[end])


def _names(document: Document) -> dict[int, set[str]]:
    return {e.id: {m.text.casefold() for m in e.mentions} for e in document.entities}


def _signature(document: Document, fact: Fact) -> tuple[str, str, str]:
    labels = {entity.id: entity.label for entity in document.entities}
    return labels[fact[0]], fact[1], labels[fact[2]]
