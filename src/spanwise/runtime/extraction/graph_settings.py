"""What a graph model's manifest says: its labels, its windows and its thresholds."""

from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec

from spanwise.decoding.calibration import Calibration
from spanwise.decoding.compatibility import Pruning
from spanwise.decoding.phrases import Phrase
from spanwise.decoding.settings import Decoding
from spanwise.text.english.pronouns import PERSON_LABELS
from spanwise.text.segmentation import Segmentation, segment
from spanwise.text.subwords import Subwords, SubwordTokenizer
from spanwise.text.windows import Windowing

Threshold = Annotated[float, msgspec.Meta(gt=0, lt=1)]
Setting = Literal["pipeline", "joint", "joint-m", "gp", "gc"]


class RelationType(msgspec.Struct, frozen=True):
    label: str
    property: str | None = None


class JointSettings(msgspec.Struct, frozen=True, kw_only=True):
    """For a model with one of the five settings of Xu and Choi 2022."""

    setting: Setting
    segment: Annotated[int, msgspec.Meta(ge=16)]  # the most subwords that the encoder reads at once
    spans_per_word: float
    neighbours: int
    neighbour_share: float | None
    pruning: Pruning
    compatibility_scale: float

    @property
    def scores_mentions(self) -> bool:
        """Whether relations are scored between mentions, and not between entities."""
        return self.setting not in ("pipeline", "joint")

    def neighbour_count(self, nodes: int) -> int:
        return (
            max(round(self.neighbour_share * nodes), 1) if self.neighbour_share else self.neighbours
        )


class GraphSettings(msgspec.Struct, frozen=True, kw_only=True):
    """The order of the labels is the order of the model's outputs."""

    entity_labels: Annotated[list[str], msgspec.Meta(min_length=1)]
    relation_types: list[RelationType]
    window: Annotated[int, msgspec.Meta(ge=16)]
    overlap: Annotated[int, msgspec.Meta(ge=0)]
    longest_span: Annotated[int, msgspec.Meta(ge=1)]
    mention_threshold: Threshold = 0.5
    repeat_threshold: Threshold = 0.1
    anaphors: bool = False  # whether it reads pronouns and nominals
    reference_threshold: Threshold = 0.4
    calibration: Calibration = Calibration()
    most_relations: int | None = None  # between one pair
    joint: JointSettings | None = None
    layout: bool = False  # whether the end of an item or a cell ends a mention
    decoding: Decoding = Decoding()

    @property
    def stages(self) -> list[str]:
        if self.joint:
            relates = self.relation_types and not self.joint.scores_mentions
            return ["encode", "detect", "embed", "link", *["relate"] * bool(relates)]
        optional = {"refer": self.anaphors, "relate": self.relation_types}
        return ["encode", "embed", "link", *(stage for stage, has in optional.items() if has)]

    @property
    def person_label(self) -> int | None:
        labels = enumerate(self.entity_labels)
        return next((index for index, label in labels if label.lower() in PERSON_LABELS), None)

    def words(self, text: str) -> Segmentation:
        return segment(text, layout=self.layout)

    def subwords(
        self, tokenizer: SubwordTokenizer, words: Segmentation, names: Sequence[Phrase]
    ) -> Subwords:
        """The text's subwords. A model that is given its names may mark them."""
        return tokenizer.split(words)

    def windowing(self, tokenizer: SubwordTokenizer) -> Windowing:
        return Windowing(tokenizer, self.window, self.overlap, self.longest_span)
