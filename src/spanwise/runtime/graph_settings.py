"""What a graph model's manifest says: its labels, its windows and its thresholds."""

from typing import Annotated

import msgspec

from spanwise.decoding.calibration import Calibration
from spanwise.text.pieces import PieceTokenizer
from spanwise.text.pronouns import PERSON_LABELS
from spanwise.text.windows import Windowing

Threshold = Annotated[float, msgspec.Meta(gt=0, lt=1)]


class RelationType(msgspec.Struct, frozen=True):
    label: str
    property: str | None = None


class GraphSettings(msgspec.Struct, frozen=True, kw_only=True):
    """The order of the labels is the order of the model's outputs."""

    entity_labels: Annotated[list[str], msgspec.Meta(min_length=1)]
    relation_types: list[RelationType]
    window: Annotated[int, msgspec.Meta(ge=16)]
    overlap: Annotated[int, msgspec.Meta(ge=0)]
    longest_span: Annotated[int, msgspec.Meta(ge=1)]
    mention_threshold: Threshold = 0.5
    repeat_threshold: Threshold = 0.1
    anaphors: bool = False  # whether it reads pronouns and descriptions
    reference_threshold: Threshold = 0.4
    calibration: Calibration = Calibration()

    @property
    def stages(self) -> list[str]:
        optional = {"refer": self.anaphors, "relate": self.relation_types}
        return ["encode", "embed", "link", *(stage for stage, has in optional.items() if has)]

    @property
    def person_label(self) -> int | None:
        labels = enumerate(self.entity_labels)
        return next((index for index, label in labels if label.lower() in PERSON_LABELS), None)

    def windowing(self, tokenizer: PieceTokenizer) -> Windowing:
        return Windowing(tokenizer, self.window, self.overlap, self.longest_span)
