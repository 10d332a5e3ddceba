"""What a graph model has found in a text so far, in words, before calibration and thresholds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from spanwise.arrays import Floats
from spanwise.decoding.phrases import Phrase
from spanwise.decoding.relations import RelationCandidate
from spanwise.document import Entity
from spanwise.text.segmentation import Segmentation
from spanwise.text.windows import Window


@dataclass(frozen=True, slots=True)
class FoundMention:
    """A name's `score` is that it is a mention; an anaphor's, that it belongs to its entity."""

    phrase: Phrase
    entity: int  # below zero if it has no name
    score: float
    label_probabilities: Floats | None = None  # of a name


@dataclass(frozen=True, slots=True)
class Embedded:
    """A mention with its vector from one window."""

    mention: FoundMention
    vector: Floats


@dataclass(slots=True)
class Findings:
    words: Segmentation
    names: list[FoundMention] = field(default_factory=list)  # in text order
    anaphors: list[FoundMention] = field(default_factory=list)  # by last word
    candidates: dict[tuple[int, int, int], RelationCandidate] = field(default_factory=dict)
    link_confidences: dict[int, float] = field(default_factory=dict)  # in the latest window
    given: list[Entity] | None = None  # the caller's entities, whose ids the mentions then carry

    def add(self, candidates: Iterable[RelationCandidate]) -> None:
        """Of the windows in which two entities meet, the surest speaks for the document."""
        for candidate in candidates:
            key = (candidate.head, candidate.tail, candidate.relation)
            if key not in self.candidates or candidate.logit > self.candidates[key].logit:
                self.candidates[key] = candidate


def inside(window: Window, mentions: Sequence[FoundMention]) -> list[FoundMention]:
    """Those of the mentions so far that the window sees again as context."""
    recent = mentions[-(window.end - window.start) :]
    return [m for m in recent if window.start <= m.phrase.first and m.phrase.last < window.end]
