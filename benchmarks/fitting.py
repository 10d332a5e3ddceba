"""The logistic regression behind the scores of answers and fields."""

import numpy as np
from scipy.optimize import minimize


def fit(rows):
    """Each row has a candidate's features by name, whether it is right, and its weight."""
    names = list(rows[0][0])
    inputs = np.array([[features[name] for name in names] for features, _, _ in rows])
    signs = np.array([1 if is_right else -1 for _, is_right, _ in rows])
    shares = np.array([share for *_, share in rows])
    decay = np.array([0.0 if name == "bias" else 0.3 for name in names])

    def loss(weights):
        return shares @ np.logaddexp(0, -signs * (inputs @ weights)) + decay @ weights**2

    # Every feature speaks for a candidate, and so few rows must not say otherwise by chance.
    bounds = [(None if name == "bias" else 0, None) for name in names]
    weights = minimize(loss, np.zeros(len(names)), bounds=bounds).x
    return dict(zip(names, weights.round(2).tolist(), strict=True))
