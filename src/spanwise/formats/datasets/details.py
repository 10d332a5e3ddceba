"""What some data sets say of a record beyond a document: a pair, a claim or a pronoun's rivals."""

from dataclasses import dataclass
from typing import Literal

from spanwise.document import Span

GlueMetric = Literal["accuracy", "matthews", "accuracy_and_f1", "correlation"]
EvidenceId = tuple[str, int]  # a page, and a line of it


@dataclass(frozen=True, slots=True)
class GlueRow:
    """One text or two. `label` is spelled as in the file, and `index` names the row."""

    texts: tuple[str, ...]
    label: str | None
    index: str | None = None
    metric: GlueMetric = "accuracy"


@dataclass(frozen=True, slots=True)
class Evidence:
    text: str
    page: str = ""
    line: int = 0


@dataclass(frozen=True, slots=True)
class Claim:
    """`evidence` is what a model reads, best first. Any one of the `gold` groups proves the label.

    FEVER's own files have groups and no sentences, and so their `evidence` is None.
    """

    text: str
    label: str | None
    evidence: tuple[Evidence, ...] | None
    gold: tuple[frozenset[EvidenceId], ...] | None = None


@dataclass(frozen=True, slots=True)
class PronounProblem:
    """`answer` indexes the candidates. Only GAP gives their `places`, and may have no answer."""

    pronoun: Span
    candidates: tuple[str, ...]
    answer: int | None
    gender: Literal["masculine", "feminine", "neutral"] | None = None
    places: tuple[Span, ...] | None = None


@dataclass(frozen=True, slots=True)
class Judgements:
    """Claims, each with whether the text states it; and all the spans of some types."""

    claims: list[tuple[str, bool]]
    types: dict[str, list[Span]]


Detail = GlueRow | Claim | PronounProblem | Judgements
