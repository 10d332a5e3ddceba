"""Which entities have each type of a schema, with those that the graph model does not find."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import expit

from spanwise.decoding.matches import Match
from spanwise.document import Document, Entity, Mention, Span, best_name
from spanwise.formats.schemas import type_name
from spanwise.text.english.amounts import money_spans
from spanwise.text.segmentation import Segmentation

# A schema's types that a graph model has, and the labels under which it may have them.
GRAPH_TYPES = {
    "person": ("per", "person"),
    "organization": ("org", "organization"),
    "location": ("loc", "location", "gpe"),
    "date": ("time", "date"),
    "number": ("num", "number"),
}
_MONEY, _MONEY_LABEL = "money", "NUM"
_SURE = 0.5  # from here on, an own type replaces the label that the graph model gave


@dataclass(slots=True)
class _Draft:
    label: str
    name: str | None
    mentions: list[Mention]
    old_id: int | None = None
    scores: dict[str, float] = field(default_factory=dict)  # of own types


def types_of_label(label: str) -> set[str]:
    usual = {name for name, labels in GRAPH_TYPES.items() if label.lower() in labels}
    return usual | {type_name(label), type_name(label.lower())}


def own_types(types: Mapping[str, str], graph_labels: Iterable[str]) -> dict[str, str]:
    """The types that the reader has to find."""
    known = {_MONEY}.union(*map(types_of_label, graph_labels))
    return {name: description for name, description in types.items() if name not in known}


def with_types(
    document: Document, words: Segmentation, found: Sequence[Match], *, money: bool
) -> tuple[Document, dict[int, set[str]]]:
    """The document with the found spans among its entities, and the types of each entity by id.

    A span that is a mention already gives its type to that mention's entity. Other spans are one
    entity where they have the same words.
    """
    drafts = [_Draft(e.label, e.name, list(e.mentions), e.id) for e in document.entities]
    amounts = _add_amounts(drafts, document.text) if money else set()
    owners = _Owners(drafts, words)
    by_words: dict[tuple[str, ...], _Draft] = {}
    for match in sorted(found, key=lambda m: (-m.logit, m.first, m.last, m.label)):
        span, score = words.characters(match.first, match.last), float(expit(match.logit))
        draft = owners.of(match.first, match.last)
        if draft is None:
            key = tuple(form.casefold() for form in words.forms[match.first : match.last + 1])
            if key not in by_words:
                drafts.append(by_words.setdefault(key, _Draft(match.label, None, [])))
            draft, text = by_words[key], document.text[span.start : span.end]
            draft.mentions.append(Mention(span.start, span.end, text, score=round(score, 4)))
            owners.add(draft, match.first, match.last)
        draft.scores.setdefault(match.label, score)

    entities: list[Entity] = []
    types, new_ids = {}, {}
    for draft in sorted((d for d in drafts if d.mentions), key=_order):
        new_ids[draft.old_id] = number = len(entities)
        entities.append(_entity(draft, number))
        named = any(mention.kind == "name" for mention in draft.mentions)
        types[number] = (types_of_label(draft.label) if named else set()) | draft.scores.keys()
        types[number] |= {_MONEY, "number"} if id(draft) in amounts else set()
    relations = [
        replace(relation, head=new_ids[relation.head], tail=new_ids[relation.tail])
        for relation in document.relations
        if relation.head in new_ids and relation.tail in new_ids
    ]
    return replace(document, entities=entities, relations=relations), types


def _order(draft: _Draft) -> tuple[bool, int, int]:
    """The graph model's entities keep their order, and the others follow in that of the text."""
    if draft.old_id is not None:
        return False, draft.old_id, 0
    return True, *min((mention.start, mention.end) for mention in draft.mentions)


def _entity(draft: _Draft, number: int) -> Entity:
    mentions = sorted(draft.mentions, key=lambda mention: (mention.start, mention.end))
    label, score = next(iter(draft.scores.items()), (draft.label, 0.0))
    if score < _SURE:
        label = draft.label
    return Entity(number, draft.name or best_name(mentions), label, mentions)


def _add_amounts(drafts: list[_Draft], text: str) -> set[int]:
    """Make each amount of money one mention, in place of any parts. Gives the drafts' `id`s."""
    amounts = list(money_spans(text))
    starts = np.array([span.start for span in amounts], dtype=np.int64)
    whole: dict[Span, _Draft] = {}

    def stays(mention: Mention, draft: _Draft) -> bool:
        index = int(np.searchsorted(starts, mention.end)) - 1
        if index < 0 or amounts[index].end <= mention.start:
            return True
        amount = amounts[index]
        is_number = "number" in types_of_label(draft.label)
        if is_number and mention.start <= amount.start and amount.end <= mention.end:
            whole[amount] = draft
            return True
        return not is_number and not (amount.start <= mention.start and mention.end <= amount.end)

    for draft in drafts:
        kept = [mention for mention in draft.mentions if stays(mention, draft)]
        if len(kept) < len(draft.mentions):
            draft.mentions, draft.name = kept, None
    missed: defaultdict[str, list[Mention]] = defaultdict(list)
    for span in amounts:
        if span not in whole:
            written = text[span.start : span.end]
            missed[written].append(Mention(span.start, span.end, written, score=1.0))
    added = [_Draft(_MONEY_LABEL, None, mentions) for mentions in missed.values()]
    drafts += added
    return {id(draft) for draft in (*whole.values(), *added)}


class _Owners:
    """Finds the entity that a span of words is a mention of already."""

    def __init__(self, drafts: Iterable[_Draft], words: Segmentation) -> None:
        self._at: defaultdict[int, list[tuple[int, int, _Draft]]] = defaultdict(list)
        for draft in drafts:
            for mention in draft.mentions:
                if covered := words.covering_words(mention.start, mention.end):
                    self.add(draft, *covered)

    def add(self, draft: _Draft, first: int, last: int) -> None:
        for word in range(first, last + 1):
            self._at[word].append((first, last, draft))

    def of(self, first: int, last: int) -> _Draft | None:
        """Two models may differ on a name's edges, so sharing most words is enough."""
        best, most = None, 0.5
        for a, b, draft in (entry for word in range(first, last + 1) for entry in self._at[word]):
            shared = (min(b, last) - max(a, first) + 1) / (max(b, last) - min(a, first) + 1)
            if shared > most:
                best, most = draft, shared
        return best
