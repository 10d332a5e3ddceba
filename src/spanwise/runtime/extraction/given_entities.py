"""Entities that the caller has already: checked, and turned into a reading's mentions."""

import operator
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from spanwise.decoding.phrases import Phrase
from spanwise.document import UNTYPED, Document, Entity, Mention, best_name
from spanwise.errors import UsageError
from spanwise.runtime.extraction.findings import Findings, FoundMention
from spanwise.runtime.extraction.graph_settings import GraphSettings
from spanwise.text.windows import Window

_Place = tuple[int, int] | tuple[int, int, str]
GivenEntity = Entity | _Place | Sequence[_Place]

UNKNOWN_LABEL = -1


def as_entities(text: str, given: Iterable[GivenEntity]) -> list[Entity]:
    """An entity that is given as offsets has its index as its id."""
    entities = [_entity(text, item, index) for index, item in enumerate(given)]
    if len({entity.id for entity in entities}) < len(entities):
        raise UsageError("Two of the entities have the same id. Give each its own.")
    owners: dict[tuple[int, int], int] = {}
    for entity in entities:
        for mention in entity.mentions:
            inside = 0 <= mention.start < mention.end <= len(text)
            if not inside or text[mention.start : mention.end] != mention.text:
                raise UsageError(
                    f"Entity {entity.id}: the text at [{mention.start}, {mention.end}) is not its "
                    f"mention. Offsets count the {len(text)} characters, and ends are exclusive."
                )
            if not mention.text.strip():
                raise UsageError(f"Entity {entity.id}: its mention at {mention.start} is blank.")
            if (other := owners.setdefault((mention.start, mention.end), entity.id)) != entity.id:
                raise UsageError(
                    f"Entities {other} and {entity.id} both have the span at {mention.start}. A "
                    "span belongs to one entity."
                )
    return entities


def as_names(entity: Entity) -> Entity:
    """An entity without a name has its other mentions stand for one."""
    if any(mention.kind == "name" for mention in entity.mentions):
        return entity
    return replace(entity, mentions=[replace(mention, kind="name") for mention in entity.mentions])


def given_findings(document: Document, settings: GraphSettings) -> Findings:
    findings = Findings(settings.words(document.text), given=document.entities)
    labels = {label: index for index, label in enumerate(settings.entity_labels)}
    for entity in map(as_names, document.entities):
        label = labels.get(entity.label, UNKNOWN_LABEL)
        for mention in entity.mentions:
            if words := findings.words.covering_words(mention.start, mention.end):
                phrase = Phrase.at(findings.words, *words, label, mention.kind)
                side = findings.names if mention.kind == "name" else findings.anaphors
                side.append(FoundMention(phrase, entity.id, 1.0))
    for side in (findings.names, findings.anaphors):
        side.sort(key=lambda mention: (mention.phrase.first, mention.phrase.last))
    return findings


def within(window: Window, mentions: Sequence[FoundMention]) -> list[FoundMention]:
    """Those that lie wholly in the window, of mentions in the order of their first words."""
    start, end = (
        bisect_left(mentions, word, key=lambda mention: mention.phrase.first)
        for word in (window.start, window.end)
    )
    return [mention for mention in mentions[start:end] if mention.phrase.last < window.end]


def _entity(text: str, item: Any, index: int) -> Entity:
    if isinstance(item, Entity):
        return item
    try:
        places = item if isinstance(item[0], tuple | list) else [item]
        spans = sorted({(operator.index(p[0]), operator.index(p[1])) for p in places})
        label = next((str(place[2]) for place in places if any(place[2:])), UNTYPED)
    except (TypeError, LookupError):
        raise UsageError(
            f"Entity {index} is {item!r:.60}. Give an Entity, a (start, end) or (start, end, "
            "label), or a list of those."
        ) from None
    mentions = [Mention(start, end, text[start:end]) for start, end in spans]
    return Entity(index, best_name(mentions), label, mentions)
