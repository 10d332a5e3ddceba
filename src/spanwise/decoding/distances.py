"""Signed distances in words and sentences, as buckets. Trained weights depend on the steps."""

import numpy as np

from spanwise.arrays import Ints

WORD_STEPS = np.array([1, 2, 3, 4, 6, 9, 14, 24, 48, 96, 192])
SENTENCE_STEPS = np.array([1, 2, 3, 5])
N_WORD_DISTANCES = 2 * len(WORD_STEPS) + 1
N_SENTENCE_DISTANCES = 2 * len(SENTENCE_STEPS) + 1


def signed_bucket(distance: Ints, steps: Ints) -> Ints:
    reach = np.arange(-steps[-1], steps[-1] + 1)
    table = np.sign(reach) * np.searchsorted(steps, abs(reach), side="right") + len(steps)
    bucket: Ints = table.take(distance + steps[-1], mode="clip")
    return bucket
