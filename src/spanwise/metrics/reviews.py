"""What a person's review says of a document's edges: true, false, or nothing."""

from collections.abc import Sequence
from dataclasses import replace

from spanwise.document import Document, Relation


def is_reviewed(document: Document) -> bool:
    return document.complete or bool(document.rejected) or any(r.review for r in document.relations)


def is_vouched_for(relation: Relation) -> bool:
    """In a reviewed file, whether a person accepted the relation or wrote it."""
    return relation.review is not None or relation.score is None


def as_one_file(documents: Sequence[Document]) -> list[Document]:
    """The documents, each of which then shows by itself what the file's reviews make of it.

    One review makes a reviewed file. There, what a person vouched for has a `review` and no
    score, and a document that nobody touched has no labelled relations.
    """
    if not any(map(is_reviewed, documents)):
        return list(documents)
    return list(map(_in_reviewed_file, documents))


def with_true_relations(document: Document) -> Document:
    """Without the relations that a review has not come to."""
    if not is_reviewed(document):
        return document
    return replace(document, relations=list(filter(is_vouched_for, document.relations)))


def unreviewed_relations(document: Document) -> list[Relation]:
    return [r for r in document.relations if not is_vouched_for(r)] if is_reviewed(document) else []


def lists_all_relations(document: Document) -> bool:
    """Whether a relation that the document lacks is false."""
    return document.complete or not is_reviewed(document)


def _in_reviewed_file(document: Document) -> Document:
    relations = [
        replace(r, review=r.review or "added", score=None) if is_vouched_for(r) else r
        for r in document.relations
    ]
    if is_reviewed(marked := replace(document, relations=relations)):
        return marked
    return replace(document, relations=[], unlabelled=document.unlabelled | {"relations"})
