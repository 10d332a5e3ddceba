"""Choose among texts by their likeness: BM25, and the strategies of PMR's table 10."""

import math
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from spanwise.arrays import Floats

Embed = Callable[[Sequence[str]], Floats]  # texts to (text, width), of unit length

_SATURATION, _LENGTH_WEIGHT = 1.5, 0.75  # BM25's k1 and b


def most_relevant(query: str, texts: Sequence[str], count: int, embed: Embed) -> list[int]:
    """By BM25 plus cosine, each in standard deviations, since the paper gives no weights."""
    vectors = embed([query, *texts])
    scores = [Bm25(texts).scores(query), vectors[1:] @ vectors[0]]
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


class Bm25:
    """An index of texts, which scores them all against a query."""

    def __init__(self, texts: Sequence[str]) -> None:
        bags = [Counter(_terms(text)) for text in texts]
        lengths = np.array([bag.total() for bag in bags])
        relative = lengths / (lengths.mean() or 1)
        self._damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * relative)
        postings = defaultdict(list)
        for index, bag in enumerate(bags):
            for term, times in bag.items():
                postings[term].append((index, times))
        self._postings = {term: np.array(found).T for term, found in postings.items()}

    def scores(self, query: str) -> Floats:
        scores = np.zeros(len(self._damping))
        for term in filter(self._postings.__contains__, dict.fromkeys(_terms(query))):
            holders, times = self._postings[term]
            rarity = math.log(1 + (len(scores) - len(holders) + 0.5) / (len(holders) + 0.5))
            scores[holders] += rarity * times * (_SATURATION + 1) / (times + self._damping[holders])
        return scores


def _terms(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
