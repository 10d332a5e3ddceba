"""The decoder's constants, which a graph model's manifest holds. docs/coreference.md has them."""

from typing import Annotated

import msgspec

# Multiplies the odds of a choice that grammar speaks against. At 1 the constraint is off.
Factor = Annotated[float, msgspec.Meta(gt=0, le=1)]
Votes = Annotated[float, msgspec.Meta(ge=0, le=100)]


class Decoding(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The defaults are those of the folders that were saved without these settings."""

    whole_values: bool = False
    numbered_names: bool = False
    fullest_names: bool = False

    nominal_threshold: Annotated[float, msgspec.Meta(gt=0, lt=1)] = 0.5
    recent_entities: Annotated[int, msgspec.Meta(ge=1)] = 32

    title_votes: Votes = 4.0
    noun_votes: Votes = 0.0
    vote_power: Annotated[float, msgspec.Meta(ge=0, le=16)] = 4.0
    unintroduced: Factor = 0.25
    person_as_it: Factor = 0.002
    person_as_they: Factor = 1.0
    own_subject: Factor = 0.0003
    own_possessor: Factor = 1.0
