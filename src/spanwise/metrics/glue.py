"""GLUE's measures of classes and of similarities."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.stats import rankdata

from spanwise.arrays import Floats
from spanwise.metrics.counts import Counts


def score_glue_classes(gold: Sequence[str], predicted: Sequence[str]) -> dict[str, float]:
    """`f1` is that of the class "1", where there is one."""
    total, right = len(gold), sum(a == b for a, b in zip(gold, predicted, strict=True))
    wanted, given = Counter(gold), Counter(predicted)
    by_chance = sum(wanted[label] * given[label] for label in wanted)
    spread = math.prod(total**2 - sum(n**2 for n in side.values()) for side in (wanted, given))
    scores = {
        "accuracy": 100 * right / total,
        "matthews": 100 * (right * total - by_chance) / math.sqrt(spread) if spread else 0.0,
    }
    if wanted.keys() | given.keys() <= {"0", "1"}:
        ones = ({i for i, label in enumerate(side) if label == "1"} for side in (gold, predicted))
        scores["f1"] = Counts.of_sets(*ones).f1
    return scores


def score_similarities(gold: Floats, predicted: Floats) -> dict[str, float]:
    return {
        "pearson": _correlation(gold, predicted),
        "spearman": _correlation(rankdata(gold), rankdata(predicted)),
    }


def _correlation(a: Floats, b: Floats) -> float:
    return 100 * float(np.corrcoef(a, b)[0, 1]) if np.ptp(a) and np.ptp(b) else 0.0
