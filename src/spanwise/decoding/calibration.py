"""Turn a relation's logit into the probability that the whole triple is right."""

from collections.abc import Sequence

import msgspec
import numpy as np

from spanwise.arrays import Floats
from spanwise.decoding.mentions import sigmoid
from spanwise.decoding.relations import RelationCandidate

_PRIOR_STRENGTH = 2.0  # keeps a fit on a handful of documents near the prior
_MIN_RIGHT_FOR_THRESHOLD = 20
_USUAL_ENTITY_SCALING = (0.5, 0.0)
_LEAST_DOUBT = 1e-3
# One ambiguous surname voids all of a person's triples by the strict test, but not for a user.
_MOST_DOUBT = 0.4


class Calibration(msgspec.Struct, frozen=True):
    """Platt scaling of a relation's logit and its mentions' scores, lowered for doubtful entities.

    `entity_scaling` is a weight and a bias on the log-odds that the entities are exactly right.
    """

    logit_weight: float = 1.0
    confidence_weight: float = 0.0
    bias: float = 0.0
    min_score: float = 0.5  # the default threshold
    entity_scaling: tuple[float, float] | None = None

    @property
    def weights(self) -> Floats:
        relation = (self.logit_weight, self.confidence_weight, self.bias)
        return np.array([*relation, *(self.entity_scaling or ())])

    def scores(self, candidates: Sequence[RelationCandidate]) -> Floats:
        return _scores(_features(candidates), self.weights)


def fit_calibration(
    candidates: Sequence[RelationCandidate],
    right: Sequence[bool],
    *,
    prior: Calibration,
    n_gold: int,
) -> Calibration:
    """Fit the scaling by penalised likelihood, then choose the threshold with the best F1."""
    from scipy.optimize import minimize

    features, targets = _features(candidates), np.array(right, dtype=np.float64)
    start, enough = prior.weights, targets.sum() >= _MIN_RIGHT_FOR_THRESHOLD
    if enough and not prior.entity_scaling and any(c.link_confidence < 1 for c in candidates):
        start = np.r_[start, _USUAL_ENTITY_SCALING]

    def loss(weights: Floats) -> float:
        scores, drift = _scores(features, weights), weights - start
        likelihood = np.log(np.where(targets, scores, 1 - scores) + 1e-12).sum()
        return float(_PRIOR_STRENGTH * drift @ drift / 2 - likelihood)

    # Surer must never mean a lower score.
    bounds = [(0.05, None), (0, None), (None, None), (0, None), (None, None)][: len(start)]
    fitted = np.round(minimize(loss, start, bounds=bounds).x, 4).tolist()
    entity_scaling = (fitted[3], fitted[4]) if fitted[3:] else None
    scaling = Calibration(fitted[0], fitted[1], fitted[2], prior.min_score, entity_scaling)
    if not enough:
        return scaling

    scores = scaling.scores(candidates)
    ranking = np.argsort(-scores)
    f1 = 2 * targets[ranking].cumsum() / (np.arange(1, len(ranking) + 1) + n_gold)
    # With calibrated scores the best threshold is half the best F1, which is
    # steadier on a small dev set than the score at which the peak happens to fall.
    return msgspec.structs.replace(scaling, min_score=round(float(f1.max()) / 2, 3))


def _features(candidates: Sequence[RelationCandidate]) -> Floats:
    """(feature, candidate), in the order of the weights."""
    rows = [(c.logit, c.confidence, c.link_confidence) for c in candidates]
    logit, mentions, links = np.array(rows, dtype=np.float64).reshape(-1, 3).T
    sure, ones = np.clip(mentions * links, _LEAST_DOUBT, 1 - _LEAST_DOUBT), np.ones(len(rows))
    return np.stack([logit, np.log(mentions), ones, np.log(sure / (1 - sure)), ones])


def _scores(features: Floats, weights: Floats) -> Floats:
    terms = features[: len(weights)] * weights[:, None]
    holds = sigmoid(terms[:3].sum(axis=0))
    doubt = sigmoid(-terms[3:].sum(axis=0)) if len(terms) > 3 else 0
    return holds * (1 - _MOST_DOUBT * doubt)
