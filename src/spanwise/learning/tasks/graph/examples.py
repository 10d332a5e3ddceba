"""Labelled documents as windows of words with their gold mentions and facts."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from spanwise.arrays import Arrays, Ints
from spanwise.decoding.names import Name
from spanwise.document import Document
from spanwise.learning.tasks.graph.labels import relation_index
from spanwise.metrics.graph import labels_relations
from spanwise.runtime.graph_settings import GraphSettings
from spanwise.text.segmentation import Segmentation, segment
from spanwise.text.windows import Windowing


@dataclass(frozen=True, slots=True)
class Fact:
    head: int
    tail: int
    relation: int
    sentences: frozenset[int]  # its evidence, if any is given


@dataclass(frozen=True, slots=True)
class GraphExample:
    """One window. Words and sentences keep the document's numbers; `offset` is its first word."""

    inputs: Arrays
    offset: int
    sentence: Ints  # (word,)
    names: list[Name]  # in text order
    entities: list[int]  # of each name
    facts: list[Fact] | None  # None where nobody annotated relations
    incomplete: bool
    seen_labels: list[int] | None = None  # what the later heads are told, if not the gold labels


def document_examples(
    document: Document,
    windowing: Windowing,
    settings: GraphSettings,
    *,
    incomplete: bool,
    notes: Counter[str],
) -> Iterator[GraphExample]:
    """`notes` counts the labels that the model cannot learn as they stand."""
    words = segment(document.text)
    pieces = windowing.tokenizer.split(words)
    mentions = _gold_names(document, words, settings, notes)
    facts = _gold_facts(document, words, settings) if labels_relations(document) else None
    unplaced = set(facts or [])
    firsts = [name.first for name, _ in mentions]
    by_head: defaultdict[int, list[Fact]] = defaultdict(list)
    for fact in facts or []:
        by_head[fact.head].append(fact)

    for window in windowing.plan(words, pieces):
        nearby = mentions[bisect_left(firsts, window.start) : bisect_left(firsts, window.end)]
        inside = [(name, entity) for name, entity in nearby if name.last < window.end]
        present = {entity for _, entity in inside}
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
            inputs=windowing.inputs(pieces, window),
            offset=window.start,
            sentence=sentence,
            names=[name for name, _ in inside],
            entities=[entity for _, entity in inside],
            facts=None if facts is None else visible,
            incomplete=incomplete,
        )
    notes["relations left out, since no window holds both names and the evidence"] += len(unplaced)


def _gold_names(
    document: Document, words: Segmentation, settings: GraphSettings, notes: Counter[str]
) -> list[tuple[Name, int]]:
    by_words: dict[tuple[int, int], tuple[Name, int]] = {}
    for entity in document.entities:
        label = settings.entity_labels.index(entity.label)
        for mention in entity.mentions:
            if mention.kind != "name":
                notes["pronouns and descriptions left out, since the model finds names"] += 1
                continue
            covering = words.covering_words(mention.start, mention.end)
            if covering is None or covering in by_words:
                notes["mentions left out for having no word of their own"] += 1
                continue
            first, last = covering
            if words.starts[first] < mention.start or words.ends[last] > mention.end:
                notes["mentions widened because they start or end inside a word"] += 1
            if last - first >= settings.longest_span:
                notes["unfindable mentions of more words than `model.longest_span`"] += 1
            elif words.sentence[first] != words.sentence[last]:
                notes["unfindable mentions across a sentence break"] += 1
            by_words[covering] = (Name.at(words, first, last, label), entity.id)
    return [by_words[covering] for covering in sorted(by_words)]


def _gold_facts(document: Document, words: Segmentation, settings: GraphSettings) -> list[Fact]:
    facts = []
    for relation in document.relations:
        covered = filter(None, (words.covering_words(s.start, s.end) for s in relation.evidence))
        sentences = {
            s for first, last in covered for s in words.sentence[first : last + 1].tolist()
        }
        index = relation_index(settings.relation_types, relation)
        assert index is not None  # the settings were made from these documents
        facts.append(Fact(relation.head, relation.tail, index, frozenset(sentences)))
    return facts
