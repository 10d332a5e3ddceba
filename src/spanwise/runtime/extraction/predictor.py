"""What `Extractor` needs from a model of any task, and what it does with the result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from spanwise.document import Document
from spanwise.runtime.extraction.graph_settings import RelationType
from spanwise.runtime.extraction.windows import Progress

Report = Callable[[float], None]  # told what share of a step is done
# Runs on a predictor's document, on the thread that made it. It must be safe to share.
Step = Callable[[Document, Report], Document]


@dataclass(frozen=True, slots=True)
class Selection:
    """Which relations a predictor keeps."""

    min_score: float | None = None  # by default the model's threshold
    only: frozenset[int] | None = None  # indices of its relation types; by default all


class ExtractionPredictor(Protocol):
    """Holds no state of a text, so threads can share it."""

    @property
    def threads(self) -> int: ...

    @property
    def entity_labels(self) -> Sequence[str]: ...

    @property
    def relation_types(self) -> Sequence[RelationType]: ...

    @property
    def min_score(self) -> float:
        """The default threshold for relations."""
        ...

    def extract(
        self, source: Document, selection: Selection, progress: Progress | None = None
    ) -> Document:
        """The source with the entities and relations that the model finds."""
        ...

    def relate(
        self, source: Document, selection: Selection, progress: Progress | None = None
    ) -> Document:
        """The source with the relations between its own entities."""
        ...
