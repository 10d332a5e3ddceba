"""What `Reader` needs from a model of any task."""

from collections.abc import Mapping
from typing import Protocol

from spanwise.decoding.matches import Match
from spanwise.runtime.reading.passage import Passage
from spanwise.runtime.reading.settings import ReaderSettings
from spanwise.text.subwords import SubwordTokenizer


class ReadingPredictor(Protocol):
    """Reads passages that its `tokenizer` has split. `settings.abilities` says which calls work.

    It holds no state of a text, so threads can share it.
    """

    @property
    def settings(self) -> ReaderSettings: ...

    @property
    def tokenizer(self) -> SubwordTokenizer: ...

    @property
    def threads(self) -> int: ...

    def answers(self, passage: Passage, question: str, *, top: int) -> list[Match]:
        """The best distinct spans, whether or not they beat "no answer"."""
        ...

    def entities(
        self,
        passage: Passage,
        labels: Mapping[str, str],
        *,
        nested: bool,
        min_score: float | None = None,
    ) -> list[Match]:
        """The spans of each label, of {name: description}."""
        ...

    def relevance(self, passage: Passage, query: str) -> tuple[float, Match | None]:
        """The logit that the passage fits the query, and the span that best explains it."""
        ...

    def class_logits(
        self, passage: Passage, labels: Mapping[str, str]
    ) -> dict[str, tuple[float, Match | None]]:
        """As `relevance`, for each class."""
        ...
