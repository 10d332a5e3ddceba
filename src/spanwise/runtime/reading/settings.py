"""What a reader's manifest says: its head, windows, thresholds and the labels that it knows."""

import math
import re
from typing import Annotated, Literal

import msgspec

Ability = Literal["answer", "find", "classify"]
Head = Literal["pmr", "start_end", "span", "count", "tags", "classes"]
_Size = Annotated[int, msgspec.Meta(ge=16)]
ENTITY_TEMPLATE = '"{label}". {description}'  # PMR's, on which its checkpoints were tuned
_GAP = re.compile(r"(?<!\w)_+(?!\w)|__+")  # and not the underscore of max_len


class ReaderSettings(msgspec.Struct, frozen=True, kw_only=True):
    """Labels map to their descriptions, which may be empty."""

    head: Head
    window: _Size
    find_window: _Size
    max_window: _Size
    longest_span: Annotated[int, msgspec.Meta(ge=1)]
    stride: int | None = None  # between the starts of windows; by default two thirds of one
    question_pieces: int | None = None  # a longer question is cut, with a warning
    min_margin: float = 0.0  # below it, a span is no answer
    abstains: bool = True  # in a test file, which does not say whether all have an answer
    entity_labels: dict[str, str] = {}
    class_labels: dict[str, str] = {}
    open_labels: list[str] = []  # a data set's own description of these replaces the model's
    entity_template: str = ENTITY_TEMPLATE
    broad_labels: list[str] = []  # in lower case; such as "person", which yields to "writer"
    min_score: float = 0.5  # below it, a span is no entity
    nested: bool = False

    @property
    def stages(self) -> list[str]:
        return ["read"]

    @property
    def abilities(self) -> tuple[Ability, ...]:
        return ("answer", "find", "classify") if self.head == "pmr" else ("answer",)

    @property
    def takes_new_classes(self) -> bool:
        return True

    def probability(self, logit: float) -> float:
        """PMR scores each span alone; the other heads give log-probabilities."""
        if self.head != "pmr":
            return math.exp(min(logit, 0))
        return (1 + math.tanh(logit / 2)) / 2


def entity_query(name: str, description: str, template: str = ENTITY_TEMPLATE) -> str:
    values = {"label": name.replace("_", " "), "description": description}
    return re.sub(r"\{(label|description)\}", lambda gap: values[gap[1]], template).strip()


def class_query(name: str, description: str) -> str:
    return f"{name.replace('_', ' ')}. {description}".strip()


def option_query(question: str, option: str) -> str:
    """The question with the option in its gap, or else after it."""
    filled, gaps = _GAP.subn(lambda _: option, question, count=1)
    return filled if gaps else f"{question} {option}"
