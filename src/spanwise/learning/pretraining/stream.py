"""Prepared corpora as an endless shuffled stream, in which any place can be looked up."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from spanwise.arrays import Ints
from spanwise.corpus.prepare.shards import Corpus, Split

_SHARDS_PER_POOL = 16


class ShardStream:
    """Each epoch shuffles the shards, and then the records within each pool of a few shards.

    So memory holds one pool, and a record is a function of the seed and its place alone: a
    resumed run and each of many processes go straight to theirs.
    """

    def __init__(self, corpora: Sequence[Corpus], split: Split, seed: int) -> None:
        self._shards = [(corpus, shard) for corpus in corpora for shard in corpus.shards(split)]
        self._sizes = np.array([shard.records for _, shard in self._shards], dtype=np.int64)
        self._seed = seed
        self._epoch = lru_cache(maxsize=1)(self._plan_epoch)
        self._pool = lru_cache(maxsize=1)(self._read_pool)

    def __len__(self) -> int:
        """The records of one epoch."""
        return int(self._sizes.sum())

    def __getitem__(self, place: int) -> bytes:
        epoch, place = divmod(int(place), len(self))
        _, pool_starts = self._epoch(epoch)
        pool = int(np.searchsorted(pool_starts, place, side="right")) - 1
        return self._pool(epoch, pool)[place - int(pool_starts[pool])]

    def first(self, count: int) -> list[bytes]:
        return [self[place] for place in range(min(count, len(self)))]

    def _plan_epoch(self, epoch: int) -> tuple[Ints, Ints]:
        order = np.random.default_rng([self._seed, epoch]).permutation(len(self._shards))
        return order, np.r_[0, self._sizes[order].cumsum()][:-1:_SHARDS_PER_POOL]

    def _read_pool(self, epoch: int, pool: int) -> list[bytes]:
        order, _ = self._epoch(epoch)
        members = (self._shards[i] for i in order[pool * _SHARDS_PER_POOL :][:_SHARDS_PER_POOL])
        lines = [line for corpus, shard in members for line in corpus.lines(shard)]
        random = np.random.default_rng([self._seed, epoch, pool + 1])
        return [lines[index] for index in random.permutation(len(lines))]
