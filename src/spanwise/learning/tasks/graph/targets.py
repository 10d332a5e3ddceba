"""What the heads should give for one window."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from spanwise.arrays import Arrays, Bools, Floats, Ints
from spanwise.decoding.layout import entity_groups
from spanwise.decoding.mentions import candidate_spans
from spanwise.decoding.phrases import Phrase
from spanwise.learning.layers.losses import IGNORED
from spanwise.learning.tasks.graph.examples import GraphExample
from spanwise.runtime.extraction.graph_settings import GraphSettings


@dataclass(frozen=True, slots=True)
class RelationGroup:
    """A run of the window's names, with the gold of their entities in order of first name."""

    names: slice
    relations: Floats  # (head, tail, relation): the probability of each
    evidence: Bools  # (head, tail, sentence)
    known: Bools  # (head, tail, relation): whether the labels say anything of it


def loss_counts(example: GraphExample, groups: Iterable[RelationGroup]) -> Counter[str]:
    """The window's part of each loss's divisor."""
    kinds, n_names = example.coverage.kinds, len(example.names)
    counts = Counter(link=n_names, reference=len(example.anaphors))
    counts["compatibility"] = n_names * (n_names - 1) // 2
    counts["mention"] = max(n_names, 1) * ("name" in kinds)
    counts["description"] = max(len(nominals(example)) * bool(kinds), "nominal" in kinds)
    for group in groups:
        cited_pairs = int(group.evidence.any(axis=-1).sum())
        counts.update(relation=len(group.relations), evidence=cited_pairs)
    return counts


def true_labels(example: GraphExample, *, between_mentions: bool) -> int:
    """A fact is one label, or one for each pair of its entities' mentions."""
    sizes = Counter(example.entities if between_mentions else set(example.entities))
    return sum(sizes[fact.head] * sizes[fact.tail] for fact in example.facts or [])


def nominals(example: GraphExample) -> list[Phrase]:
    return [phrase for phrase in example.anaphors if phrase.kind == "nominal"]


def span_classes(example: GraphExample, phrases: Iterable[Phrase], longest: int) -> Ints:
    candidates = candidate_spans(example.words.cell[example.offset : example.extent.stop], longest)
    classes = np.zeros(candidates.shape, dtype=np.int64)
    for phrase in phrases:
        if phrase.last - phrase.first < longest:
            classes[phrase.first - example.offset, phrase.last - phrase.first] = 1 + phrase.label
    return np.where(candidates, classes, IGNORED)


def reference_targets(example: GraphExample, anaphors: Sequence[Phrase], pairs: Arrays) -> Arrays:
    """The `owners` and `wanted` of `reference_loss`, for the window's names and these anaphors."""
    columns: dict[int, int] = {}
    # Where pronouns are annotated, one without a label refers to nothing that has a label.
    stray = 0 if "pronoun" in example.coverage.kinds else -1
    owner = np.array(
        [columns.setdefault(entity, 1 + len(columns)) for entity in example.entities]
        + [
            columns.setdefault(example.anaphors[anaphor], 1 + len(columns))
            if anaphor in example.anaphors
            else (stray if anaphor.kind == "pronoun" else -1)
            for anaphor in anaphors
        ]
    )
    owners = owner[:, None] == np.arange(1 + len(columns))
    reachable = np.zeros(len(owner), dtype=bool)
    reachable[pairs["anaphors"][owner[pairs["anaphors"]] == owner[pairs["candidates"]]]] = True
    wanted = owners.copy()
    wanted[:, 0] |= (owner >= 0) & ~reachable
    return {"owners": owners.astype(np.float32), "wanted": wanted[len(example.names) :]}


def fact_table(example: GraphExample, order: Sequence[int], n_relations: int) -> Floats:
    """(head, tail, relation), for the entities in that order."""
    row = {entity: index for index, entity in enumerate(order)}
    table = np.zeros((len(row), len(row), n_relations), dtype=np.float32)
    for fact in example.facts or []:
        if fact.head in row and fact.tail in row:
            cell = row[fact.head], row[fact.tail], fact.relation
            table[cell] = max(table[cell], fact.probability)
    return table


def known_table(example: GraphExample, order: Sequence[int], facts: Floats) -> Bools:
    """Which cells of the `fact_table` are true or false, and not left open by a review."""
    row, gaps = {entity: index for index, entity in enumerate(order)}, example.gaps
    known = np.full(facts.shape, not gaps.absent)
    for edges, value in ((gaps.unreviewed, False), (gaps.rejected, True)):
        for head, tail, relation in edges:
            if head in row and tail in row:
                known[row[head], row[tail], relation] = value
    known[facts > 0] = True
    return known


def relation_groups(example: GraphExample, settings: GraphSettings) -> Iterator[RelationGroup]:
    if example.facts is None or not settings.relation_types:
        return
    sentences = np.arange(example.sentence[0], example.sentence[-1] + 1)
    for names in entity_groups(example.entities):
        row = {entity: index for index, entity in enumerate(dict.fromkeys(example.entities[names]))}
        evidence = np.zeros((len(row), len(row), len(sentences)), dtype=bool)
        for fact in example.facts:
            if fact.head in row and fact.tail in row:
                evidence[row[fact.head], row[fact.tail]] |= [s in fact.sentences for s in sentences]
        relations = fact_table(example, list(row), len(settings.relation_types))
        yield RelationGroup(names, relations, evidence, known_table(example, list(row), relations))
