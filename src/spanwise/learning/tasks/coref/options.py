"""The [model] table of a coref recipe. docs/coreference.md explains each key."""

from typing import Annotated

from msgspec import Meta

from spanwise.learning.training.recipe import Amount, Count, Section, Share


class Shape(Section, frozen=True, kw_only=True):
    """What decides the shapes of the weights, so a model keeps it when it is trained further."""

    longest_span: Count = 30
    hidden_width: Count = 256
    windows: Count = 3
    order: Count = 1


class CorefOptions(Shape, frozen=True, kw_only=True):
    window: Annotated[int, Meta(ge=16)] = 384
    spans_per_word: Annotated[float, Meta(gt=0)] = 0.4
    antecedents: Count = 30
    reach: Count = 3900
    singletons: bool | None = None

    dropout: Share = 0.2
    piece_masking: Share = 0.03
    mention_weight: Amount = 1.0
