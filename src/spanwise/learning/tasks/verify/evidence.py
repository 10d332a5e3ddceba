"""Claims that are fit to learn from: no label may show in the mere number of sentences."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from spanwise.corpus.prepare.similarity import Bm25
from spanwise.errors import DataError, warn
from spanwise.formats.datasets import DatasetReader, Labelled
from spanwise.formats.datasets.details import Claim, Evidence
from spanwise.formats.datasets.items import details_of
from spanwise.metrics.claims import MOST_EVIDENCE

_FEWEST_TO_LEAK = 5


def read_claims(path: Path, reader: DatasetReader) -> list[Labelled]:
    items = reader.read(path)
    claims = details_of(items, Claim, "claims with evidence, as KGAT's lines")
    for item, claim in zip(items, claims, strict=True):
        if claim.evidence is None:
            raise DataError(
                f"{item.place}: the claim has no sentences of `evidence`. Retrieve some first; "
                "FEVER's own files only serve `spanwise score fever`."
            )
    if (label := _leaked_label(claims)) is None:
        return items
    warn(
        f"{path}: a claim without evidence is nearly always labelled {label}, which gives that "
        f"label away. So every claim is filled up to {MOST_EVIDENCE} sentences with the file's "
        "best matches."
    )
    return [replace(i, detail=c) for i, c in zip(items, with_retrieved(claims), strict=True)]


def _leaked_label(claims: list[Claim]) -> str | None:
    """The label of nine in ten claims without evidence, if those are most of its claims."""
    bare = Counter(claim.label for claim in claims if not claim.evidence)
    if not _FEWEST_TO_LEAK <= bare.total() < len(claims):
        return None
    [(label, count)] = bare.most_common(1)
    in_all = sum(claim.label == label for claim in claims)
    return label if count >= 0.9 * bare.total() and count > in_all / 2 else None


def with_retrieved(claims: list[Claim]) -> list[Claim]:
    """Each keeps its own evidence, and gets the rest by BM25 from that of all the claims."""
    pool = list(dict.fromkeys(item for claim in claims for item in claim.evidence or ()))
    index = Bm25([f"{item.page.replace('_', ' ')} {item.text}" for item in pool])
    count = min(MOST_EVIDENCE, len(pool))

    def filled(claim: Claim) -> tuple[Evidence, ...]:
        own, scores = claim.evidence or (), index.scores(claim.text)
        best = np.argpartition(-scores, count - 1)[:count]
        found = (pool[i] for i in best[np.lexsort((best, -scores[best]))])
        return tuple(dict.fromkeys([*own, *found]))[: max(count, len(own))]

    return [replace(claim, evidence=filled(claim)) for claim in claims]
