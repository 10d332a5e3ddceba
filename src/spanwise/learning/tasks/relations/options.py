"""The [model] table of a relations recipe. docs/relations.md explains each key."""

from typing import Annotated

from msgspec import Meta

from spanwise.learning.tasks.graph.options import check_blocks
from spanwise.learning.training.recipe import Amount, Count, Section, Share
from spanwise.runtime.extraction.given_predictor import Head


class Shape(Section, frozen=True, kw_only=True):
    head: Head = "atlop"
    pair_width: Count = 384
    block: Count = 16
    entity_width: Count = 128

    def __post_init__(self) -> None:
        check_blocks(self.pair_width, self.block)


class RelationsOptions(Shape, frozen=True, kw_only=True):
    window: Annotated[int, Meta(ge=16)] | None = None
    overlap: Annotated[int, Meta(ge=0)] | None = None
    calibrate: bool = True
    most_relations: Count | None = None
    negatives: Amount = 0.0
    dropout: Share = 0.1
    piece_masking: Share = 0.05
