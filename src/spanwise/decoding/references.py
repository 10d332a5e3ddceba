"""Give each anaphor its entity. None ever joins two entities, so a wrong one harms only itself."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from spanwise.arrays import Arrays, Floats
from spanwise.decoding.phrases import Phrase
from spanwise.decoding.settings import Decoding
from spanwise.decoding.syntax import Disjoint
from spanwise.text.english.pronouns import PRONOUNS, Gender, gender_of, gender_of_noun


@dataclass(slots=True)
class Referents:
    """What is known of the entities beyond their names. Those without a name count down from -1."""

    person_label: int | None = None
    settings: Decoding = field(default_factory=Decoding)
    n_unnamed: int = 0
    _described: set[int] = field(default_factory=set)
    _personhood: Counter[int] = field(default_factory=Counter)  # names of people less other names
    _genders: dict[int, dict[str, float]] = field(default_factory=dict)

    def note(self, phrase: Phrase, entity: int, score: float = 1.0) -> None:
        """Count a title, noun or pronoun towards the entity's gender, a name towards its type."""
        if phrase.kind == "nominal":
            self._described.add(entity)
        if phrase.kind == "name":
            self._personhood[entity] += 1 if phrase.label == self.person_label else -1
        if gender := _gender(phrase):
            weights = {"name": self.settings.title_votes, "nominal": self.settings.noun_votes}
            votes = score * weights.get(phrase.kind, 1.0)
            self._genders.setdefault(entity, {"he": 0.0, "she": 0.0})[gender] += votes

    def resolve(
        self,
        phrases: Sequence[Phrase],
        entities: Sequence[int],
        pairs: Arrays,
        logits: Floats,
        disjoint: Disjoint | None = None,
    ) -> list[tuple[int, float]]:
        """The entity of each phrase after those of `entities`, and its probability.

        An anaphor chooses among its candidates and "something new", whose logit is 0. What it
        gives to an earlier anaphor passes on to that one's entities.
        """
        n_known, n_new = len(entities), len(phrases) - len(entities)
        choices = np.full((n_new, len(phrases)), -np.inf)
        choices[pairs["anaphors"] - n_known, pairs["candidates"]] = logits
        choices[np.arange(n_new), np.arange(n_known, len(phrases))] = 0
        choices = np.exp(choices - choices.max(axis=1, keepdims=True))

        # A column for each known entity, then for the one that each anaphor may start.
        columns: list[int | None] = [*dict.fromkeys(entities), *[None] * n_new]
        belongs = np.zeros((len(phrases), len(columns)))
        belongs[np.arange(n_known), [columns.index(entity) for entity in entities]] = 1
        belongs[n_known:, len(columns) - n_new :] = np.eye(n_new)
        resolved = []
        for index, choice in enumerate(choices, start=n_known):
            odds = np.einsum("m,mc->c", choice, belongs)  # not BLAS, as in `shared_share`
            if person := self._person(phrases[index]):
                odds *= [self._agreement(entity, person) for entity in columns]
            for other, factor in (disjoint or {}).get(index, ()):
                odds *= 1 - (1 - factor) * belongs[other]
            belongs[index] = odds / odds.sum()
            best = int(odds.argmax())
            entity, score = columns[best], float(belongs[index, best])
            if entity is None:
                self.n_unnamed += 1
                entity = columns[best] = -self.n_unnamed
            self.note(phrases[index], entity, score)
            resolved.append((entity, score))
        return resolved

    def _person(self, phrase: Phrase) -> str | None:
        """The subject form of the pronoun that the anaphor is, or that could stand for it."""
        if phrase.kind == "nominal":
            return _gender(phrase) if self.settings.noun_votes else None
        return PRONOUNS[phrase.spelling].person if phrase.spelling in PRONOUNS else None

    def _agreement(self, entity: int | None, person: str) -> float:
        """A factor on the odds that a pronoun with this subject form means the entity."""
        settings = self.settings
        if person == "they" and entity is not None and self._personhood[entity] > 0:
            return settings.person_as_they
        if person not in ("he", "she", "it"):
            return 1.0
        introduced = entity is not None and (entity >= 0 or entity in self._described)
        prior = 1.0 if introduced or person == "it" else settings.unintroduced
        if entity is None:
            return prior
        if person == "it" and self._personhood[entity] > 0:
            return settings.person_as_it
        votes = self._genders.get(entity, {})
        share = (1 + votes.get(person, 0)) / (1 + sum(votes.values()))
        return prior * float(share**settings.vote_power)


def _gender(phrase: Phrase) -> Gender | None:
    if phrase.kind == "nominal":
        return gender_of_noun(phrase.words[-1])
    return gender_of(phrase.spelling if phrase.kind == "pronoun" else phrase.title)
