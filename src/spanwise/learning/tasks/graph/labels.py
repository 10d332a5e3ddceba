"""The labels of a new model: those of its data, and those that it inherits from its base."""

from collections.abc import Sequence
from dataclasses import replace

from spanwise.document import Document, Relation
from spanwise.errors import DataError
from spanwise.formats.labels import distinct_labels
from spanwise.formats.wikidata import PROPERTY_LABELS
from spanwise.metrics.reviews import with_true_relations
from spanwise.runtime.extraction.graph_settings import RelationType


def relation_index(types: Sequence[RelationType], relation: Relation | RelationType) -> int | None:
    """Match by Wikidata id, or else by label, since a corrected document may leave the id out."""
    ids = [known.property for known in types]
    if relation.property and relation.property in ids:
        return ids.index(relation.property)
    labels = [known.label for known in types]
    return labels.index(relation.label) if relation.label in labels else None


def in_terms_of(types: Sequence[RelationType], document: Document) -> Document:
    """The gold document with its relations spelled as the model spells them."""

    def respelled(relation: Relation) -> Relation:
        index = relation_index(types, relation)
        known = relation if index is None else types[index]
        return replace(relation, label=known.label, property=known.property)

    return replace(
        document,
        relations=list(map(respelled, document.relations)),
        rejected=list(map(respelled, document.rejected)),
    )


def entity_labels(documents: Sequence[Document], inherited: Sequence[str]) -> list[str]:
    """Data that uses any of the base's labels extends them; other data replaces them."""
    found = {entity.label for document in documents for entity in document.entities}
    kept = [] if found and found.isdisjoint(inherited) else list(inherited)
    return distinct_labels(kept + sorted(found.difference(kept)))


def relation_types(
    documents: Sequence[Document], inherited: Sequence[RelationType]
) -> list[RelationType]:
    """As `entity_labels`."""
    true = (r for document in documents for r in with_true_relations(document).relations)
    distinct = {RelationType(r.label, r.property) for r in true}
    found = sorted(distinct, key=lambda kind: (kind.property is None, kind.label, kind.property))
    unrelated = bool(found) and all(relation_index(inherited, kind) is None for kind in found)
    types = [] if unrelated else list(inherited)
    for kind in found:
        if relation_index(types, kind) is None:
            types.append(kind)
    distinct_labels([kind.label for kind in types])
    return types


def check_properties(document: Document, place: str) -> None:
    """A corrected label with the old Wikidata id left in place would be trained as the old one."""
    for relation in document.relations:
        meant = PROPERTY_LABELS.get(relation.property or "", relation.label)
        if relation.label not in (meant, relation.property):
            raise DataError(
                f"{place}: a relation has the label {relation.label!r}, but its property "
                f"{relation.property} is {meant!r}. Correct or remove `property`."
            )
