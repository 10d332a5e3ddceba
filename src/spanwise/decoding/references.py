"""Give each anaphor its entity. None ever joins two entities, so a wrong one harms only itself."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from spanwise.arrays import Arrays, Floats
from spanwise.decoding.phrases import Phrase
from spanwise.text.english.pronouns import PRONOUNS, Gender, gender_of

_TITLE_VOTES = 4.0
_VOTE_POWER = 4
_PERSON_AS_IT = 0.002
_UNINTRODUCED = 0.25  # a "he" or "she" who has neither a name nor a nominal


@dataclass(slots=True)
class Referents:
    """What is known of the entities beyond their names. Those without a name count down from -1."""

    person_label: int | None = None
    n_unnamed: int = 0
    _described: set[int] = field(default_factory=set)
    _personhood: Counter[int] = field(default_factory=Counter)  # names of people less other names
    _genders: dict[int, dict[str, float]] = field(default_factory=dict)

    def note(self, phrase: Phrase, entity: int, score: float = 1.0) -> None:
        """Count a title or a pronoun towards the entity's gender, and a name towards its type."""
        if phrase.kind == "nominal":
            self._described.add(entity)
        if phrase.kind == "name":
            self._personhood[entity] += 1 if phrase.label == self.person_label else -1
        if gender := _gender(phrase):
            votes = _TITLE_VOTES if phrase.kind == "name" else score
            self._genders.setdefault(entity, {"he": 0.0, "she": 0.0})[gender] += votes

    def resolve(
        self, phrases: Sequence[Phrase], entities: Sequence[int], pairs: Arrays, logits: Floats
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
            phrase = phrases[index]
            if phrase.kind == "pronoun":
                person = PRONOUNS[phrase.spelling].person if phrase.spelling in PRONOUNS else ""
                odds *= [self._agreement(entity, person) for entity in columns]
            belongs[index] = odds / odds.sum()
            best = int(odds.argmax())
            entity, score = columns[best], float(belongs[index, best])
            if entity is None:
                self.n_unnamed += 1
                entity = columns[best] = -self.n_unnamed
            self.note(phrases[index], entity, score)
            resolved.append((entity, score))
        return resolved

    def _agreement(self, entity: int | None, person: str) -> float:
        """A factor on the odds that a pronoun with this subject form means the entity."""
        if person not in ("he", "she", "it"):
            return 1.0
        introduced = entity is not None and (entity >= 0 or entity in self._described)
        prior = 1.0 if introduced or person == "it" else _UNINTRODUCED
        if entity is None:
            return prior
        if person == "it" and self._personhood[entity] > 0:
            return _PERSON_AS_IT
        votes = self._genders.get(entity, {})
        return prior * ((1 + votes.get(person, 0)) / (1 + sum(votes.values()))) ** _VOTE_POWER


def _gender(phrase: Phrase) -> Gender | None:
    return gender_of(phrase.spelling if phrase.kind == "pronoun" else phrase.title)
