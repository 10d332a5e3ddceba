"""Choose answers and labelled spans from a reader's scores."""

from collections.abc import Callable, Container, Hashable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from spanwise.arrays import Bools, Floats


@dataclass(frozen=True, slots=True)
class Match:
    """The words `first` through `last` as a reply to a query, and its window's `relevance`."""

    first: int
    last: int
    logit: float
    relevance: float
    label: str = ""
    parts: tuple["Match", ...] = ()  # the further spans of the same answer

    @property
    def margin(self) -> float:
        """What decides between this span and no answer."""
        return self.logit + self.relevance


def ranked_matches(
    logits: Floats, candidates: Bools, *, relevance: float, offset: int, floor: float = -np.inf
) -> Iterator[Match]:
    """The candidates above the floor, best first. `logits` is (first word, width - 1)."""
    firsts, widths = np.nonzero(candidates & (logits > floor))
    scores = logits[firsts, widths]
    for index in np.argsort(-scores, kind="stable"):
        first = offset + int(firsts[index])
        yield Match(first, first + int(widths[index]), float(scores[index]), relevance)


def distinct(matches: Iterable[Match], key: Callable[[Match], Hashable]) -> Iterator[Match]:
    """Of ranked matches, those that neither overlap an earlier one nor share its key."""
    taken: set[int] = set()
    keys: set[Hashable] = set()
    for match in matches:
        words = range(match.first, match.last + 1)
        if taken.isdisjoint(words) and key(match) not in keys:
            taken.update(words)
            keys.add(key(match))
            yield match


def resolve_labels(
    matches: Iterable[Match], *, nested: bool, broad: Container[str] = ()
) -> list[Match]:
    """Take spans from the likeliest down; return them in text order, one label for each.

    A span that overlaps a taken one is skipped. With `nested`, one may hold the other. A span
    gets its likeliest label, but a `broad` one only if it has no other.
    """
    ranked = sorted(matches, key=lambda m: (-m.logit, m.label, m.first, m.last))
    specific = {(m.first, m.last): m for m in reversed(ranked) if m.label not in broad}
    covering: dict[int, list[Match]] = {}
    kept = []
    for match in ranked:
        words = range(match.first, match.last + 1)
        if all(nested and _nests(match, other) for w in words for other in covering.get(w, ())):
            kept.append(specific.get((match.first, match.last), match))
            for word in words:
                covering.setdefault(word, []).append(match)
    return sorted(kept, key=lambda match: (match.first, -match.last))


def _nests(a: Match, b: Match) -> bool:
    return (a.first, a.last) != (b.first, b.last) and (a.first - b.first) * (a.last - b.last) <= 0


def best_threshold(margins: Floats, gains: Floats) -> float:
    """The threshold on margins with the largest sum of the gains above it, midway between two."""
    order = np.argsort(-margins)
    edges = np.concatenate([[margins.max() + 1], margins[order], [margins.min() - 1]])
    totals = np.concatenate([[0], gains[order].cumsum()])
    kept = int(np.where(edges[:-1] > edges[1:], totals, -np.inf).argmax())
    return float(edges[kept] + edges[kept + 1]) / 2
