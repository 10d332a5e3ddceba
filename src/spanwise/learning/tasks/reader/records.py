"""Labelled documents, each with the labels of the data set that it belongs to."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from spanwise.document import Document
from spanwise.errors import DataError
from spanwise.formats.datasets import Labelled
from spanwise.formats.datasets.details import GlueRow
from spanwise.formats.labels import distinct_labels
from spanwise.learning.training.spool import Spool
from spanwise.metrics.labels import labelled_spans

_COREFERENCE_FORMATS = {"conll": "coref", "gap": "graph"}  # CorefUD has types, which it can learn


@dataclass(frozen=True, slots=True)
class ReaderRecord:
    """Only a data set's own labels are asked of its texts: it says nothing about any other."""

    document: Document
    place: str
    data_format: str
    entity_labels: Mapping[str, str]  # to their descriptions; empty if entities are not annotated
    class_labels: Mapping[str, str]
    nested: bool
    graded: bool = True
    glue_row: GlueRow | None = None

    def described(self, first: Mapping[str, str], last: Mapping[str, str]) -> Self:
        """With the descriptions of `first`, or else its own, or else those of `last`."""
        entity_labels, class_labels = (
            {name: first.get(name) or own or last.get(name, "") for name, own in labels.items()}
            for labels in (self.entity_labels, self.class_labels)
        )
        return replace(self, entity_labels=entity_labels, class_labels=class_labels)


def reader_records(items: Sequence[Labelled]) -> Sequence[ReaderRecord]:
    descriptions: dict[str, str] = {}
    classes: set[str] = set()
    types: set[str] = set()
    asks = nested = False
    for item in items:
        if (name := item.data_format) in _COREFERENCE_FORMATS:
            raise DataError(
                f"{item.place}: {name} data labels coreference, which a reader does not learn. "
                f"It suits the task `{_COREFERENCE_FORMATS[name]}`."
            )
        document = item.document
        descriptions |= item.descriptions
        classes |= set() if document.label is None else {document.label}
        types |= {label for _, label in labelled_spans(document)}
        asks, nested = asks or bool(document.questions), nested or _has_nested_spans(document)
    entity_labels, class_labels = (
        {name: descriptions.get(name, "") for name in distinct_labels(sorted(names))}
        for names in (types | descriptions.keys() - classes, classes)
    )
    if not (entity_labels or class_labels or asks):
        raise DataError(f"{items[0].place}: no record has any `entities`, `questions` or `label`.")
    return Spool(
        ReaderRecord(
            item.document,
            item.place,
            item.data_format,
            {} if "entities" in item.document.unlabelled else entity_labels,
            {} if item.document.label is None else class_labels,
            nested,
            item.graded,
            item.detail if isinstance(item.detail, GlueRow) else None,
        )
        for item in items
    )


def sample_shots(
    records: Sequence[ReaderRecord], shots: int, random: np.random.Generator
) -> list[ReaderRecord]:
    """For each label, `shots` texts that have it; and `shots` questions."""
    questions = [(i, n) for i, r in enumerate(records) for n in range(len(r.document.questions))]
    asked = {questions[i] for i in random.permutation(len(questions))[:shots]}
    with_questions = {index for index, _ in asked}
    taken: Counter[str] = Counter()
    sample = []
    for index in random.permutation(len(records)).tolist():
        document = records[index].document
        labels = {label for _, label in labelled_spans(document)}
        labels |= set() if document.label is None else {document.label}
        needed = sorted((x for x in labels if taken[x] < shots), key=lambda x: (taken[x], x))
        taken.update(needed[:1])  # a text counts for one label, the one with the fewest
        if needed or index in with_questions:
            kept = [q for n, q in enumerate(document.questions) if (index, n) in asked]
            sample.append(replace(records[index], document=replace(document, questions=kept)))
    return sample


def _has_nested_spans(document: Document) -> bool:
    spans = sorted({span for span, _ in labelled_spans(document)})
    return any(start < end for (_, end), (start, _) in pairwise(spans))
