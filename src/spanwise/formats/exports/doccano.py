"""Documents as the JSON Lines of a doccano project for sequence labelling with relations."""

from collections.abc import Iterable
from typing import Any, TextIO

from spanwise.document import Document
from spanwise.formats.datasets.annotation.counting import to_utf16
from spanwise.formats.datasets.annotation.markup import BAGGAGE, baggage, markup_of
from spanwise.formats.exports.streams import write_jsonl


def write_doccano(documents: Iterable[Document], stream: TextIO) -> None:
    write_jsonl(map(_example, documents), stream)


def _example(document: Document) -> dict[str, Any]:
    markup, units = markup_of(document), to_utf16(document.text)
    ids = {mark: number for number, mark in enumerate(markup.marks)}
    return {
        "text": document.text,
        "entities": [
            {"id": n, "label": m.label, "start_offset": units(m.start), "end_offset": units(m.end)}
            for m, n in ids.items()
        ],
        "relations": [
            {"id": number, "from_id": ids[source], "to_id": ids[target], "type": label}
            for number, (source, target, label) in enumerate(markup.links)
        ],
        BAGGAGE: baggage(document),
    }
