"""DocRED's JSON: tokens, entities and triples in; the benchmark's submission rows out."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import Annotated, Any, TypeVar

import msgspec

from spanwise.document import Document, Entity, Mention, Relation, Span, best_name
from spanwise.formats.records import Record, keys_outside
from spanwise.formats.wikidata import PROPERTY_LABELS
from spanwise.metrics.graph import name_chains
from spanwise.text.prose import tokens_to_prose

T = TypeVar("T")
Fact = tuple[int, int, str]


class _Mention(msgspec.Struct):
    sent_id: int
    pos: tuple[int, int]
    type: str
    name: str | None = None
    global_pos: Any = None  # Re-DocRED adds these two
    index: Any = None
    absolute_pos: Any = None  # and DWIE these three
    link: Any = None
    wikidata_eid: Any = None


class _Triple(msgspec.Struct):
    h: int
    t: int
    r: str
    evidence: list[int] = []


class _Article(msgspec.Struct, rename={"vertices": "vertexSet"}):
    sents: list[list[str]]
    vertices: list[Annotated[list[_Mention], msgspec.Meta(min_length=1)]]
    title: str | None = None
    id: Any = None
    labels: list[_Triple] | None = None


def unknown_keys(fields: dict[str, Any]) -> Iterator[tuple[str, set[str]]]:
    return keys_outside(fields, _Article, {"vertexSet": _Mention, "labels": _Triple})


def parse_docred(record: Record, repairs: Counter[str]) -> Document:
    """The article as prose. An entity's id is its index in `vertexSet`.

    DocRED lists a few spans under two entities. The first keeps the span, and takes over the
    triples of an entity that is left with no mention; `repairs` counts both.
    """
    article = record.parse(_Article)
    text, tokens = tokens_to_prose(article.sents)
    sentences = [Span(row[0].start, row[-1].end) if row else Span(0, 0) for row in tokens]

    owners: dict[Span, int] = {}
    entities, entity_ids = [], []
    for index, vertex in enumerate(article.vertices):
        spans = sorted({_span(record, tokens, m) for m in vertex}, key=lambda s: (s.start, s.end))
        repairs["mentions whose `name` is not the tokens at `pos`, read by `pos`"] += sum(
            _misnamed(mention, article.sents) for mention in vertex
        )
        own = [span for span in spans if owners.setdefault(span, index) == index]
        repairs["mentions in two entities, kept in the first"] += len(spans) - len(own)
        entity_ids.append(index if own else owners[spans[0]])
        if own:
            mentions = [Mention(s.start, s.end, text[s.start : s.end]) for s in own]
            label = Counter(mention.type for mention in vertex).most_common(1)[0][0]
            entities.append(Entity(index, best_name(mentions), label, mentions))

    relations = []
    for triple in article.labels or []:
        head, tail = (_item(record, entity_ids, i, "entity") for i in (triple.h, triple.t))
        evidence = [_item(record, sentences, i, "sentence") for i in sorted(set(triple.evidence))]
        if head == tail:
            repairs["triples from an entity to itself, left out"] += 1
            continue
        wikidata_id = triple.r if re.fullmatch(r"P\d+", triple.r) else None
        label = PROPERTY_LABELS.get(triple.r, triple.r)
        relations.append(Relation(head, tail, label, wikidata_id, evidence=evidence))

    return Document(
        text,
        id=article.title,
        entities=entities,
        relations=relations,
        meta={"sentences": [[span.start, span.end] for span in sentences]},
        unlabelled=frozenset(["relations"] if article.labels is None else []),
        annotated=("name",),
    )


def submission_rows(gold: Document, predicted: Document) -> Iterator[dict[str, Any]]:
    """The predicted triples in terms of the entities and sentences of a `parse_docred` document.

    An entity whose mentions match no given entity's exactly gets a negative index of its own,
    so that the official scorer counts each of its triples as wrong.
    """
    given = {chain: index for index, chain in name_chains(gold).items()}
    unmatched = count(-1, -1)
    indices = {
        entity: given[chain] if chain in given else next(unmatched)
        for entity, chain in name_chains(predicted).items()
    }
    for relation in predicted.relations:
        yield {
            "title": gold.id,
            "h_idx": indices[relation.head],
            "t_idx": indices[relation.tail],
            "r": relation.property or relation.label,
            "evidence": [
                index
                for index, (start, end) in enumerate(gold.meta["sentences"])
                if any(span.start < end and start < span.end for span in relation.evidence)
            ],
        }


def official_facts(record: Record) -> tuple[str | None, dict[Fact, set[int]], list[set[str]]]:
    """The title, each triple's evidence, and each entity's names, with nothing repaired."""
    article = record.parse(_Article)
    if article.labels is None:
        raise record.error("the article has no `labels`, so it cannot be gold data.")
    for triple in article.labels:
        for index in (triple.h, triple.t):
            _item(record, article.vertices, index, "entity")
    facts = {(t.h, t.t, t.r): set(t.evidence) for t in article.labels}
    return article.title, facts, [{m.name or "" for m in vertex} for vertex in article.vertices]


def _span(record: Record, tokens: list[list[Span]], mention: _Mention) -> Span:
    row = _item(record, tokens, mention.sent_id, "sentence")
    start, end = mention.pos
    if not 0 <= start < end <= len(row):
        raise record.error(
            f"mention [{start}, {end}) is not inside sentence {mention.sent_id}, which has "
            f"{len(row)} tokens. `pos` counts the sentence's tokens, and its end is exclusive."
        )
    return Span(row[start].start, row[end - 1].end)


def _misnamed(mention: _Mention, sentences: list[list[str]]) -> bool:
    tokens = "".join(sentences[mention.sent_id][slice(*mention.pos)])
    return mention.name is not None and "".join(mention.name.split()) != "".join(tokens.split())


def _item(record: Record, items: list[T], index: int, what: str) -> T:
    if not 0 <= index < len(items):
        raise record.error(f"there is no {what} {index}; the article has {len(items)}, from 0.")
    return items[index]
