"""Mention candidates as the joint paper has them: pruned by score, then joined by best links."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from spanwise.arrays import Bools, Floats, Ints
from spanwise.decoding.pruning import prune_spans


def mention_logits(span_logits: Floats) -> Floats:
    """From (..., 1 + label): the log-odds of any label against none."""
    logits: Floats = np.logaddexp.reduce(span_logits[..., 1:], axis=-1) - span_logits[..., 0]
    return logits


def keep_candidates(
    span_logits: Floats, allowed: Bools, *, per_word: float, taken: Iterable[Ints] = ()
) -> Ints:
    """(candidate, 2): first and last words, in order. `allowed` is (first word, width - 1)."""
    firsts, widths = np.nonzero(allowed)
    spans = np.stack([firsts, firsts + widths], axis=1)
    count = math.ceil(per_word * allowed.any(axis=1).sum())
    kept: Ints = spans[prune_spans(spans, mention_logits(span_logits[allowed]), count, taken=taken)]
    return kept


def join_candidates(
    known: Sequence[int], logits: Floats, links: Floats, *, n_entities: int
) -> dict[int, int]:
    """The entity of each new candidate that is a mention, by its index among the new ones.

    `links` is (new, known + new). A candidate joins its best antecedent if that beats zero, which
    makes mentions of both. Any other is a singleton if its own logit beats zero.
    """
    n_known = len(known)
    earlier = np.tri(len(links), links.shape[1], n_known - 1, dtype=bool)
    scores = np.pad(np.where(earlier, links, -np.inf), ((0, 0), (1, 0)))
    antecedents = (scores.argmax(axis=1) - 1).tolist()
    chosen = set(antecedents)
    entities: dict[int, int] = {}
    for index, best in enumerate(antecedents):
        if best >= 0:
            entities[index] = known[best] if best < n_known else entities[best - n_known]
        elif logits[index] > 0 or n_known + index in chosen:
            entities[index] = n_entities
            n_entities += 1
    return entities
