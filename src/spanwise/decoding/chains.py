"""Gather mentions into entities from left to right, across any number of windows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from spanwise.arrays import Floats
from spanwise.decoding.layout import membership
from spanwise.decoding.mentions import sigmoid
from spanwise.decoding.names import clashing_titles, differ_in_number
from spanwise.decoding.phrases import Phrase
from spanwise.decoding.settings import Decoding
from spanwise.text.english.pronouns import titles_clash

# These bound the work per window, however long the text is.
_SPELLINGS_PER_ENTITY = 4
_ENTITIES_PER_KEY = 6
_RECALLED_PER_WINDOW = 128


@dataclass(frozen=True, slots=True)
class Remembered:
    """A mention that stands for its entity after its window has passed."""

    name: Phrase
    entity: int
    vector: Floats


@dataclass(slots=True)
class EntityMemory:
    """The entities so far. A mention joins one or starts one; two entities never fuse."""

    settings: Decoding = field(default_factory=Decoding)
    n_entities: int = 0
    _by_name: dict[tuple[str, str, int], int] = field(default_factory=dict)
    _titles: defaultdict[int, set[str]] = field(default_factory=lambda: defaultdict(set))
    _by_key: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    _mentions: defaultdict[int, list[Remembered]] = field(default_factory=lambda: defaultdict(list))

    def recall(self, names: Sequence[Phrase], *, before: int) -> list[Remembered]:
        """Mentions before word `before` whose entities are spelled like a name, in text order."""
        # Whole spellings are looked up first, so that the limit cuts the weakest leads.
        keys = [name.spelling for name in names] + [key for name in names for key in _keys(name)]
        entities = dict.fromkeys(e for key in keys for e in reversed(self._by_key.get(key, ())))
        found = [m for entity in entities for m in self._mentions[entity] if m.name.first < before]
        return sorted(found[:_RECALLED_PER_WINDOW], key=lambda mention: mention.name.first)

    def assign(self, names: Sequence[Phrase], known: Sequence[int], logits: Floats) -> list[int]:
        """The entity of each name that follows the `known` ones.

        `logits[later, earlier]` scores two of the names as one entity. A name joins the entity
        whose mentions it matches best on average, if that beats even odds. Failing that, it joins
        an entity to which an earlier window gave the same name and label. It never joins one
        whose titles clash with its own, or with `numbered_names` whose numbers do.
        """
        entities = list(known)
        for index in range(len(known), len(names)):
            name, row = names[index], logits[index, :index]
            if name.title:
                row = np.where([self._clashes(name, e) for e in entities], -np.inf, row)
            if self.settings.numbered_names and (row > 0).any():
                liked = {entities[i] for i in np.flatnonzero(row > 0)}
                rivals = (
                    (e, other) for e, other in zip(entities, names, strict=False) if e in liked
                )
                barred = {e for e, other in rivals if differ_in_number(name, other)}
                row = np.where([e in barred for e in entities], -np.inf, row)
            voters = _voters(name, names, entities) if self.settings.fullest_names else range(index)
            entity = _best_entity([entities[i] for i in voters], row[voters])
            if entity is None:
                entity = self._by_name.get((name.title, name.spelling, name.label))
            if entity is None:
                entity = self.n_entities
                self.n_entities += 1
            if name.title:
                self._titles[entity].add(name.title)
            entities.append(entity)
        return entities[len(known) :]

    def first_mention(self, entity: int) -> Remembered:
        return self._mentions[entity][0]

    def remember(self, name: Phrase, entity: int, vector: Floats) -> None:
        self._by_name[name.title, name.spelling, name.label] = entity
        kept = self._mentions[entity]
        if len(kept) < _SPELLINGS_PER_ENTITY and all(
            m.name.spelling != name.spelling for m in kept
        ):
            kept.append(Remembered(name, entity, vector.astype(np.float16)))
        for key in _keys(name):
            recent = [other for other in self._by_key[key] if other != entity]
            self._by_key[key] = [*recent, entity][-_ENTITIES_PER_KEY:]

    def _clashes(self, name: Phrase, entity: int) -> bool:
        return any(titles_clash(name.title, title) for title in self._titles.get(entity, ()))


def link_confidences(
    names: Sequence[Phrase], entities: Sequence[int], n_known: int, logits: Floats
) -> dict[int, float]:
    """For each entity, how sure the links are that gave the names after `n_known` their entities.

    It is the weakest link into the entity, times the chance that its strongest link with another
    entity is false. A name's link with an entity is the mean over that one's earlier names.
    """
    order, member = membership(entities)
    earlier = np.tri(len(names), k=-1, dtype=bool)[n_known:]  # (new, name)
    chances = sigmoid(logits[n_known:]) * ~clashing_titles(names)[n_known:]
    counts = (member.cumsum(axis=1) - member).T[n_known:]  # each entity's earlier names
    # Not BLAS, as in `shared_share`.
    links = np.einsum("nm,em->ne", chances * earlier, member) / np.maximum(counts, 1)
    joins = member.T[n_known:]  # (new, entity)
    weakest = np.where(joins & (counts > 0), links, 1).min(axis=0)
    refused = np.where(joins, 0, links)
    strongest = np.maximum(refused, joins * refused.max(axis=1, keepdims=True)).max(axis=0)
    return dict(zip(order, (weakest * (1 - strongest)).tolist(), strict=True))


def _keys(name: Phrase) -> list[str]:
    parts = [word for word in name.words if len(word) > 2]
    return [
        name.spelling,
        name.letters,
        *parts,
        *([name.initials] if len(name.initials) > 1 else []),
    ]


def _voters(name: Phrase, earlier: Sequence[Phrase], entities: Sequence[int]) -> list[int]:
    """Once an entity has "Ada Byron", its "Byron" has no say on whether "Ada" belongs to it."""
    words, pairs = set(name.words), list(zip(earlier, entities, strict=False))
    have_it = {entity for other, entity in pairs if words.issubset(other.words)}
    return [
        index
        for index, (other, entity) in enumerate(pairs)
        if entity not in have_it or not words.isdisjoint(other.words)
    ]


def _best_entity(entities: list[int], logits: Floats) -> int | None:
    if not entities or logits.max() <= 0:
        return None
    distinct, members = np.unique(entities, return_inverse=True)
    odds = np.bincount(members, weights=np.tanh(logits / 2)) / np.bincount(members)
    return int(distinct[odds.argmax()]) if odds.max() > 0 else None
