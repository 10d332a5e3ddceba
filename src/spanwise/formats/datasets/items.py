"""What the parsers of data sets give back, and the steps that several of them share."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from spanwise.document import Document, Entity, Layer, Mention
from spanwise.errors import DataError
from spanwise.formats.datasets.chains import TokenSheet
from spanwise.text.prose import tokens_to_prose

NO_GRAPH: frozenset[Layer] = frozenset(["entities", "relations"])


@dataclass(frozen=True, slots=True)
class Labelled:
    """`descriptions` holds labels that the format itself names or describes."""

    document: Document
    place: str
    descriptions: Mapping[str, str] = field(default_factory=dict)
    data_format: str = ""
    sheet: TokenSheet | None = None


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, which also cuts at characters that a token may hold."""
    return re.split(r"\r\n|\r|\n", text)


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
