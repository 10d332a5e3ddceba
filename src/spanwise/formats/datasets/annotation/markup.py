"""What every annotation tool can hold: labelled spans, and labelled links between two spans.

A chain becomes links named `coreference`, and a detail a link named `RELATION [DETAIL]` from an
end of its relation. What no tool can hold, such as scores, travels beside them in `baggage`.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from spanwise.document import Document, Entity, Mention, Relation
from spanwise.errors import DataError
from spanwise.formats.documents import parse_document
from spanwise.formats.exports.rows import plain
from spanwise.formats.records import dump_json, parse_records, whole

CHAIN = "coreference"
BAGGAGE = "spanwise"  # the key of a record, or the suffix of a file


class Mark(NamedTuple):
    """A labelled span, in code points."""

    start: int
    end: int
    label: str


class Link(NamedTuple):
    source: Mark
    target: Mark
    label: str


@dataclass(slots=True)
class Markup:
    marks: list[Mark] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)


def markup_of(document: Document) -> Markup:
    if any(plain(relation.label) == CHAIN for relation in document.relations):
        raise DataError(
            f"{document.id}: a relation is named {CHAIN!r}, which in an annotation tool stands for "
            "the chains. Rename it."
        )
    entities = {entity.id: entity for entity in document.entities}
    marks = sorted({_mark(e, m) for e in document.entities for m in e.mentions})
    links = [link for entity in document.entities for link in _chain(entity)]
    ends = Counter((r.label, end) for r in document.relations for end in (r.head, r.tail))
    for r in document.relations:
        head, tail = _nearest(_cited(entities[r.head], r), _cited(entities[r.tail], r))
        links.append(Link(head, tail, plain(r.label)))
        # An end that no other such relation shares tells whose detail it is; failing that, both do.
        own = [mark for mark, end in ((tail, r.tail), (head, r.head)) if ends[r.label, end] == 1]
        for name, detail in r.details.items():
            for anchor in own[:1] or (tail, head):
                _, value = _nearest([anchor], _cited(entities[detail.entity], r))
                links.append(Link(anchor, value, detail_label(r.label, name)))
    return Markup(marks, list(dict.fromkeys(links)))


def detail_label(relation: str, detail: str) -> str:
    return f"{plain(relation)} [{plain(detail)}]"


def detail_parts(label: str, relations: Container[str]) -> tuple[str, str] | None:
    """The relation and the detail in a link's label. Either may have brackets of its own."""
    splits = ((label[: m.start()], label[m.end() : -1]) for m in re.finditer(r" \[", label))
    return next((s for s in splits if s[0] in relations and s[1] and label[-1] == "]"), None)


def baggage(document: Document) -> str:
    """The document without its text. It is one string, which a tool hands back untouched."""
    return dump_json({key: value for key, value in document.to_dict().items() if key != "text"})


def unpacked(packed: str | None, text: str, place: str, repairs: Counter[str]) -> Document | None:
    """The document as it was sent to the tool, unless its text has changed since."""
    if not packed:
        return None
    records = list(whole(parse_records(packed, f"{place}, `{BAGGAGE}`")))
    if len(records) != 1:
        raise DataError(f"{place}: `{BAGGAGE}` is not what spanwise wrote. Remove it.")
    [record] = records
    record.fields["text"] = text
    try:
        return parse_document(record)
    except DataError:
        repairs["texts that changed after they were sent, whose spans may be misplaced"] += 1
    kept = {
        key: record.fields[key] for key in ("format", "id", "text", "meta") if key in record.fields
    }
    return parse_document(replace(record, value=kept))


def _mark(entity: Entity, mention: Mention) -> Mark:
    return Mark(mention.start, mention.end, plain(entity.label))


def _chain(entity: Entity) -> Iterator[Link]:
    """Nothing hangs from a pronoun, so deleting a wrong one leaves the chain whole."""
    names = [_mark(entity, m) for m in entity.mentions if m.kind == "name"]
    names = names or [_mark(entity, m) for m in entity.mentions[:1]]
    for mention in entity.mentions:
        if (mark := _mark(entity, mention)) != names[0]:
            before = 0 if mention.kind == "name" else max(bisect_left(names, mark) - 1, 0)
            yield Link(mark, names[before], CHAIN)


def _cited(entity: Entity, relation: Relation) -> list[Mark]:
    """The entity's mentions in the relation's evidence, or failing that all of them."""
    inside = [
        mention
        for mention in entity.mentions
        if any(span.start <= mention.start < span.end for span in relation.evidence)
    ]
    return sorted(_mark(entity, mention) for mention in inside or entity.mentions)


def _nearest(sources: list[Mark], targets: list[Mark]) -> tuple[Mark, Mark]:
    def beside(source: Mark) -> list[Mark]:
        at = bisect_left(targets, source)
        return targets[max(at - 1, 0) : at + 1]

    pairs = ((source, target) for source in sources for target in beside(source))
    return min(pairs, key=lambda pair: abs(pair[0].start - pair[1].start))
