"""The requests, and for OpenAPI the shapes of the replies."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StrictInt

from spanwise.document import Answer, Document, Entity, Relation
from spanwise.errors import UsageError
from spanwise.formats.schemas import bundled_schemas

S = TypeVar("S")
Score = Annotated[
    float | None, Field(ge=0, le=1, description="By default the model's own threshold.")
]
Labels = Annotated[
    list[str] | dict[str, str] | None,
    Field(description="Names, or {name: description}. By default those that it was trained on."),
]


def _example(**fields: Any) -> ConfigDict:
    """What "Try it out" starts from, at /docs."""
    text = "Marie Curie was born in Warsaw. She moved to Paris in 1891."
    return ConfigDict(extra="forbid", json_schema_extra={"examples": [{"text": text, **fields}]})


def _no_path(schema: S) -> S:
    """The library would take any string but a bundled name for a path."""
    if isinstance(schema, str) and schema not in bundled_schemas():
        raise UsageError(
            f"`schema` must be a bundled name ({', '.join(bundled_schemas())}) or the schema "
            "itself as an object. The server reads no files."
        )
    return schema


class Text(BaseModel):
    model_config = _example()

    text: str
    id: str | StrictInt | None = None
    meta: dict[str, Any] = Field(default={}, description="It is given back as it came.")

    def document(self) -> Document:
        return Document(self.text, id=self.id, meta=self.meta)


class Extract(Text):
    min_score: Score = None
    relations: list[str] | None = Field(
        default=None, description='Only these, by label or id. "NAME=WORDING" adds one of your own.'
    )
    schema_: str | dict[str, Any] | None = Field(  # pydantic has the plain name for itself
        default=None, alias="schema", description="A bundled name or a schema itself, never a path."
    )
    check: bool = Field(default=True, description="Drop edges that their evidence does not state.")

    def safe_schema(self) -> str | dict[str, Any] | None:
        return _no_path(self.schema_)


class Paste(Extract):
    """From the page, which may give a schema as TOML, or `labels` to find in place of relations."""

    toml: str | None = None
    labels: list[str] | None = None


class Ask(Text):
    model_config = _example(question="Where was Curie born?")

    question: str
    top: int = Field(default=1, ge=1, le=100)
    always_answer: bool = False
    exhaustive: bool = Field(default=False, description="Read every passage of a long text.")
    check: bool = Field(default=True, description="Keep only answers that their sentences state.")


class Fill(Text):
    model_config = _example(
        schema={"fields": {"moved": {"ask": "When did she move?", "type": "date"}}}
    )

    schema_: str | dict[str, Any] = Field(
        alias="schema", description="A bundled name or a schema with `fields`, never a path."
    )

    def safe_schema(self) -> str | dict[str, Any]:
        return _no_path(self.schema_)


class Classify(Text):
    model_config = _example(labels=["biography", "recipe"])

    labels: Labels = None


class Find(Classify):
    model_config = _example(labels=["scientist", "city"])

    nested: bool | None = None
    min_score: Score = None


class Reply(BaseModel):
    format: int
    id: str | int | None
    meta: dict[str, Any] = {}
    warnings: list[str] = Field(default=[], description="Absent if there are none.")


class DocumentReply(Reply):
    text: str
    entities: list[Entity]
    relations: list[Relation]


class AskReply(Reply):
    question: str
    answers: list[Answer]


class FillReply(Reply):
    fields: dict[str, list[Answer]]


class Rationale(BaseModel):
    start: int
    end: int
    text: str


class ClassifyReply(Reply):
    label: str | None
    scores: dict[str, float]
    rationale: Rationale | None


class Problem(BaseModel):
    detail: str
