"""Documents cut and joined into the shapes that users' windows have and data sets lack.

A model that has seen only whole abstracts takes the first name of a window for its topic, is
unsure of the window's last positions, and loses names in text that repeats itself.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from spanwise.document import Document, Entity, Relation, Span
from spanwise.metrics.reviews import is_reviewed
from spanwise.text.segmentation import segment
from spanwise.text.windows import Windowing

_LONGEST_EXCERPT = 3  # sentences
_REPEATED_EXCERPTS = 0.25


def join_some(
    documents: Sequence[Document], windowing: Windowing, share: float, random: np.random.Generator
) -> list[Document]:
    """The documents, with up to `share` of them joined in pairs that fit one window.

    A reviewed document is neither joined nor cut, since its review is of the text as it stands.
    """
    drawn = random.permutation(len(documents))[: int(share * len(documents))].tolist()
    lengths = {index: _n_subwords(documents[index], windowing) for index in drawn}
    waiting = sorted(drawn, key=lengths.__getitem__)
    result = dict(enumerate(documents))
    while len(waiting) > 1:
        longest, shortest = waiting.pop(), waiting[0]
        one, other = documents[longest], documents[shortest]
        alike = (one.unlabelled, one.annotated) == (other.unlabelled, other.annotated)
        plain = not is_reviewed(one) and not is_reviewed(other)
        if alike and plain and lengths[longest] + lengths[shortest] < windowing.capacity:
            pair = sorted([longest, waiting.pop(0)])
            result[pair[0]] = join([documents[index] for index in pair])
            del result[pair[1]]
    return list(result.values())


def excerpts(
    documents: Sequence[Document], windowing: Windowing, share: float, random: np.random.Generator
) -> Iterator[Document]:
    """A few sentences from `share` of the documents, some of them repeated many times."""
    for index in random.permutation(len(documents))[: int(share * len(documents))].tolist():
        words = segment(documents[index].text)
        n_sentences = len(words.sentence_starts) - 1
        if n_sentences and not is_reviewed(documents[index]):
            first = int(random.integers(n_sentences))
            last = min(first + int(random.integers(_LONGEST_EXCERPT)), n_sentences - 1)
            span = Span(words.sentence_span(first).start, words.sentence_span(last).end)
            part = excerpt(documents[index], span)
            most = max(windowing.capacity // (_n_subwords(part, windowing) + 1), 1)
            repeated = random.random() < _REPEATED_EXCERPTS
            yield join([part] * int(random.integers(most // 2, most) + 1)) if repeated else part


def join(documents: Sequence[Document]) -> Document:
    """One document of paragraphs. Entities of one name and label become one entity.

    Those without a real name do so only where a text repeats itself.
    """
    text, relations = "", []
    entities: dict[int, Entity] = {}
    earlier: dict[tuple[str, str | int], int] = {}
    for document in documents:
        moved = _shifted(document, len(text))
        text += document.text + "\n\n"
        ids: dict[int, int] = {}
        keys = {
            e.id: (e.name, e.label)
            if any(m.kind == "name" for m in e.mentions)
            else (document.text, e.id)
            for e in moved.entities
        }
        for entity in moved.entities:
            new_id = earlier.get(keys[entity.id])
            new_id = len(entities) if new_id is None or new_id in ids.values() else new_id
            known = entities[new_id].mentions if new_id in entities else []
            entities[new_id] = replace(entity, id=new_id, mentions=known + entity.mentions)
            ids[entity.id] = new_id
        earlier |= {key: ids[entity_id] for entity_id, key in keys.items()}
        relations += [replace(r, head=ids[r.head], tail=ids[r.tail]) for r in moved.relations]
    return replace(documents[0], text=text, entities=list(entities.values()), relations=relations)


def excerpt(document: Document, span: Span) -> Document:
    """The span's text with the mentions inside it, and the relations that it still supports."""

    def inside(start: int, end: int) -> bool:
        return span.start <= start and end <= span.end

    entities = [
        replace(entity, mentions=mentions)
        for entity in document.entities
        if (mentions := [m for m in entity.mentions if inside(m.start, m.end)])
    ]
    present = {entity.id for entity in entities}
    relations: list[Relation] = []
    for relation in document.relations:
        evidence = [
            Span(max(cited.start, span.start), min(cited.end, span.end))
            for cited in relation.evidence
            if cited.start < span.end and span.start < cited.end
        ]
        if {relation.head, relation.tail} <= present and (evidence or not relation.evidence):
            relations.append(replace(relation, evidence=evidence))
    part = replace(document, entities=entities, relations=relations)
    return replace(_shifted(part, -span.start), text=document.text[span.start : span.end])


def _shifted(document: Document, by: int) -> Document:
    entities = [
        replace(e, mentions=[replace(m, start=m.start + by, end=m.end + by) for m in e.mentions])
        for e in document.entities
    ]
    relations = [
        replace(r, evidence=[Span(span.start + by, span.end + by) for span in r.evidence])
        for r in document.relations
    ]
    return replace(document, entities=entities, relations=relations)


def _n_subwords(document: Document, windowing: Windowing) -> int:
    return len(windowing.tokenizer.split(segment(document.text)).ids)
