"""The requests, and for OpenAPI the shapes of the replies."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StrictInt

from spanwise.document import Answer, Document, Entity, Relation

Score = Annotated[
    float | None, Field(ge=0, le=1, description="By default the model's own threshold.")
]
Labels = Annotated[
    list[str] | dict[str, str] | None,
    Field(description="Names, or {name: description}. By default those that it was trained on."),
]


class Text(BaseModel):
    model_config = ConfigDict(extra="forbid")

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


class Ask(Text):
    question: str
    top: int = Field(default=1, ge=1, le=100)
    always_answer: bool = False


class Classify(Text):
    labels: Labels = None


class Find(Classify):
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
