"""Losses. Each is a sum; the trainer divides it by its count over the whole optimizer step."""

import math

import torch
from torch import Tensor
from torch.nn import functional

IGNORED = -100


def span_loss(logits: Tensor, classes: Tensor) -> Tensor:
    """Cross-entropy over (..., class) logits, leaving out the spans whose class is `IGNORED`."""
    return functional.cross_entropy(
        logits.float().flatten(0, -2), classes.flatten(), ignore_index=IGNORED, reduction="sum"
    )


def partly_labelled_span_loss(logits: Tensor, classes: Tensor, *, unlabelled: Tensor) -> Tensor:
    """As `span_loss`, where a span of class 0 may also be of any class that is `unlabelled`."""
    logits = logits.float()
    none = torch.cat([logits[..., :1], logits[..., unlabelled]], dim=-1).logsumexp(-1, keepdim=True)
    return span_loss(
        torch.cat([none, logits.masked_fill(unlabelled, -math.inf)[..., 1:]], -1), classes
    )


def binary_loss(logits: Tensor, gold: Tensor, *, counted: Tensor | None = None) -> Tensor:
    """Binary cross-entropy over the cells where `counted`, which broadcasts, is true."""
    losses = functional.binary_cross_entropy_with_logits(
        logits.float(), gold.float(), reduction="none"
    )
    return (losses if counted is None else losses * counted).sum()


def ranking_loss(logits: Tensor, gold: Tensor, *, counted: Tensor) -> Tensor:
    """For each row of (row, cell), push the gold cells above zero and the others below it.

    This is log(1 + sum of exp(-gold)) + log(1 + sum of exp(other)), from Su et al. 2022. Near
    its minimum it equals `binary_loss`, but thousands of easy negatives cannot drown a positive.
    """
    logits = logits.float()
    sides = (-logits).where(gold & counted, -math.inf), logits.where(~gold & counted, -math.inf)
    return functional.pad(torch.stack(sides), (1, 0)).logsumexp(dim=-1).sum()


def incomplete_label_loss(
    logits: Tensor, gold: Tensor, recall_logits: Tensor, *, counted: Tensor
) -> Tensor:
    """Binary cross-entropy for labels that miss true facts.

    A fact is labelled if it is true and the annotators caught it, so
    P(labelled) = sigmoid(logit) * sigmoid(recall logit). An unlabelled fact that the model is
    sure of then costs a bounded amount, and the logits keep meaning "true".
    """
    logits = logits.float()
    labelled = functional.logsigmoid(logits) + functional.logsigmoid(recall_logits)
    missed = logits + functional.logsigmoid(-recall_logits)
    unlabelled = functional.softplus(missed) - functional.softplus(logits)
    return -(labelled.where(gold, unlabelled) * counted).sum()


def adaptive_threshold_loss(
    margins: Tensor, gold: Tensor, *, counted: Tensor | None = None, known: Tensor | None = None
) -> Tensor:
    """ATLOP's loss on (head, tail, relation), by default over all pairs of two rows.

    Each true relation should rank above the threshold class, whose margin is zero, and that
    above all the others, or all the others that are `known` to be false.
    """
    if counted is None:
        counted = ~torch.eye(len(gold), dtype=torch.bool, device=gold.device)
    false = (~gold if known is None else known & ~gold)[counted]
    margins, gold = margins.float()[counted], gold[counted]
    true, others = (
        functional.pad(margins.where(side, -math.inf), (1, 0)).logsumexp(dim=-1)
        for side in (gold, false)
    )
    return (true * gold.sum(dim=-1) - (margins * gold).sum(dim=-1) + others).sum()
