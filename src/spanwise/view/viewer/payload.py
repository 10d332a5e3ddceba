"""A document as the page's script reads it; `scripts/documents.js` is the other half."""

import json
import math
import re
from bisect import bisect_left
from dataclasses import replace

from spanwise.document import Document, Relation

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def pack(document: Document) -> tuple[object, object, object]:
    """What a search needs, what showing the document needs, and what only saving it needs.

    Offsets become UTF-16 units, as JavaScript counts them, and entity ids become indices.
    """
    wide = [match.start() for match in _TWO_UNITS.finditer(document.text)]
    index = {entity.id: number for number, entity in enumerate(document.entities)}

    def units(offset: int) -> int:
        return offset + bisect_left(wide, offset)

    def relation(r: Relation, review: str | None) -> list[object]:
        return [
            *(index[r.head], index[r.tail], r.label, r.property, _score(r.score), review),
            [[units(span.start), units(span.end)] for span in r.evidence],
            *([name, index[d.entity], _score(d.score)] for name, d in r.details.items()),
        ]

    words = (word for r in document.relations for word in (r.label, *r.details))
    summary = {
        "id": None if document.id is None else str(document.id),
        "text": document.text,
        "names": [entity.name for entity in document.entities],
        "predicates": list(dict.fromkeys(words)),
    }
    entities = [
        [e.label, [[units(m.start), units(m.end), m.kind, _score(m.score)] for m in e.mentions]]
        for e in document.entities
    ]
    relations = [relation(r, r.review) for r in document.relations]
    content = {
        "entities": entities,
        "relations": relations + [relation(r, "rejected") for r in document.rejected],
        "pages": [units(start) for start in document.pages or ()],
        "complete": document.complete,
    }
    opening, closing = _untouched_fields(document)
    kept = {
        "ids": None if all(own == at for own, at in index.items()) else list(index),
        "unlabelled": sorted(document.unlabelled),
        "opening": opening,
        "closing": closing,
    }
    return summary, content, kept


def _untouched_fields(document: Document) -> tuple[str, str]:
    """Those before the text and those after it, as JSON that the page never parses.

    JavaScript would round a long number, such as a post's id.
    """
    bare = replace(document, entities=[], relations=[], rejected=[], complete=False)
    fields = {k: v for k, v in bare.to_dict().items() if k not in ("text", "entities", "relations")}
    opening = {key: fields.pop(key) for key in ("format", "id")}
    return _members(opening), _members(fields)


def _members(fields: dict[str, object]) -> str:
    # In a notebook, `meta` may hold anything, such as a date, and that must not stop the view.
    return json.dumps(fields, ensure_ascii=False, default=str, skipkeys=True)[1:-1]


def _score(score: float | None) -> float | None:
    return None if score is None or not math.isfinite(score) else float(score)
