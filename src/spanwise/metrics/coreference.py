"""MUC, B-cubed and CEAF-e. Singletons count, and a mention has one chain."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence, Set

import numpy as np
from scipy.optimize import linear_sum_assignment

from spanwise.arrays import Floats
from spanwise.metrics.counts import Counts

Chains = Sequence[Set[Hashable]]


def muc(gold: Chains, predicted: Chains) -> Counts:
    """Links kept: a gold and a predicted chain with n common mentions share n - 1 links."""
    links = float(np.maximum(_common_mentions(gold, predicted) - 1, 0).sum())
    gold_links, predicted_links = (_sizes(gold) - 1).sum(), (_sizes(predicted) - 1).sum()
    return Counts(links, float(predicted_links), links, float(gold_links))


def b_cubed(gold: Chains, predicted: Chains) -> Counts:
    """For each mention, the share of its chain that the other side's chain has too."""
    squares = _common_mentions(gold, predicted) ** 2
    return Counts(
        right=float((squares.sum(axis=0) / _sizes(predicted)).sum()),
        predicted=float(_sizes(predicted).sum()),
        found=float((squares.sum(axis=1) / _sizes(gold)).sum()),
        gold=float(_sizes(gold).sum()),
    )


def ceaf_e(gold: Chains, predicted: Chains) -> Counts:
    """The Dice similarity of the best one-to-one matching of chains."""
    similarity = 2 * _common_mentions(gold, predicted) / (_sizes(gold)[:, None] + _sizes(predicted))
    total = float(similarity[linear_sum_assignment(similarity, maximize=True)].sum())
    return Counts(total, len(predicted), total, len(gold))


COREFERENCE_METRICS: dict[str, Callable[[Chains, Chains], Counts]] = {
    "muc": muc,
    "b_cubed": b_cubed,
    "ceaf_e": ceaf_e,
}


def score_chains(pairs: Iterable[tuple[Chains, Chains]]) -> dict[str, float]:
    """Score the (gold, predicted) chains of documents. `coref_f1` is the CoNLL score."""
    totals: defaultdict[str, Counts] = defaultdict(Counts)
    for pair in pairs:
        totals["mention"] += Counts.of_sets(*(set[Hashable]().union(*side) for side in pair))
        for name, metric in COREFERENCE_METRICS.items():
            totals[name] += metric(*pair)
    scores = {"coref_f1": float(np.mean([totals[name].f1 for name in COREFERENCE_METRICS]))}
    for name in (*COREFERENCE_METRICS, "mention"):
        scores |= totals[name].scores(name)
    return scores


def _sizes(chains: Chains) -> Floats:
    return np.array([len(chain) for chain in chains], dtype=np.float64)


def _common_mentions(gold: Chains, predicted: Chains) -> Floats:
    chain_of = {mention: column for column, chain in enumerate(predicted) for mention in chain}
    common = np.zeros((len(gold), len(predicted)))
    for row, chain in enumerate(gold):
        for mention in chain & chain_of.keys():
            common[row, chain_of[mention]] += 1
    return common
