"""Scoring files of predicted relations as DocRED's and TACRED's own scorers do."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import msgspec

from spanwise.errors import DataError, warn
from spanwise.formats.datasets import DatasetReader, Labelled
from spanwise.formats.datasets.docred import Fact, official_facts
from spanwise.formats.datasets.items import split_lines
from spanwise.formats.datasets.sentence_pairs import pair_relation, parse_label
from spanwise.formats.files import read_text
from spanwise.metrics.counts import Counts
from spanwise.metrics.labels import score_relation_classes


class _Row(msgspec.Struct):
    title: str
    h_idx: int
    t_idx: int
    r: str
    evidence: list[int] = []


def score_docred(
    gold: Path, predictions: Path, reader: DatasetReader, *, train: Path | None = None
) -> dict[str, float]:
    """Repeated rows count once. Ign F1 needs `train`."""
    wanted: dict[tuple[str | None, Fact], set[int]] = {}
    names = {}
    for record in reader.records(gold):
        title, facts, entities = official_facts(record)
        if title in names:
            raise record.error(f"the title {title!r} is repeated, and rows are matched by title.")
        wanted |= {(title, fact): evidence for fact, evidence in facts.items()}
        names[title] = entities
    given: dict[tuple[str | None, Fact], set[int]] = {}
    for record in reader.records(predictions):
        row = record.parse(_Row)
        given.setdefault((row.title, (row.h_idx, row.t_idx, row.r)), set(row.evidence))
    if strangers := {title for title, _ in given} - names.keys():
        warn(f"{predictions}: unknown titles, whose rows count as wrong: {len(strangers)}.")

    right = wanted.keys() & given.keys()
    counts = Counts.of_sets(wanted.keys(), given.keys())
    scores = counts.scores("relation")
    if train:
        seen = {
            named
            for _, facts, entities in map(official_facts, reader.records(train))
            for fact in facts
            for named in _named(fact, entities)
        }
        known = sum(not seen.isdisjoint(_named(fact, names[title])) for title, fact in right)
        scores["relation_ign_f1"] = counts.ignoring(known).f1
    cited = sum(len(wanted[key] & given[key]) for key in right)
    evidence = Counts(cited, sum(map(len, given.values())), cited, sum(map(len, wanted.values())))
    return scores | ({"official_evidence_f1": evidence.f1} if evidence.gold else {})


def score_tacred(
    gold: Path, predictions: Path, reader: DatasetReader, *, negative_label: str | None = None
) -> dict[str, float]:
    """A line of predictions is a label, in the gold data's order, or an id and a label."""
    documents = [item.document for item in read_pairs(gold, reader)]
    lines = [line.strip() for line in split_lines(read_text(predictions)) if line.strip()]
    if len(lines) != len(documents):
        raise DataError(
            f"{predictions}: it has {len(lines)} lines for {len(documents)} gold sentences."
        )
    ids = [str(n if document.id is None else document.id) for n, document in enumerate(documents)]
    rows = [line.split("\t" if "\t" in line else None, maxsplit=1) for line in lines]
    if all(len(row) == 2 for row in rows) and ("\t" in lines[0] or rows[0][0] in ids):
        by_id = {name.strip(): label.strip() for name, label in rows}
        if missing := [name for name in ids if name not in by_id]:
            raise DataError(f"{predictions}: no line has the id {missing[0]!r}.")
        in_order = [name.strip() for name, _ in rows] == ids  # then ids may even repeat
        lines = [label.strip() for _, label in rows] if in_order else [by_id[name] for name in ids]
    wanted = [pair_relation(document, negative_label) for document in documents]
    given = [parse_label(line, negative_label) for line in lines]
    if strange := sorted({r[0] for r in given if r} - {r[0] for r in wanted if r}):
        warn(f"{predictions}: labels that no gold sentence has, as {strange[0]!r}: {len(strange)}.")
    return score_relation_classes(zip(wanted, given, strict=True))


def read_pairs(path: Path, reader: DatasetReader, *, labelled: bool = True) -> list[Labelled]:
    """Records that each have a subject, an object and at most one relation between them."""
    items = reader.read(path)
    for item in items:
        document = item.document
        if [len(e.mentions) for e in document.entities] != [1, 1] or len(document.relations) > 1:
            raise DataError(
                f"{item.place}: a record needs two entities of one mention each, and at most one "
                "relation, as in TACRED and SemEval. Whole documents suit the task `relations`."
            )
        if labelled and "relations" in document.unlabelled:
            raise DataError(f"{item.place}: the record has no label.")
    return items


def _named(fact: Fact, names: list[set[str]]) -> Iterator[tuple[str, str, str]]:
    return product(names[fact[0]], names[fact[1]], [fact[2]])
