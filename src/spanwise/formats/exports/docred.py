"""Documents as DocRED's articles, on spanwise's own words and sentences."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, TextIO

from spanwise.document import Document, Entity
from spanwise.formats.exports.streams import write_json
from spanwise.text.segmentation import Segmentation, segment


def write_docred(documents: Iterable[Document], stream: TextIO) -> None:
    write_json(map(_article, documents), stream, indent=None)


def _article(document: Document) -> dict[str, Any]:
    words = segment(document.text)
    tokens = [document.text[a:b] for a, b in zip(words.starts, words.ends, strict=True)]
    places = {entity.id: _places(entity, words) for entity in document.entities}
    entities = [entity for entity in document.entities if places[entity.id]]
    index = {entity.id: number for number, entity in enumerate(entities)}
    inside = {n for own in places.values() for a, b in own for n in range(a + 1, b + 1)}
    starts = [n for n in words.sentence_starts.tolist() if n not in inside]  # none cuts a mention

    def mention(entity: Entity, first: int, last: int) -> dict[str, Any]:
        sentence, span = bisect_right(starts, first) - 1, words.characters(first, last)
        return {
            "name": " ".join(document.text[span.start : span.end].split()),
            "sent_id": sentence,
            "pos": [first - starts[sentence], last + 1 - starts[sentence]],
            "type": entity.label,
        }

    labels = []
    for r in document.relations:
        cited = filter(None, (words.covering_words(span.start, span.end) for span in r.evidence))
        ends = ([bisect_right(starts, word) - 1 for word in pair] for pair in cited)
        evidence = sorted({n for first, last in ends for n in range(first, last + 1)})
        name = r.property or r.label
        labels.append({"h": index[r.head], "t": index[r.tail], "r": name, "evidence": evidence})
    return {
        "title": "" if document.id is None else str(document.id),
        "sents": [tokens[first:end] for first, end in pairwise(starts)],
        "vertexSet": [[mention(e, *place) for place in places[e.id]] for e in entities],
        "labels": labels,
    }


def _places(entity: Entity, words: Segmentation) -> list[tuple[int, int]]:
    """DocRED has only names, so other mentions stand in only where an entity has none."""
    mentions = [mention for mention in entity.mentions if mention.kind == "name"] or entity.mentions
    return list(filter(None, (words.covering_words(m.start, m.end) for m in mentions)))
