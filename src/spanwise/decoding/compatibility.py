"""Graph Compatibility (Xu and Choi 2022): how far apart two mentions' relation edges are."""

from typing import Literal

import numpy as np

from spanwise.arrays import Floats, Ints

Pruning = Literal["salient", "random"]

_PAIRS_AT_ONCE = 256


def neighbours(margins: Floats, count: int, pruning: Pruning, random: np.random.Generator) -> Ints:
    """The nodes that every local graph is cut down to. `margins` is (head, tail, relation).

    Saliency sums the scores above the threshold, in both directions, since the many scores far
    below it would swamp a plain sum.
    """
    if pruning == "random":
        return np.sort(random.permutation(len(margins))[:count])
    edges = np.maximum(margins, 0).sum(axis=2)
    np.fill_diagonal(edges, 0)
    return np.sort(np.argsort(-(edges.sum(axis=0) + edges.sum(axis=1)), kind="stable")[:count])


def graph_distances(graphs: Floats, pairs: Ints) -> Floats:
    """Equation 5 for each of (pair, 2). `graphs` is (node, neighbour, relation), times beta."""
    parts = np.array_split(pairs, 1 + len(pairs) // _PAIRS_AT_ONCE)
    return np.concatenate([abs(graphs[p[:, 0]] - graphs[p[:, 1]]).sum(axis=(1, 2)) for p in parts])
