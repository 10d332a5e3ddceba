"""The [model] table of a pre-training recipe. docs/pretraining.md explains each key."""

from typing import Annotated, Literal

from msgspec import Meta, field

from spanwise.learning.tasks.reader.options import PmrLoss
from spanwise.learning.training.recipe import Amount, Count, Section, Share

Masking = Literal["piece", "word", "span"]
_Chance = Annotated[float, Meta(gt=0, le=1)]


class PretrainingOptions(Section, frozen=True, kw_only=True):
    objectives: dict[str, Amount] = field(default_factory=dict)  # to their weights
    window: Annotated[int, Meta(ge=16)] | None = None
    dev_records: Count = 200

    masking: Masking | None = None
    masked_share: _Chance = 0.15
    short_windows: Share = 0.0

    span_end_chance: _Chance = 0.2
    longest_masked_span: Count = 10
    boundary_targets: Count = 15
    position_width: Count = 200

    mention_share: _Chance = 0.2
    most_mention_pieces: Count = 15
    copy_loss: Literal["paper", "released"] = "paper"

    query_pieces: Annotated[int, Meta(ge=8)] = 128
    anchor_loss: PmrLoss = "ranking"
    dropout: Share = 0.1
