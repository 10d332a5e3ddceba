"""Choose among an entity's contexts, for the strategies of PMR's table 10."""

import math
import re
import warnings
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from spanwise.arrays import Floats

Embed = Callable[[Sequence[str]], Floats]  # texts to (text, width), of unit length

_SATURATION, _LENGTH_WEIGHT = 1.5, 0.75  # BM25's k1 and b


def most_relevant(query: str, texts: Sequence[str], count: int, embed: Embed) -> list[int]:
    """By BM25 plus cosine, each in standard deviations, since the paper gives no weights."""
    vectors = embed([query, *texts])
    scores = [bm25(query, texts), vectors[1:] @ vectors[0]]
    total = np.sum([score / (score.std() or 1) for score in scores], axis=0)
    return list(np.argsort(-total, kind="stable")[:count].tolist())


def one_per_cluster(
    texts: Sequence[str], count: int, embed: Embed, random: np.random.Generator
) -> list[int]:
    """The first text of each k-means cluster, which is a random one if their order is."""
    from scipy.cluster.vq import kmeans2

    with warnings.catch_warnings(action="ignore"):  # near copies leave a cluster empty
        _, clusters = kmeans2(embed(texts), count, minit="++", seed=random)
    return sorted(np.unique(clusters, return_index=True)[1].tolist())


def bm25(query: str, texts: Sequence[str]) -> Floats:
    bags = [Counter(_terms(text)) for text in texts]
    lengths = np.array([bag.total() for bag in bags])
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths / (lengths.mean() or 1))
    scores = np.zeros(len(texts))
    for term in dict.fromkeys(_terms(query)):
        times = np.array([bag[term] for bag in bags])
        holders = np.count_nonzero(times)
        rarity = math.log(1 + (len(texts) - holders + 0.5) / (holders + 0.5))
        scores += rarity * times * (_SATURATION + 1) / (times + damping)
    return scores


def _terms(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
