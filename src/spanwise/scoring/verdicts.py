"""Scoring files of verdicts on claims and pronouns as FEVER's and GAP's own scorers do."""

from collections import defaultdict
from collections.abc import Iterable, Set
from pathlib import Path

import msgspec

from spanwise.errors import DataError, warn
from spanwise.formats.datasets import DatasetReader
from spanwise.formats.datasets.claims import plain_label
from spanwise.formats.datasets.details import Claim, PronounProblem
from spanwise.formats.datasets.items import details_of, require_graded, split_lines
from spanwise.formats.files import read_text
from spanwise.metrics.claims import Verdict, score_claims
from spanwise.metrics.counts import Counts
from spanwise.metrics.pronouns import score_gap_counts


class _Row(msgspec.Struct):
    predicted_label: str
    predicted_evidence: list[tuple[str, int]] = []
    id: str | int | None = None


def score_fever(gold: Path, predictions: Path, reader: DatasetReader) -> dict[str, float]:
    """Rows pair by id where the gold ids tell the claims apart, and otherwise by position."""
    items = require_graded(reader.read(gold))
    claims = details_of(items, Claim, "claims, as in FEVER")
    rows = [record.parse(_Row) for record in reader.records(predictions)]
    if len(rows) != len(claims):
        raise DataError(f"{predictions}: it has {len(rows):,} rows for {len(claims):,} claims.")
    ids, by_id = [str(item.document.id) for item in items], {str(row.id): row for row in rows}
    if len(set(ids)) == len(ids) and all(row.id is not None for row in rows) and len(ids) > 1:
        if missing := [name for name in ids if name not in by_id]:
            raise DataError(f"{predictions}: no row has the id {missing[0]}.")
        rows = [by_id[name] for name in ids]
    if any(claim.gold is None for claim in claims):
        warn(f"{gold}: it has no groups of gold evidence, so there is no FEVER score.")
    return score_claims(
        Verdict(claim.label, claim.gold, plain_label(row.predicted_label), row.predicted_evidence)
        for claim, row in zip(claims, rows, strict=True)
    )


def score_gap(gold: Path, predictions: Path, reader: DatasetReader) -> dict[str, float]:
    """A line of predictions is an id, then TRUE or FALSE for the names A and B."""
    items = require_graded(reader.read(gold))
    if items[0].data_format != "gap":
        raise DataError(f"{gold}: this is {items[0].data_format} data. Give one of GAP's files.")
    given: dict[str, set[int]] = {}
    for number, line in enumerate(split_lines(read_text(predictions)), start=1):
        name, *verdicts = (cell.strip() for cell in line.strip().split("\t"))
        verdicts = [verdict.upper() for verdict in verdicts]
        if not name or verdicts == ["A-COREF", "B-COREF"]:
            continue
        if len(verdicts) != 2 or not set(verdicts) <= {"TRUE", "FALSE"} or name in given:
            raise DataError(
                f"{predictions}, line {number}: expected a new id, then TRUE or FALSE for A and "
                "for B, with tabs between them."
            )
        given[name] = {index for index, verdict in enumerate(verdicts) if verdict == "TRUE"}
    ids = [str(item.document.id) for item in items]
    if given.keys().isdisjoint(ids):
        raise DataError(f"{predictions}: none of its ids is that of a row of {gold}.")
    if missing := len(set(ids) - given.keys()):
        warn(f"{predictions}: rows without a prediction, each two false negatives: {missing}.")
    problems = details_of(items, PronounProblem, "one of GAP's files")
    return gap_scores(zip(problems, map(given.get, ids), strict=True))


def gap_scores(pairs: Iterable[tuple[PronounProblem, Set[int] | None]]) -> dict[str, float]:
    """Each problem with the candidates that a system accepts, or None if it was silent."""
    totals: defaultdict[str, Counts] = defaultdict(Counts)
    for problem, accepted in pairs:
        gold = set() if problem.answer is None else {problem.answer}
        counts = Counts(gold=2) if accepted is None else Counts.of_sets(gold, accepted)
        totals[str(problem.gender)] += counts
    return score_gap_counts(dict(sorted(totals.items(), reverse=True)))
