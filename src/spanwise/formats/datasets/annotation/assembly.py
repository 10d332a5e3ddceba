"""A tool's spans and links as a document, with what a person changed in the one that was sent."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from spanwise.document import Detail, Document, Relation, Span
from spanwise.errors import DataError
from spanwise.formats.datasets.annotation.entities import Entities
from spanwise.formats.datasets.annotation.markup import (
    CHAIN,
    Link,
    Markup,
    detail_label,
    detail_parts,
    markup_of,
)
from spanwise.formats.exports.rows import plain
from spanwise.formats.wikidata import PROPERTY_LABELS
from spanwise.text.segmentation import segment

Fact = tuple[int, int, str]  # head, tail, and the label as the tool shows it

_CHAINS = (CHAIN, "coref")
_PROPERTIES = {label: name for name, label in PROPERTY_LABELS.items()}


def assembled(
    sent: Document, markup: Markup, place: str, repairs: Counter[str], *, finished: bool | None
) -> Document:
    """`sent` has only a text if spanwise did not send it.

    In a `finished` document, a relation that is still there is accepted, one that is gone is
    rejected, and a new one is added. With None, it counts as finished if anything has changed.
    """
    _check_spans(sent.text, markup, place)
    emptied = bool(sent.entities) and not markup.marks
    repairs["texts that came back with all their spans deleted"] += emptied
    own = {plain(relation.label) for relation in sent.relations}
    chains, links = list[Link](), list[Link]()
    for link in markup.links:
        (chains if link.label.casefold() in _CHAINS and link.label not in own else links).append(
            link
        )
    entities = Entities(sent, markup.marks, chains, repairs)
    before, refused = (_by_fact(some, entities) for some in (sent.relations, sent.rejected))

    stated, detail_links = _sorted_links(links, sent, entities, repairs)
    new = {fact: link for fact, link in stated.items() if fact not in before}
    relations = {fact: relation for fact, relation in before.items() if fact in stated}
    relations |= _new_relations(new, sent)
    relations = _with_details(relations, detail_links, sent, entities, repairs)

    document = replace(sent, entities=entities.entities, relations=list(relations.values()))
    if finished is None:
        finished = (document.entities, document.relations) != (sent.entities, sent.relations)
    gone = refused | before if finished else refused
    rejected = [replace(r, review=None) for fact, r in gone.items() if fact not in relations]
    unlabelled = sent.unlabelled - {"entities", *(["relations"] if relations else [])}
    document = replace(document, rejected=rejected, unlabelled=unlabelled)
    return accepted(document) if finished else document


def accepted(document: Document) -> Document:
    """The document as one that a person has read in full and stands by."""
    relations = [replace(r, review=r.review or "accepted") for r in document.relations]
    return replace(document, relations=relations, complete="relations" not in document.unlabelled)


def _check_spans(text: str, markup: Markup, place: str) -> None:
    for start, end, label in markup.marks:
        if not 0 <= start < end <= len(text) or text[start:end].isspace():
            raise DataError(
                f"{place}: the span [{start}, {end}) labelled {label!r} covers no text of the "
                f"{len(text)} characters. Delete it, or restore the text."
            )


def _by_fact(relations: list[Relation], entities: Entities) -> dict[Fact, Relation]:
    """Under the ids of now, and without what hung on a deleted entity."""
    ids, kept = entities.heirs, {}
    for r in relations:
        if r.head in ids and r.tail in ids and ids[r.head] != ids[r.tail]:
            details = {
                name: replace(d, entity=ids[d.entity])
                for name, d in r.details.items()
                if d.entity in ids
            }
            now = replace(r, head=ids[r.head], tail=ids[r.tail], details=details)
            kept[now.head, now.tail, plain(r.label)] = now
    return kept


def _sorted_links(
    links: list[Link], sent: Document, entities: Entities, repairs: Counter[str]
) -> tuple[dict[Fact, Link], list[Fact]]:
    """The links that state relations, and those that give details."""
    facts = {(entities.id_of(a.source), entities.id_of(a.target), a.label): a for a in links}
    labels = {label for _, _, label in facts} | {plain(r.label) for r in sent.relations}
    relations = {plain(r.label) for r in sent.relations}
    stated, details = {}, []
    for fact, link in facts.items():
        if detail_parts(link.label, labels) and link.label not in relations:
            details.append(fact)
        elif fact[0] == fact[1]:
            repairs["relations from an entity to itself, left out"] += 1
        else:
            stated[fact] = link
    return stated, details


def _new_relations(links: dict[Fact, Link], sent: Document) -> dict[Fact, Relation]:
    """Their evidence is the sentences of the two spans that were linked."""
    if not links:
        return {}
    words, alike = segment(sent.text), {plain(r.label): r for r in sent.relations}

    def evidence(link: Link) -> list[Span]:
        covered = filter(None, (words.covering_words(m.start, m.end) for m in link[:2]))
        sentences = {int(words.sentence[word]) for pair in covered for word in pair}
        return list(map(words.sentence_span, sorted(sentences)))

    def relation(head: int, tail: int, label: str, link: Link) -> Relation:
        like = alike.get(label) or Relation(head, tail, label, _PROPERTIES.get(label))
        return Relation(head, tail, like.label, like.property, None, evidence(link), review="added")

    return {fact: relation(*fact, link) for fact, link in links.items()}


def _with_details(
    relations: dict[Fact, Relation],
    links: list[Fact],
    sent: Document,
    entities: Entities,
    repairs: Counter[str],
) -> dict[Fact, Relation]:
    """A detail stays while a link leads to it. A new link goes to the one relation that it fits."""
    present, details = set(links), dict[Fact, dict[str, Detail]]()
    touching: defaultdict[tuple[int, str], list[Fact]] = defaultdict(list)
    for fact, r in relations.items():
        details[fact] = {
            name: d
            for name, d in r.details.items()
            if any((end, d.entity, detail_label(r.label, name)) in present for end in fact[:2])
        }
        for end in fact[:2]:
            touching[end, fact[2]].append(fact)
    labels = {label for _, _, label in relations}
    old = set(_as_sent(sent, entities)) if links else set()
    for anchor, value, label in links:
        if (anchor, value, label) in old:
            continue
        relation, name = detail_parts(label, labels) or ("", "")
        near = touching[anchor, relation]
        both = [f for f in near if all((end, value, label) in present for end in f[:2])]
        owners = near if len(near) == 1 else both
        for fact in owners:
            repairs["details with several values, of which the first is kept"] += (
                details[fact].setdefault(name, Detail(value)).entity != value
            )
        repairs["links of details that fit no one relation, left out"] += not owners
    return {fact: replace(r, details=details[fact]) for fact, r in relations.items()}


def _as_sent(sent: Document, entities: Entities) -> Iterable[Fact]:
    ids = {(m.start, m.end): entities.heirs.get(e.id) for e in sent.entities for m in e.mentions}
    for source, target, label in markup_of(sent).links:
        if (first := ids[source[:2]]) is not None and (second := ids[target[:2]]) is not None:
            yield first, second, label
