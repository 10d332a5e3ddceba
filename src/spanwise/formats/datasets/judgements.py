"""Passages with claims that they state or do not, and with the spans of types given in words."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

import msgspec

from spanwise.document import Document, Span
from spanwise.formats.datasets.details import Judgements
from spanwise.formats.datasets.items import NO_GRAPH, Labelled
from spanwise.formats.records import Record, keys_outside

_Words = Annotated[str, msgspec.Meta(pattern=r"\w")]


class _Passage(msgspec.Struct):
    text: str
    claims: list[tuple[_Words, bool]]
    types: dict[_Words, list[tuple[int, int]]] = {}
    id: str | int | None = None
    source: str | None = None


def parse_judgements(records: Iterable[Record], _: Counter[str]) -> Iterator[Labelled]:
    for record in records:
        raw = record.parse(_Passage)
        for name, places in raw.types.items():
            for start, end in places:
                if not 0 <= start < end <= len(raw.text):
                    raise record.error(
                        f"span [{start}, {end}) of the type {name!r} is not inside the text, which "
                        f"has {len(raw.text)} characters."
                    )
        types = {name: [Span(*place) for place in places] for name, places in raw.types.items()}
        document = Document(raw.text, id=raw.id, unlabelled=NO_GRAPH)
        yield Labelled(document, record.place, detail=Judgements(raw.claims, types))


def unknown_keys(fields: dict[str, Any]) -> Iterator[tuple[str, set[str]]]:
    return keys_outside(fields, _Passage, {})
