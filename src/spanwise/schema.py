"""A schema: the types, relations and fields that a user wants, in the user's own words."""

from collections.abc import Sequence
from dataclasses import dataclass

Slot = tuple[str, ...]  # the types that may fill it


@dataclass(frozen=True, slots=True)
class Wording:
    """A sentence or phrase with slots. `texts` stand before, between and after them."""

    texts: tuple[str, ...]
    slots: tuple[Slot, ...]

    def filled(self, *names: str) -> str:
        pairs = zip(self.texts, (*names, ""), strict=True)
        return "".join(text + name for text, name in pairs)


@dataclass(frozen=True, slots=True)
class DetailType:
    name: str
    wordings: tuple[Wording, ...]  # of one slot each


@dataclass(frozen=True, slots=True)
class SchemaRelation:
    """Each wording's first slot is the head, and its second the tail. Any wording is enough."""

    name: str
    wordings: tuple[Wording, ...]
    symmetric: bool = False
    details: tuple[DetailType, ...] = ()


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    ask: str
    types: Slot = ()
    many: bool = False


@dataclass(frozen=True, slots=True)
class Schema:
    """`entities` holds the declared types, each with its description.

    `patterns` holds those of them that a regular expression finds.
    """

    entities: tuple[tuple[str, str], ...] = ()
    relations: tuple[SchemaRelation, ...] = ()
    fields: tuple[Field, ...] = ()
    patterns: tuple[tuple[str, str], ...] = ()

    @property
    def types(self) -> dict[str, str]:
        """Every type that is declared or fills a relation's slot, with its description or ""."""
        wordings: Sequence[Wording] = [
            wording
            for relation in self.relations
            for own in (relation.wordings, *(detail.wordings for detail in relation.details))
            for wording in own
        ]
        used = {name for wording in wordings for slot in wording.slots for name in slot}
        return dict(sorted((dict.fromkeys(used, "") | dict(self.entities)).items()))
