"""Scoring records side by side: on every process of a run, and on several threads in each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from accelerate.utils import gather_object

from spanwise.runtime.threads import ordered_map
from spanwise.view.progress import tracked

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True, slots=True)
class Sharing:
    """`gather` joins the lists that the processes give it, in the order of their ranks."""

    threads: int = 1
    rank: int = 0
    processes: int = 1
    gather: Callable[[list[Any]], list[Any]] = gather_object

    def map(self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Every process must make this call. Each works on its share, and gets all results."""
        own = items[self.rank :: self.processes]
        shown = own if self.rank else tracked(own, "Reading")
        results = list(ordered_map(function, shown, threads=self.threads))
        if self.processes == 1:
            return results
        shares = self.gather([results])
        return [shares[n % self.processes][n // self.processes] for n in range(len(items))]
