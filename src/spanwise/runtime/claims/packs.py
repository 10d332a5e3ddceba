"""The claim model's input: a passage, and queries that read it without seeing each other."""

from collections.abc import Sequence

import numpy as np

from spanwise.arrays import Arrays, Ints
from spanwise.errors import UsageError
from spanwise.text.subwords import SubwordTokenizer

LONGEST_QUERY = 128  # subword tokens


def query_tokens(tokenizer: SubwordTokenizer, query: str) -> Ints:
    """A claim or a type without special tokens. A claim's full stop would only cost time."""
    ids = tokenizer.line_ids(query.strip().removesuffix("."))
    if len(ids) > LONGEST_QUERY:
        raise UsageError(
            f"The claim or type {query[:40]!r}... has {len(ids)} subword tokens, and the model "
            f"reads {LONGEST_QUERY}. Shorten it."
        )
    return ids


def pack(passage: Ints, queries: Sequence[Ints]) -> Arrays:
    """`passage` has its special tokens. Each query gets a copy of the first, to hold its result.

    The queries' tokens lie in one row. `query_slots` lays them out as (query, token), with
    `query_mask` false on padding, and `query_places` finds each in that layout again.
    """
    lengths = np.array([1 + len(query) for query in queries], dtype=np.int64)
    mask = np.arange(lengths.max(initial=1)) < lengths[:, None]
    slots = np.zeros(mask.shape, dtype=np.int64)
    slots[mask] = np.arange(lengths.sum())
    parts = [part for query in queries for part in (passage[:1], query)]
    return {
        "passage_ids": passage,
        "query_ids": np.concatenate([passage[:0], *parts]),
        "query_slots": slots,
        "query_mask": mask,
        "query_places": np.flatnonzero(mask),
    }


def joined(passage: Ints, claim: Ints) -> Ints:
    """One sequence in which the passage and the claim attend to each other, as in plain NLI."""
    return np.concatenate([passage, claim, passage[-1:]])
