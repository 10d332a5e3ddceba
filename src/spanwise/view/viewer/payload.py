"""A document as the page's script reads it; `scripts/documents.js` is the other half."""

import math
import re
from bisect import bisect_left

from spanwise.document import Document

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def pack(document: Document) -> tuple[object, object]:
    """What a list or a search needs, and the rest, which is parsed only to show the document.

    Offsets become UTF-16 units, as JavaScript counts them, and entity ids become indices.
    """
    wide = [match.start() for match in _TWO_UNITS.finditer(document.text)]
    index = {entity.id: number for number, entity in enumerate(document.entities)}

    def units(offset: int) -> int:
        return offset + bisect_left(wide, offset)

    words = (word for r in document.relations for word in (r.label, *r.details))
    summary = {
        "id": None if document.id is None else str(document.id),
        "text": document.text,
        "names": [entity.name for entity in document.entities],
        "predicates": list(dict.fromkeys(words)),
        "relationCount": len(document.relations),
    }
    entities = [
        [e.label, [[units(m.start), units(m.end), m.kind, _score(m.score)] for m in e.mentions]]
        for e in document.entities
    ]
    relations = [
        [
            *(index[r.head], index[r.tail], r.label, r.property, _score(r.score)),
            [[units(span.start), units(span.end)] for span in r.evidence],
            *([name, index[d.entity], _score(d.score)] for name, d in r.details.items()),
        ]
        for r in document.relations
    ]
    pages = [units(start) for start in document.pages or ()]
    return summary, {"entities": entities, "relations": relations, "pages": pages}


def _score(score: float | None) -> float | None:
    return None if score is None or not math.isfinite(score) else round(float(score), 4)
