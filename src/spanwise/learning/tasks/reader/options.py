"""The [model] table of a reader recipe. docs/training-readers.md explains each key."""

from typing import Annotated, Literal

from msgspec import Meta, field

from spanwise.learning.training.recipe import Count, Section, Share

PmrLoss = Literal["ranking", "paper", "released"]


class ReaderOptions(Section, frozen=True, kw_only=True):
    window: Annotated[int, Meta(ge=16)] | None = None
    find_window: Annotated[int, Meta(ge=16)] | None = None
    longest_span: Count | None = None
    stride: Count | None = None
    question_pieces: Count | None = None
    descriptions: dict[str, str] = field(default_factory=dict)
    default_descriptions: dict[str, str] = field(default_factory=dict)
    group_options: bool = False
    absent_labels: Annotated[int, Meta(ge=0)] | None = None
    broad_labels: list[str] | None = None
    min_score: Annotated[float, Meta(gt=0, lt=1)] | None = None
    min_margin: float | None = None
    rotary: bool = True
    loss: PmrLoss = "ranking"
    dropout: Share = 0.1
