"""Precision, recall and F1 from counts that add up over documents."""

from __future__ import annotations

from collections.abc import Hashable, Set
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Counts:
    """Precision is `right / predicted`; recall is `found / gold`. Undefined scores are 0."""

    right: float = 0
    predicted: float = 0
    found: float = 0
    gold: float = 0

    @staticmethod
    def of_sets(gold: Set[Hashable], predicted: Set[Hashable]) -> Counts:
        common = len(gold & predicted)
        return Counts(common, len(predicted), common, len(gold))

    def __add__(self, other: Counts) -> Counts:
        return Counts(
            self.right + other.right,
            self.predicted + other.predicted,
            self.found + other.found,
            self.gold + other.gold,
        )

    @property
    def precision(self) -> float:
        return 100 * self.right / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return 100 * self.found / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        total = self.precision + self.recall
        return 2 * self.precision * self.recall / total if total else 0.0

    def scores(self, name: str) -> dict[str, float]:
        return {
            f"{name}_f1": self.f1,
            f"{name}_precision": self.precision,
            f"{name}_recall": self.recall,
        }

    def ignoring(self, seen: int) -> Counts:
        """DocRED's Ign F1 takes seen facts out of the precision and keeps the ordinary recall."""
        return Counts(self.right - seen, self.predicted - seen, self.found, self.gold)
