"""What the parsers of data sets give back, and the steps that several of them share."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from spanwise.document import Document, Entity, Layer, Mention
from spanwise.errors import DataError
from spanwise.formats.datasets.chains import TokenSheet
from spanwise.formats.datasets.details import Detail
from spanwise.text.prose import tokens_to_prose

D = TypeVar("D", bound=Detail)
Items = TypeVar("Items", bound="Sequence[Labelled]")
NO_GRAPH: frozenset[Layer] = frozenset(["entities", "relations"])


@dataclass(frozen=True, slots=True)
class Labelled:
    """`descriptions` holds labels that the format itself names or describes.

    A record of a benchmark's test file, whose answers are hidden, is not `graded`.
    """

    document: Document
    place: str
    descriptions: Mapping[str, str] = field(default_factory=dict)
    data_format: str = ""
    sheet: TokenSheet | None = None
    detail: Detail | None = None
    graded: bool = True


def require_graded(items: Items) -> Items:
    if hidden := next((item for item in items if not item.graded), None):
        raise DataError(
            f"{hidden.place}: the record has no label or `answers`, so it can neither teach nor "
            "score. For a test file, use `spanwise predict`."
        )
    return items


def details_of(items: Sequence[Labelled], kind: type[D], wanted: str) -> list[D]:
    """`wanted` says in words what the task reads."""
    for item in items:
        if not isinstance(item.detail, kind):
            raise DataError(f"{item.place}: this is {item.data_format} data. Give {wanted}.")
    return [item.detail for item in items if isinstance(item.detail, kind)]


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, which also cuts at characters that a token may hold."""
    return re.split(r"\r\n|\r|\n", text)


def filled_lines(text: str) -> list[tuple[int, str]]:
    """The lines that are not blank, each with its number in the file."""
    return [(n, line) for n, line in enumerate(split_lines(text), start=1) if line.strip()]


def tagged_text(text: str, spans: Iterable[tuple[int, int, str]], place: str) -> Document:
    """A document in which each labelled span of characters is an entity of its own."""
    entities = []
    for index, (start, end, label) in enumerate(sorted(set(spans))):
        if not 0 <= start < end <= len(text):
            raise DataError(
                f"{place}: span [{start}, {end}) is not inside the text, which has {len(text)} "
                "characters."
            )
        mention = Mention(start, end, text[start:end])
        entities.append(Entity(index, " ".join(mention.text.split()), label, [mention]))
    return Document(text, entities=entities, unlabelled=frozenset(["relations"]))


def tagged_tokens(
    tokens: Sequence[str], spans: Iterable[tuple[int, int, str]], place: str
) -> Document:
    """As `tagged_text`, for spans of tokens with exclusive ends."""
    text, [places] = tokens_to_prose([tokens])
    characters = []
    for start, end, label in spans:
        if not 0 <= start < end <= len(tokens):
            raise DataError(
                f"{place}: span [{start}, {end}) is not inside the sentence, which has "
                f"{len(tokens)} tokens."
            )
        characters.append((places[start].start, places[end - 1].end, label))
    return tagged_text(text, characters, place)
