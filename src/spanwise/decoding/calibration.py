"""Turn a relation's logit into the probability that the whole triple is right."""

from collections.abc import Sequence

import msgspec
import numpy as np

from spanwise.arrays import Floats
from spanwise.decoding.relations import RelationCandidate

_PRIOR_STRENGTH = 2.0  # keeps a fit on a handful of documents near the prior
_MIN_RIGHT_FOR_THRESHOLD = 20


class Calibration(msgspec.Struct, frozen=True):
    """Platt scaling with a term for doubtful entities, and the default cut on its result."""

    logit_weight: float = 1.0
    confidence_weight: float = 0.0
    bias: float = 0.0
    min_score: float = 0.5

    @property
    def weights(self) -> Floats:
        return np.array([self.logit_weight, self.confidence_weight, self.bias])

    def scores(self, candidates: Sequence[RelationCandidate]) -> Floats:
        return _sigmoid((_features(candidates) * self.weights).sum(axis=1))


def fit_calibration(
    candidates: Sequence[RelationCandidate],
    right: Sequence[bool],
    *,
    prior: Calibration,
    n_gold: int,
) -> Calibration:
    """Fit the scaling by penalised likelihood, then choose the cut with the best F1."""
    from scipy.optimize import minimize

    features, targets = _features(candidates), np.array(right, dtype=np.float64)

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        logits, drift = features @ weights, weights - prior.weights
        loss = (np.logaddexp(0, logits) - targets * logits).sum()
        gradient = features.T @ (_sigmoid(logits) - targets)
        return loss + _PRIOR_STRENGTH * drift @ drift / 2, gradient + _PRIOR_STRENGTH * drift

    bounds = [(0.05, None), (0, None), (None, None)]  # surer must never mean a lower score
    fitted = minimize(loss_and_gradient, prior.weights, jac=True, bounds=bounds).x
    logit_weight, confidence_weight, bias = np.round(fitted, 4).tolist()
    scaling = Calibration(logit_weight, confidence_weight, bias, prior.min_score)
    if targets.sum() < _MIN_RIGHT_FOR_THRESHOLD:
        return scaling

    scores = scaling.scores(candidates)
    ranking = np.argsort(-scores)
    f1 = 2 * targets[ranking].cumsum() / (np.arange(1, len(ranking) + 1) + n_gold)
    # With calibrated scores the best cut is half the best F1, which is
    # steadier on a small dev set than the score at which the peak happens to fall.
    return msgspec.structs.replace(scaling, min_score=round(float(f1.max()) / 2, 3))


def _features(candidates: Sequence[RelationCandidate]) -> Floats:
    rows = [(candidate.logit, np.log(candidate.confidence), 1.0) for candidate in candidates]
    return np.array(rows, dtype=np.float64).reshape(-1, 3)


def _sigmoid(logits: Floats) -> Floats:
    probabilities: Floats = np.exp(-np.logaddexp(0, -logits))
    return probabilities
