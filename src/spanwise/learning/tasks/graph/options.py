"""The [model] table of a graph recipe. docs/training.md explains each key."""

from typing import Annotated, Any

from msgspec import Meta

from spanwise.decoding.compatibility import Pruning
from spanwise.learning.training.recipe import Amount, Count, Section, Share
from spanwise.runtime.extraction.graph_settings import Setting, Threshold


def check_blocks(pair_width: int, block: int) -> None:
    if pair_width % block:
        raise ValueError(f"`pair_width` must be a multiple of `block`, which is {block}")


class Shape(Section, frozen=True, kw_only=True):
    """What decides the shapes of the weights, so a model keeps it when it is trained further."""

    setting: Setting | None = None
    longest_span: Count = 16
    span_width: Count = 192
    mention_width: Count = 384
    link_width: Count = 128
    pair_width: Count = 320
    block: Count = 8
    path_width: Annotated[int, Meta(ge=0)] = 192
    biaffine_width: Count = 128

    def __post_init__(self) -> None:
        check_blocks(self.pair_width, self.block)


class GraphOptions(Shape, frozen=True, kw_only=True):
    window: Annotated[int, Meta(ge=16)] | None = None
    overlap: Annotated[int, Meta(ge=0)] | None = None
    mention_threshold: Threshold = 0.5
    repeat_threshold: Threshold = 0.1
    anaphors: bool | None = None
    reference_threshold: Threshold = 0.4
    layout: bool | None = None
    decoding: dict[str, Any] | None = None
    calibrate: bool = True
    soft_labels: bool = False
    most_relations: Count | None = None

    spans_per_word: Annotated[float, Meta(gt=0, le=4)] = 0.4
    neighbours: Count = 24
    neighbour_share: Annotated[float, Meta(gt=0, le=1)] | None = None
    pruning: Pruning = "salient"
    compatibility_scale: Amount = 1e-3
    margin: Amount = 2.0

    dropout: Share = 0.1
    piece_masking: Share = 0.05
    case_noise: Share = 0.03
    label_noise: Share = 0.05
    joined: Share = 0.4
    excerpts: Share = 0.15

    mention_weight: Amount = 2.0
    link_weight: Amount = 1.0
    description_weight: Amount = 0.5
    reference_weight: Amount = 1.0
    relation_weight: Amount = 0.5
    evidence_weight: Amount = 0.1
    compatibility_weight: Amount = 1.0
