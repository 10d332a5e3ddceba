"""Spans and their coreference links as entities, which keep what is known of those sent."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import count

from spanwise.document import Document, Entity, Mention, MentionKind, best_name
from spanwise.formats.datasets.annotation.markup import Link, Mark
from spanwise.formats.exports.rows import plain
from spanwise.text.english.pronouns import PRONOUNS

Place = tuple[int, int]

_DESCRIPTION = re.compile(r"(?i:the|an?|this|that|these|those|his|her|its|their)\s+[a-z][^A-Z]*")


class Entities:
    """`heirs` gives, for each entity that was sent and is not deleted, its id now."""

    def __init__(
        self, sent: Document, marks: list[Mark], chains: list[Link], repairs: Counter[str]
    ) -> None:
        self._text, self._repairs = sent.text, repairs
        self._known = {self.place(m): (e, m) for e in sent.entities for m in e.mentions}
        self._labels: dict[Place, str] = {}
        for mark in marks:
            other = self._labels.setdefault(self.place(mark), mark.label) != mark.label
            repairs["spans with several labels, of which the first is kept"] += other
        groups = _groups(self._labels, [(self.place(a), self.place(b)) for a, b, _ in chains])
        group_of = {place: number for number, group in enumerate(groups) for place in group}

        earlier: defaultdict[int, list[Entity]] = defaultdict(list)
        for entity in sent.entities:
            if votes := Counter(group_of[place] for place in self._places_now(entity)):
                earlier[votes.most_common(1)[0][0]].append(entity)
        fresh = count(max((entity.id for entity in sent.entities), default=-1) + 1)
        made = [
            self._entity(earlier[n][0].id if earlier[n] else next(fresh), group, earlier[n])
            for n, group in enumerate(groups)
        ]
        order = {entity.id: position for position, entity in enumerate(sent.entities)}
        self.entities = sorted(made, key=lambda entity: order.get(entity.id, len(order)))
        self.heirs = {entity.id: made[n].id for n, own in earlier.items() for entity in own}
        self._ids = {place: made[number].id for place, number in group_of.items()}

    def id_of(self, mark: Mark) -> int:
        return self._ids[self.place(mark)]

    def place(self, span: Mark | Mention) -> Place:
        """Without the spaces that a mouse takes along."""
        words = self._text[span.start : span.end]
        return span.end - len(words.lstrip()), span.start + len(words.rstrip())

    def _places_now(self, entity: Entity) -> list[Place]:
        """Its names decide. Where all were redrawn, the new spans that overlap them do."""
        names = [m for m in entity.mentions if m.kind == "name"] or entity.mentions
        kept = [place for place in map(self.place, names) if place in self._labels]
        return kept or [
            (start, end)
            for start, end in self._labels
            if (start, end) not in self._known
            and any(m.start < end and start < m.end for m in names)
        ]

    def _entity(self, number: int, places: list[Place], earlier: list[Entity]) -> Entity:
        mentions = [self._mention(place, in_chain=len(places) > 1) for place in places]
        named = [place for place, m in zip(places, mentions, strict=True) if m.kind == "name"]
        labels = [self._labels[place] for place in named or places]
        sent = {plain(entity.label): entity.label for entity in earlier}
        # Retyping one mention retypes its entity.
        label = Counter([own for own in labels if own not in sent] or labels).most_common(1)[0][0]
        mixed = len(set(labels)) > 1
        self._repairs["chains with several types, which got the new or commonest one"] += mixed
        names = {mention.text for mention in mentions}
        whole = len(earlier) == 1 and all(
            m.text in names for m in earlier[0].mentions if m.kind == "name"
        )
        name = earlier[0].name if whole else best_name(mentions)
        return Entity(number, name, sent.get(label, label), mentions)

    def _mention(self, place: Place, *, in_chain: bool) -> Mention:
        if place in self._known:
            return self._known[place][1]
        words = self._text[place[0] : place[1]]
        kind: MentionKind = "name"
        if words.lower() in PRONOUNS and words not in ("US", "IT") and in_chain:
            kind = "pronoun"
        elif _DESCRIPTION.fullmatch(words) and in_chain:
            kind = "nominal"
        return Mention(*place, words, kind)


def _groups(places: Iterable[Place], pairs: list[tuple[Place, Place]]) -> list[list[Place]]:
    """The connected places, all in text order."""
    groups = {place: [place] for place in places}
    for first, second in pairs:
        small, large = sorted((groups[first], groups[second]), key=len)
        if small is not large:
            large += small
            groups.update(dict.fromkeys(small, large))
    return sorted(map(sorted, {id(group): group for group in groups.values()}.values()))
