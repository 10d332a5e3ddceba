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
    """A relation before calibration. `confidence` is how sure its two entities are, 0 to 1."""

    head: int
    tail: int
    relation: int
    logit: float
    confidence: float
    evidence: tuple[tuple[int, int], ...]  # the first and last word of each sentence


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
    sentences: Sequence[tuple[int, int]],
) -> Iterator[RelationCandidate]:
    """`logits` is (head, tail, relation) and `evidence_logits` is (head, tail, sentence)."""
    for head, tail, relation in np.argwhere(logits > LOGIT_FLOOR).tolist():
        if head == tail:
            continue
        support = evidence_logits[head, tail]
        best, *others = np.argsort(-support, kind="stable")[:MAX_EVIDENCE].tolist()
        cited = sorted([best, *(other for other in others if support[other] > 0)])
        yield RelationCandidate(
            head=entities[head],
            tail=entities[tail],
            relation=relation,
            logit=float(logits[head, tail, relation]),
            confidence=confidences[head] * confidences[tail],
            evidence=tuple(sentences[index] for index in cited),
        )
