"""Choose relations and their evidence from the scores of entity pairs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from spanwise.arrays import Floats

# Below this (a raw probability of 2%) a relation is no candidate, whatever the threshold.
LOGIT_FLOOR = -4.0
MAX_EVIDENCE = 4


@dataclass(frozen=True, slots=True)
class RelationCandidate:
    """A relation before calibration.

    `confidence` is how sure the mentions of its two entities are, from 0 to 1, and
    `link_confidence` how sure it is that those mentions, and no others, belong together.
    """

    head: int
    tail: int
    relation: int
    logit: float
    confidence: float
    evidence: tuple[tuple[int, int], ...]  # the first and last word of each sentence
    link_confidence: float = 1.0


def best_few(logits: Floats, count: int) -> Floats:
    """ATLOP gives a pair at most a few relations. The others' logits become minus infinity."""
    ranks = np.argsort(np.argsort(-logits, axis=-1, kind="stable"), axis=-1)
    return np.where(ranks < count, logits, -np.inf)


def decode_relations(
    logits: Floats,
    evidence_logits: Floats,
    *,
    entities: Sequence[int],
    confidences: Sequence[float],
    link_confidences: Sequence[float],
    sentences: Sequence[tuple[int, int]],
) -> Iterator[RelationCandidate]:
    """`logits` is (head, tail, relation) and `evidence_logits` is (head, tail, sentence)."""
    cells = np.unravel_index(np.flatnonzero(logits > LOGIT_FLOOR), logits.shape)
    support = evidence_logits[cells[:2]]
    ranked = np.argsort(-support, axis=1, kind="stable")[:, :MAX_EVIDENCE]
    n_cited = np.maximum((support > 0).sum(axis=1), 1)
    columns = (array.tolist() for array in (*cells, logits[cells], ranked, n_cited))
    for head, tail, relation, logit, best, count in zip(*columns, strict=True):
        if head != tail:
            confidence = confidences[head] * confidences[tail]
            linked = link_confidences[head] * link_confidences[tail]
            evidence = tuple(sentences[index] for index in sorted(best[:count]))
            yield RelationCandidate(
                entities[head], entities[tail], relation, logit, confidence, evidence, linked
            )
