"""Signed distances in words and sentences, as buckets. Trained weights depend on the steps."""

import numpy as np

from spanwise.arrays import Ints

WORD_STEPS = np.array([1, 2, 3, 4, 6, 9, 14, 24, 48, 96, 192])
SENTENCE_STEPS = np.array([1, 2, 3, 5])
N_WORD_DISTANCES = 2 * len(WORD_STEPS) + 1
N_SENTENCE_DISTANCES = 2 * len(SENTENCE_STEPS) + 1


def signed_bucket(distance: Ints, steps: Ints) -> Ints:
    bucket: Ints = np.sign(distance) * np.searchsorted(steps, abs(distance), side="right")
    return bucket + len(steps)
