"""The FEVER score: a right label counts only with a whole group of its evidence."""

from collections.abc import Collection, Hashable, Iterable, Sequence, Set
from typing import NamedTuple

from spanwise.metrics.counts import Counts

UNVERIFIABLE = "NOT ENOUGH INFO"
MOST_EVIDENCE = 5


class Verdict(NamedTuple):
    """`groups` is None where the data does not say which sentences prove the label."""

    gold: str | None
    groups: Collection[Set[Hashable]] | None
    label: str | None
    evidence: Sequence[Hashable]


def score_claims(verdicts: Iterable[Verdict]) -> dict[str, float]:
    rows = list(verdicts)
    scores = {"accuracy": 100 * sum(row.label == row.gold for row in rows) / len(rows)}
    if any(row.groups is None for row in rows):
        return scores
    proved, evidence = 0, Counts()
    for gold, groups, label, given in rows:
        cited = given[:MOST_EVIDENCE]
        complete = any(group <= set(cited) for group in groups or ())
        proved += label == gold and (complete or gold == UNVERIFIABLE)
        if gold != UNVERIFIABLE:
            hits = [any(item in group for group in groups or ()) for item in cited]
            # The official scorer gives full precision for citing nothing.
            evidence += Counts(sum(hits) / len(hits) if hits else 1, 1, complete or not groups, 1)
    return {
        "fever_score": 100 * proved / len(rows),
        **scores,
        "evidence_precision": evidence.precision,
        "evidence_recall": evidence.recall,
        "evidence_f1": evidence.f1,
    }
