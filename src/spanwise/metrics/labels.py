"""Micro and per-label F1 of labelled spans, and the accuracy of classes."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Set

from spanwise.document import Document
from spanwise.metrics.counts import Counts

Labelled = tuple[Hashable, str]  # what has the label, and the label
Directed = tuple[str, bool]  # a relation, and whether it runs from the object to the subject


def labelled_spans(document: Document) -> set[tuple[tuple[int, int], str]]:
    """Pronouns are no entities of a type, so they are left out."""
    return {
        ((mention.start, mention.end), entity.label)
        for entity in document.entities
        for mention in entity.mentions
        if mention.kind != "pronoun"
    }


def score_entities(pairs: Iterable[tuple[Set[Labelled], Set[Labelled]]]) -> dict[str, float]:
    """Exact span and label, for (gold, predicted) sets."""
    by_label = _counts_by_label(pairs)
    total = sum(by_label.values(), Counts())
    each = {f"entity_f1/{label}": counts.f1 for label, counts in by_label.items()}
    return total.scores("entity") | each


def score_classes(pairs: Iterable[tuple[str, str | None]]) -> dict[str, float]:
    by_label = _counts_by_label(
        ({(0, gold)}, set() if predicted is None else {(0, predicted)}) for gold, predicted in pairs
    )
    return {
        "accuracy": sum(by_label.values(), Counts()).recall,
        **{f"class_f1/{label}": counts.f1 for label, counts in by_label.items()},
    }


def score_relation_classes(
    pairs: Iterable[tuple[Directed | None, Directed | None]],
) -> dict[str, float]:
    """For (gold, predicted), where None is no relation.

    `relation_f1` is TACRED's micro F1. `macro_f1` is SemEval's mean over the gold relations, to
    which both directions of one count, though only the right direction is right.
    """
    by_label = _counts_by_label((_as_set(gold), _as_set(predicted)) for gold, predicted in pairs)
    total = sum(by_label.values(), Counts())
    each = [counts.f1 for counts in by_label.values() if counts.gold]
    return total.scores("relation") | {"macro_f1": sum(each) / max(len(each), 1)}


def _as_set(relation: Directed | None) -> set[Labelled]:
    return {(relation[1], relation[0])} if relation else set()


def _counts_by_label(pairs: Iterable[tuple[Set[Labelled], Set[Labelled]]]) -> dict[str, Counts]:
    totals: defaultdict[str, Counts] = defaultdict(Counts)
    for gold, predicted in pairs:
        for label in {label for _, label in gold | predicted}:
            sides = ({item for item in side if item[1] == label} for side in (gold, predicted))
            totals[label] += Counts.of_sets(*sides)
    return dict(sorted(totals.items()))
