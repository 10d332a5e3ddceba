"""End-to-end scores of entities, chains and relations, on mentions of kind `name`.

A predicted entity is right if it has exactly a gold entity's mentions, whatever its label.
A triple is right if both of its entities and its relation are.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Set
from dataclasses import replace

from spanwise.document import Document, Relation, Span
from spanwise.metrics.coreference import score_chains
from spanwise.metrics.counts import Counts
from spanwise.metrics.pronouns import gendered_pronouns, score_pronouns
from spanwise.metrics.reviews import lists_all_relations, unreviewed_relations, with_true_relations

Chain = frozenset[tuple[int, int]]
Triple = tuple[Chain, str, Chain]


def name_chains(document: Document) -> dict[int, Chain]:
    """The name mentions of each entity that has any, by entity id."""
    chains = {
        entity.id: frozenset((m.start, m.end) for m in entity.mentions if m.kind == "name")
        for entity in document.entities
    }
    return {entity: chain for entity, chain in chains.items() if chain}


def name_triples(document: Document) -> dict[Triple, Relation]:
    chains = name_chains(document)
    return {
        (chains[r.head], r.property or r.label, chains[r.tail]): r
        for r in document.relations
        if r.head in chains and r.tail in chains
    }


def true_triples(gold: Document) -> dict[Triple, Relation]:
    return name_triples(with_true_relations(gold))


def has_verdict(gold: Document) -> Callable[[Triple], bool]:
    """Tells whether the document takes a triple as true or false; a review may leave it open."""
    known = true_triples(gold).keys() | name_triples(replace(gold, relations=gold.rejected)).keys()
    left_open = name_triples(replace(gold, relations=unreviewed_relations(gold)))
    lists_all = lists_all_relations(gold)
    return lambda triple: triple in known or (lists_all and triple not in left_open)


def labels_names(document: Document) -> bool:
    narrowed_away = document.annotated is not None and "name" not in document.annotated
    return "entities" not in document.unlabelled and not narrowed_away


def labels_relations(document: Document) -> bool:
    return labels_names(document) and "relations" not in document.unlabelled


def fact_hashes(text: str, triple: Triple) -> set[int]:
    """A 64-bit hash of (head name, tail name, relation) for each pair of the entities' names."""
    head, relation, tail = triple
    facts = {f"{text[a:b]}\0{text[c:d]}\0{relation}" for a, b in head for c, d in tail}
    return {
        int.from_bytes(hashlib.blake2b(fact.encode(errors="replace"), digest_size=8).digest())
        for fact in facts
    }


def document_facts(document: Document) -> set[int]:
    return {fact for t in true_triples(document) for fact in fact_hashes(document.text, t)}


def score_graphs(
    pairs: Iterable[tuple[Document, Document]], *, seen_facts: Set[int] = frozenset()
) -> dict[str, float]:
    """Score (gold, predicted) documents. What no gold document labels gets no score.

    `seen_facts` are the `document_facts` of the training data, which Ign F1 leaves out.
    """
    totals: defaultdict[str, Counts] = defaultdict(Counts)
    chains, with_pronouns = [], []
    for gold, predicted in pairs:
        if any(gendered_pronouns(gold)):
            with_pronouns.append((gold, predicted))
        if labels_names(gold):
            chains.append((list(name_chains(gold).values()), list(name_chains(predicted).values())))
            totals["typed_mention"] += Counts.of_sets(_typed_names(gold), _typed_names(predicted))
        if labels_relations(gold):
            for name, count in _relation_counts(gold, predicted, seen_facts).items():
                totals[name] += count

    scores = {}
    if chains:
        of_chains = score_chains(chains)
        scores["mention_f1"] = of_chains["mention_f1"]
        scores["typed_mention_f1"] = totals["typed_mention"].f1
        scores |= {name: score for name, score in of_chains.items() if name.endswith("_f1")}
    if "relation" in totals:
        scores |= totals["relation"].scores("relation")
        scores["relation_ign_f1"] = totals["unseen_relation"].f1
    if totals["evidence"].gold:
        scores["evidence_f1"] = totals["evidence"].f1
    return scores | score_pronouns(with_pronouns)


def _typed_names(document: Document) -> set[tuple[int, int, str]]:
    mentions = ((m, entity.label) for entity in document.entities for m in entity.mentions)
    return {(m.start, m.end, label) for m, label in mentions if m.kind == "name"}


def _relation_counts(gold: Document, predicted: Document, facts: Set[int]) -> dict[str, Counts]:
    wanted, counts_either_way = true_triples(gold), has_verdict(gold)
    given = {t: r for t, r in name_triples(predicted).items() if counts_either_way(t)}
    right = wanted.keys() & given.keys()
    seen = sum(not facts.isdisjoint(fact_hashes(gold.text, triple)) for triple in right)
    evidence = (
        _evidence_counts(wanted[triple].evidence, given[triple].evidence)
        for triple in right
        if wanted[triple].evidence
    )
    counts = Counts.of_sets(wanted.keys(), given.keys())
    return {
        "relation": counts,
        "unseen_relation": counts.ignoring(seen),
        "evidence": sum(evidence, Counts()),
    }


def _evidence_counts(gold: list[Span], predicted: list[Span]) -> Counts:
    """Overlap is enough, since two sentence splitters do not agree to the character."""
    hits = [(g, p) for g in gold for p in predicted if g.start < p.end and p.start < g.end]
    return Counts(len({p for _, p in hits}), len(predicted), len({g for g, _ in hits}), len(gold))
