"""The one document model. Offsets count code points of the text; ends are exclusive."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    import networkx
    import pandas

    from spanwise.text.english.resolved import ResolvedText

MentionKind = Literal["name", "nominal", "pronoun"]
Layer = Literal["entities", "relations"]
Review = Literal["accepted", "added"]
Value = str | int | float | dict[str, int | float | str]

UNTYPED = "ENTITY"  # the label of a chain whose data set or model has no types


@dataclass(frozen=True, slots=True)
class Span:
    """The characters `text[start:end]` of a document."""

    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Mention:
    """One place where the text refers to an entity. Labelled data has no `score`."""

    start: int
    end: int
    text: str
    kind: MentionKind = "name"
    score: float | None = None


@dataclass(frozen=True, slots=True)
class Entity:
    """A thing that the text speaks of. Its mentions, in text order, are its coreference chain."""

    id: int
    name: str
    label: str
    mentions: list[Mention] = field(hash=False)


@dataclass(frozen=True, slots=True)
class Detail:
    """The entity, given by id, that completes a relation, such as the price of a purchase."""

    entity: int
    score: float | None = None


@dataclass(frozen=True, slots=True)
class Relation:
    """A fact about two entities, given by id. `property` is the Wikidata id, if there is one.

    `review` says that a person accepted the relation or added it. With None, nobody looked at it.
    """

    head: int
    tail: int
    label: str
    property: str | None = None
    score: float | None = None
    evidence: list[Span] = field(default_factory=list, hash=False)
    details: dict[str, Detail] = field(default_factory=dict, hash=False)
    review: Review | None = field(default=None, repr=False)


@dataclass(frozen=True, slots=True)
class Evidence:
    """The sentence that an answer lies in."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Answer:
    """A span that answers a question. `source` is the id of the document that it lies in.

    An answer of several spans, such as a list of names, has its further ones in `parts`. `page` is
    None where the source has no pages. In a field of that type, `value` is an ISO date, a number or
    {"amount", "currency"}, unless the text leaves it ambiguous.
    """

    start: int
    end: int
    text: str
    score: float | None = None
    source: str | int | None = None
    parts: tuple[Answer, ...] = ()
    evidence: Evidence | None = None
    page: int | None = None
    value: Value | None = field(default=None, hash=False)

    @property
    def normalised(self) -> str:
        """The value as text, such as "2024-05-03" or "1200 USD"; failing that, the span's own."""
        if isinstance(self.value, dict):
            return f"{self.value['amount']} {self.value['currency']}"
        return self.text if self.value is None else str(self.value)


@dataclass(frozen=True, slots=True)
class Record:
    """A text's fields. Each is a list, which is empty where the text does not say."""

    id: str | int | None
    fields: dict[str, list[Answer]]
    meta: dict[str, Any] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        """The record in format 1, as plain Python values."""
        from spanwise.formats.documents import record_to_dict

        return record_to_dict(self)


@dataclass(frozen=True, slots=True)
class Question:
    """A labelled question on a document. Its `answers` are alternatives; none means no answer.

    `accepted` holds further wordings that count as right. A multiple-choice question has
    `options` instead, and `choice` is the index of the right one.
    """

    question: str
    answers: list[Answer] = field(default_factory=list)
    id: str | int | None = None
    accepted: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    choice: int | None = None


@dataclass(frozen=True, slots=True)
class Classification:
    """A text's likeliest label. The `scores` sum to one, and an empty text has no label."""

    id: str | int | None
    label: str | None
    scores: dict[str, float]
    rationale: Answer | None
    meta: dict[str, Any] = field(default_factory=dict)
    text: str = field(default="", repr=False, compare=False)

    def to_pandas(self) -> pandas.DataFrame:
        """A row for each label, with its score. It needs pandas."""
        from spanwise.formats.frames import classification_frame

        return classification_frame(self)


@dataclass(frozen=True, slots=True)
class Document:
    """A text and what was found or labelled in it.

    In an extracted document, an entity's id is its index in `entities`. A source with pages gives
    the offset at which each starts in `pages`. The fields after it matter only to training data:
    `label` is the text's class, `unlabelled` names the layers that nobody annotated, which differs
    from there being nothing to find, and `annotated` narrows the entities to some kinds of mention.
    `rejected` holds the relations that a person found wrong, and `complete` says that a person read
    the whole text and added the relations that were missing.
    """

    text: str
    id: str | int | None = field(default=None, kw_only=True)
    entities: list[Entity] = field(default_factory=list, kw_only=True)
    relations: list[Relation] = field(default_factory=list, kw_only=True)
    meta: dict[str, Any] = field(default_factory=dict, kw_only=True)
    pages: tuple[int, ...] | None = field(default=None, kw_only=True, repr=False)
    label: str | None = field(default=None, kw_only=True, repr=False)
    questions: list[Question] = field(default_factory=list, kw_only=True, repr=False)
    unlabelled: frozenset[Layer] = field(default=frozenset(), kw_only=True, repr=False)
    annotated: tuple[MentionKind, ...] | None = field(default=None, kw_only=True, repr=False)
    rejected: list[Relation] = field(default_factory=list, kw_only=True, repr=False)
    complete: bool = field(default=False, kw_only=True, repr=False)

    def triples(self) -> list[tuple[str, str, str]]:
        """The relations as (head name, label, tail name)."""
        names = {entity.id: entity.name for entity in self.entities}
        return [(names[r.head], r.label, names[r.tail]) for r in self.relations]

    def page_at(self, offset: int) -> int | None:
        """The number of the page that holds a character, from 1; None if there are no pages."""
        return bisect_right(self.pages, offset) if self.pages else None

    def resolved_text(self, *, min_score: float = 0.5) -> ResolvedText:
        """The text with names in place of the pronouns that score at least `min_score`.

        The result is a string whose `original(start, end)` maps back to this document's offsets.
        """
        from spanwise.text.english.resolution import resolve_pronouns

        return resolve_pronouns(self, min_score)

    def to_dict(self) -> dict[str, Any]:
        """The document in format 1, as plain Python values."""
        from spanwise.formats.documents import document_to_dict

        return document_to_dict(self)

    def to_json(self, *, indent: int | None = None) -> str:
        """The document in format 1; on one line unless `indent` is given."""
        from spanwise.formats.records import dump_json

        return dump_json(self.to_dict(), indent=indent)

    @staticmethod
    def from_json(source: str | bytes) -> Document:
        """Read what `to_json` wrote. Raises `DataError` if it is not a valid document."""
        from spanwise.formats.documents import document_from_json

        return document_from_json(source)

    def to_networkx(self) -> networkx.MultiDiGraph:
        """A node for each entity, keyed by id, and an edge for each relation, keyed by label."""
        from spanwise.formats.graphs import document_to_networkx

        return document_to_networkx(self)

    def to_pandas(self, table: str = "relations") -> pandas.DataFrame:
        """A row for each of the "relations", "entities" or "mentions". It needs pandas."""
        from spanwise.formats.frames import document_frame

        return document_frame(self, table)

    def _repr_html_(self) -> str:
        from spanwise.view.notebook import document_to_html

        return document_to_html(self)


def best_name(mentions: list[Mention]) -> str:
    """The fullest name on one line; failing that the first nominal, or the first pronoun."""

    def rank(mention: Mention) -> tuple[bool, bool, int, bool]:
        words = len(mention.text.split()) if mention.kind == "name" else 0
        return mention.kind == "name", mention.kind == "nominal", words, not mention.text.isupper()

    return " ".join(max(mentions, key=rank).text.split())
