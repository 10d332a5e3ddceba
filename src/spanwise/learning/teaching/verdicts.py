"""What a corrected document says of an edge: that it is stated, that it is not, or nothing."""

from collections.abc import Iterable
from dataclasses import dataclass

from spanwise.document import Document, Relation
from spanwise.metrics.reviews import is_vouched_for
from spanwise.schema import Schema

Edge = tuple[int, int, str]  # head, tail and label


@dataclass(frozen=True, slots=True)
class Verdicts:
    """A symmetric edge is listed in both directions."""

    stated: dict[Edge, Relation]
    rejected: set[Edge]
    unreviewed: set[Edge]
    complete: bool

    def is_false(self, edge: Edge) -> bool:
        if edge in self.stated or edge in self.unreviewed:
            return False
        return self.complete or edge in self.rejected


def verdicts_of(document: Document, schema: Schema, *, reviewed: bool) -> Verdicts:
    """In a file that nobody `reviewed` in the viewer, the relations are all the true ones."""
    symmetric = {relation.name for relation in schema.relations if relation.symmetric}

    def edges(relations: Iterable[Relation]) -> dict[Edge, Relation]:
        return {
            (head, tail, r.label): r
            for r in relations
            for head, tail in [(r.head, r.tail), *[(r.tail, r.head)] * (r.label in symmetric)]
        }

    def is_stated(relation: Relation) -> bool:
        return not reviewed or is_vouched_for(relation)

    return Verdicts(
        edges(filter(is_stated, document.relations)),
        set(edges(document.rejected)),
        set(edges(r for r in document.relations if not is_stated(r))),
        document.complete if reviewed else "relations" not in document.unlabelled,
    )
