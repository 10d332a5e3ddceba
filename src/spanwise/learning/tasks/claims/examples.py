"""A passage with its claims and types, as the packs that the model trains on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from spanwise.arrays import Arrays, Bools, Ints
from spanwise.decoding.mentions import candidate_spans
from spanwise.formats.datasets.details import Judgements
from spanwise.learning.training.padding import as_tensors
from spanwise.runtime.claims.packs import joined, pack, query_tokens
from spanwise.text.segmentation import segment
from spanwise.text.windows import Windowing

_CLAIMS_PER_PACK = 32


@dataclass(frozen=True, slots=True)
class ClaimExample:
    passage: Arrays
    claims: list[Ints]
    stated: Bools  # (claim,)
    types: list[Ints]
    spans: Bools  # (first word, width - 1): those that may have a type
    gold_spans: Bools  # (type, first word, width - 1)

    @property
    def length(self) -> int:
        queries = (1 + len(query) for query in self.claims + self.types)
        return len(self.passage["piece_ids"]) + sum(queries)


def record_examples(
    text: str, labels: Judgements, windowing: Windowing, notes: Counter[str]
) -> Iterator[ClaimExample]:
    words, tokenizer = segment(text), windowing.tokenizer
    subwords = tokenizer.split(words)
    windows = list(windowing.plan(words, subwords))
    if len(windows) != 1:  # nothing says which of several windows states a claim
        notes["passages left out, as they are empty or longer than `model.window`"] += 1
        return
    spans = candidate_spans(words.sentence, windowing.longest_span)
    gold = np.zeros((len(labels.types), *spans.shape), dtype=bool)
    for row, places in enumerate(labels.types.values()):
        for first, last in filter(None, (words.covering_words(p.start, p.end) for p in places)):
            if last - first < windowing.longest_span and spans[first, last - first]:
                gold[row, first, last - first] = True
            else:
                notes["spans left out, as they cross a sentence or `model.longest_span`"] += 1
    types = [query_tokens(tokenizer, query) for query in labels.types]
    for start in range(0, max(len(labels.claims), bool(types)), _CLAIMS_PER_PACK):
        claims = labels.claims[start : start + _CLAIMS_PER_PACK]
        yield ClaimExample(
            windowing.inputs(subwords, windows[0]),
            [query_tokens(tokenizer, claim) for claim, _ in claims],
            np.array([stated for _, stated in claims], dtype=bool),
            [] if start else types,
            spans,
            gold[:0] if start else gold,
        )


def collate(examples: Sequence[tuple[ClaimExample, int]]) -> dict[str, Any]:
    """Each example comes with the number of its claims to read jointly as well."""
    packs = []
    for example, joint_claims in examples:
        passage = example.passage["piece_ids"]
        packs.append(
            pack(passage, example.claims + example.types)
            | example.passage
            | {"stated": example.stated, "spans": example.spans, "gold_spans": example.gold_spans}
            | {
                "joint_claims": joint_claims,
                "joint_packs": [pack(joined(passage, claim), []) for claim in example.claims],
            }
        )
    counts = {
        "packed": sum(len(example.claims) for example, _ in examples),
        "joint": sum(joint_claims for _, joint_claims in examples),
        "span": sum(len(example.types) for example, _ in examples),
    }
    return {"packs": as_tensors(packs), "counts": counts}
