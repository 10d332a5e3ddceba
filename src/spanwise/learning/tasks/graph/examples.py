"""Labelled documents as windows of words with their gold mentions and facts."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from spanwise.arrays import Arrays, Ints
from spanwise.decoding.anaphors import LONGEST_NOMINAL
from spanwise.decoding.phrases import Phrase
from spanwise.document import Document, MentionKind, Relation
from spanwise.learning.tasks.graph.labels import relation_index
from spanwise.metrics.graph import labels_relations
from spanwise.metrics.reviews import lists_all_relations, unreviewed_relations, with_true_relations
from spanwise.runtime.extraction.graph_settings import GraphSettings
from spanwise.text.segmentation import Segmentation
from spanwise.text.windows import Windowing


@dataclass(frozen=True, slots=True)
class Fact:
    head: int
    tail: int
    relation: int
    sentences: frozenset[int]  # its evidence, if any is given
    probability: float = 1.0


@dataclass(frozen=True, slots=True)
class Gaps:
    """The edges, as (head, tail, relation), that a review leaves neither true nor false."""

    absent: bool = False  # all that the document does not list, except the `rejected`
    rejected: frozenset[tuple[int, int, int]] = frozenset()
    unreviewed: frozenset[tuple[int, int, int]] = frozenset()


@dataclass(frozen=True, slots=True)
class Coverage:
    """What a source labels at all. Its silence on the rest teaches nothing."""

    kinds: frozenset[MentionKind]
    nominal_labels: frozenset[int]
    incomplete: bool = False  # its relations

    @staticmethod
    def of(documents: Sequence[Document], labels: list[str], *, incomplete: bool) -> "Coverage":
        used = {(m.kind, e.label) for d in documents for e in d.entities for m in e.mentions}
        return Coverage(
            frozenset(["name", *(kind for kind, _ in used)]),
            frozenset(labels.index(label) for kind, label in used if kind == "nominal"),
            incomplete,
        )


@dataclass(frozen=True, slots=True)
class GraphExample:
    """One window. Words and sentences keep the document's numbers."""

    inputs: Arrays
    words: Segmentation
    extent: range
    names: list[Phrase]  # in text order
    entities: list[int]  # of each name
    anaphors: dict[Phrase, int]  # with their entities
    facts: list[Fact] | None  # None where nobody annotated relations
    coverage: Coverage
    seen_labels: list[int] | None = None  # what the later heads are told, if not the gold labels
    gaps: Gaps = Gaps()

    @property
    def offset(self) -> int:
        return self.extent.start

    @property
    def sentence(self) -> Ints:
        return self.words.sentence[self.extent.start : self.extent.stop]


def document_examples(
    document: Document,
    windowing: Windowing,
    settings: GraphSettings,
    *,
    coverage: Coverage,
    notes: Counter[str],
    soft: bool = False,
) -> Iterator[GraphExample]:
    """`notes` counts the labels that the model cannot learn as they stand.

    With `soft`, a relation that has a score is true with that probability.
    """
    words = settings.words(document.text)
    mentions = _gold_phrases(document, words, settings, notes)
    subwords = settings.subwords(windowing.tokenizer, words, [phrase for phrase, _ in mentions])
    if document.annotated is not None:
        coverage = replace(coverage, kinds=coverage.kinds.intersection(document.annotated))
    facts = _gold_facts(document, words, settings, soft) if labels_relations(document) else None
    unplaced, gaps = set(facts or []), _gaps(document, settings)
    firsts = [phrase.first for phrase, _ in mentions]
    by_head: defaultdict[int, list[Fact]] = defaultdict(list)
    for fact in facts or []:
        by_head[fact.head].append(fact)

    for window in windowing.plan(words, subwords):
        nearby = mentions[bisect_left(firsts, window.start) : bisect_left(firsts, window.end)]
        inside = [(phrase, entity) for phrase, entity in nearby if phrase.last < window.end]
        names = {phrase: entity for phrase, entity in inside if phrase.kind == "name"}
        present = set(names.values())
        sentence = words.sentence[window.start : window.end]
        # Two names may meet by chance, far from the sentences that state their relation.
        visible = [
            fact
            for head in sorted(present)
            for fact in by_head[head]
            if fact.tail in present
            and (not fact.sentences or not fact.sentences.isdisjoint(sentence.tolist()))
        ]
        unplaced.difference_update(visible)
        yield GraphExample(
            inputs=windowing.inputs(subwords, window),
            words=words,
            extent=range(window.start, window.end),
            names=list(names),
            entities=list(names.values()),
            anaphors={phrase: entity for phrase, entity in inside if phrase.kind != "name"},
            facts=None if facts is None else visible,
            coverage=coverage,
            gaps=gaps,
        )
    notes["relations left out, since no window holds both names and the evidence"] += len(unplaced)


def _gold_phrases(
    document: Document, words: Segmentation, settings: GraphSettings, notes: Counter[str]
) -> list[tuple[Phrase, int]]:
    by_words: dict[tuple[int, int], tuple[Phrase, int]] = {}
    for entity in document.entities:
        label = settings.entity_labels.index(entity.label)
        for mention in entity.mentions:
            if mention.kind != "name" and not settings.anaphors:
                notes["pronouns and nominals left out, since `model.anaphors` is false"] += 1
                continue
            covering = words.covering_words(mention.start, mention.end)
            if covering is None or covering in by_words:
                notes["mentions left out for having no word of their own"] += 1
                continue
            first, last = covering
            if words.starts[first] < mention.start or words.ends[last] > mention.end:
                notes["mentions widened because they start or end inside a word"] += 1
            if mention.kind == "nominal" and last - first >= LONGEST_NOMINAL:
                notes[f"unfindable nominals of more than {LONGEST_NOMINAL} words"] += 1
            elif last - first >= settings.longest_span:
                notes["unfindable mentions of more words than `model.longest_span`"] += 1
            elif words.cell[first] != words.cell[last]:
                notes["unfindable mentions across a sentence break"] += 1
            by_words[covering] = (Phrase.at(words, first, last, label, mention.kind), entity.id)
    return [by_words[covering] for covering in sorted(by_words)]


def _gaps(document: Document, settings: GraphSettings) -> Gaps:
    def edges(relations: list[Relation]) -> frozenset[tuple[int, int, int]]:
        indexed = ((r, relation_index(settings.relation_types, r)) for r in relations)
        return frozenset((r.head, r.tail, index) for r, index in indexed if index is not None)

    unreviewed = unreviewed_relations(document)
    return Gaps(not lists_all_relations(document), edges(document.rejected), edges(unreviewed))


def _gold_facts(
    document: Document, words: Segmentation, settings: GraphSettings, soft: bool
) -> list[Fact]:
    facts = []
    for relation in with_true_relations(document).relations:
        covered = filter(None, (words.covering_words(s.start, s.end) for s in relation.evidence))
        sentences = {
            s for first, last in covered for s in words.sentence[first : last + 1].tolist()
        }
        index = relation_index(settings.relation_types, relation)
        assert index is not None  # the settings were made from these documents
        probability = relation.score if soft and relation.score is not None else 1.0
        facts.append(Fact(relation.head, relation.tail, index, frozenset(sentences), probability))
    return facts
