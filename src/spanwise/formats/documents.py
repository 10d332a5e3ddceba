"""Format 1: the JSON of a document, as output and as training data."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Annotated, Any

import msgspec

from spanwise.document import (
    Answer,
    Classification,
    Detail,
    Document,
    Entity,
    Evidence,
    Layer,
    Mention,
    MentionKind,
    Question,
    Relation,
    Review,
    Span,
    best_name,
)
from spanwise.document import Record as FilledRecord
from spanwise.errors import DataError
from spanwise.formats.encodings import decode
from spanwise.formats.records import Record, keys_outside, parse_records

FORMAT = 1

_Label = Annotated[str, msgspec.Meta(min_length=1)]


class _Span(msgspec.Struct):
    start: int
    end: int
    text: str | None = None


class _Mention(_Span):
    kind: MentionKind | None = None
    score: float | None = None


class _Entity(msgspec.Struct):
    label: _Label
    mentions: Annotated[list[_Mention], msgspec.Meta(min_length=1)]
    id: int | None = None
    name: str | None = None


class _Detail(msgspec.Struct):
    entity: int
    score: float | None = None


class _Relation(msgspec.Struct):
    head: int
    tail: int
    label: _Label
    property: str | None = None
    score: float | None = None
    evidence: list[_Span] | None = None
    details: dict[_Label, _Detail] | None = None
    review: Review | None = None


class _Answer(_Span):
    score: float | None = None
    source: str | int | None = None
    parts: list[_Span | str] = []
    evidence: _Span | None = None
    page: int | None = None


class _Question(msgspec.Struct):
    question: _Label
    answers: list[_Answer | str | Annotated[list[str], msgspec.Meta(min_length=1)]] | None = None
    id: str | int | None = None
    accepted: list[str] = []
    options: list[str] = []
    choice: int | None = None


class _Document(msgspec.Struct):
    text: str
    format: int = FORMAT
    id: str | int | None = None
    entities: list[_Entity] | None = None
    relations: list[_Relation] | None = None
    annotated: list[MentionKind] | None = None
    meta: dict[str, Any] | None = None
    label: _Label | int | float | None = None
    questions: list[_Question] | None = None
    pages: tuple[int, ...] | None = None
    rejected: list[_Relation] | None = None
    complete: bool | None = None


_CHILDREN: dict[str, type[msgspec.Struct]] = {
    "entities": _Entity,
    "mentions": _Mention,
    "relations": _Relation,
    "rejected": _Relation,
    "evidence": _Span,
    "questions": _Question,
    "answers": _Answer,
    "parts": _Span,
}


def document_to_dict(document: Document) -> dict[str, Any]:
    fields: dict[str, Any] = {"format": FORMAT, "id": document.id, "text": document.text}
    if document.pages is not None:
        fields["pages"] = list(document.pages)
    if "entities" not in document.unlabelled:
        fields["entities"] = list(map(_entity_to_dict, document.entities))
    if "relations" not in document.unlabelled:
        fields["relations"] = list(map(_relation_to_dict, document.relations))
    if document.rejected:
        fields["rejected"] = list(map(_relation_to_dict, document.rejected))
    if document.complete:
        fields["complete"] = True
    if document.annotated is not None:
        fields["annotated"] = list(document.annotated)
    if document.label is not None:
        fields["label"] = document.label
    if document.questions:
        fields["questions"] = [
            asdict(question) | {"answers": list(map(_answer_to_dict, question.answers))}
            for question in document.questions
        ]
    return fields | _meta(document.meta)


def answers_to_dict(asked: Document, question: str, answers: list[Answer]) -> dict[str, Any]:
    """What `ask` writes. The id and meta are those of `asked`."""
    rows = [{"source": answer.source} | _answer_to_dict(answer) for answer in answers]
    fields = {"format": FORMAT, "id": asked.id, "question": question, "answers": rows}
    return fields | _meta(asked.meta)


def record_to_dict(record: FilledRecord) -> dict[str, Any]:
    def item(answer: Answer) -> dict[str, Any]:
        return {key: value for key, value in _answer_to_dict(answer).items() if key != "source"}

    fields = {name: list(map(item, answers)) for name, answers in record.fields.items()}
    return {"format": FORMAT, "id": record.id, "fields": fields} | _meta(record.meta)


def classification_to_dict(result: Classification) -> dict[str, Any]:
    rationale = result.rationale and _span_to_dict(result.rationale)
    fields = {"format": FORMAT, "id": result.id, "label": result.label, "scores": result.scores}
    return fields | {"rationale": rationale} | _meta(result.meta)


def _entity_to_dict(entity: Entity) -> dict[str, Any]:
    mentions = [
        {"start": m.start, "end": m.end, "text": m.text, "kind": m.kind, "score": m.score}
        for m in entity.mentions
    ]
    return {"id": entity.id, "name": entity.name, "label": entity.label, "mentions": mentions}


def _relation_to_dict(r: Relation) -> dict[str, Any]:
    fields = {"head": r.head, "tail": r.tail, "label": r.label, "property": r.property}
    evidence = [{"start": span.start, "end": span.end} for span in r.evidence]
    details = {"details": {name: asdict(d) for name, d in r.details.items()}} if r.details else {}
    review = {"review": r.review} if r.review else {}
    return fields | {"score": r.score, "evidence": evidence} | details | review


def _answer_to_dict(answer: Answer) -> dict[str, Any]:
    fields = _span_to_dict(answer) | {"score": answer.score, "source": answer.source}
    further = {
        "parts": list(map(_span_to_dict, answer.parts)) or None,
        "evidence": answer.evidence and asdict(answer.evidence),
        "page": answer.page,
        "value": answer.value,
    }
    return fields | {key: value for key, value in further.items() if value is not None}


def _span_to_dict(span: Answer) -> dict[str, Any]:
    return {"start": span.start, "end": span.end, "text": span.text}


def _meta(meta: dict[str, Any]) -> dict[str, Any]:
    return {"meta": meta} if meta else {}


def document_from_json(source: str | bytes) -> Document:
    text = source if isinstance(source, str) else decode(source, "JSON")
    records = list(parse_records(text, "JSON"))
    if len(records) != 1:
        raise DataError(f"JSON: expected one document, found {len(records)}.")
    if isinstance(records[0], DataError):
        raise records[0]
    return parse_document(records[0])


def parse_document(record: Record) -> Document:
    """Check a record against the format and its text. Unknown keys are passed over."""
    version = record.fields.get("format")
    if isinstance(version, int) and version != FORMAT:
        raise record.error(
            f"the document has format {version}, and this spanwise reads format {FORMAT}. "
            "Upgrade spanwise."
        )
    raw = record.parse(_Document)
    entities = [_entity(record, raw.text, e, i) for i, e in enumerate(raw.entities or [])]
    _check_distinct(record, entities)
    ids = {entity.id for entity in entities}
    layers: dict[Layer, Any] = {"entities": raw.entities, "relations": raw.relations}
    return Document(
        raw.text,
        id=raw.id,
        entities=entities,
        relations=[_relation(record, raw.text, r, ids) for r in raw.relations or []],
        meta=raw.meta or {},
        pages=raw.pages,
        label=None if raw.label is None else str(raw.label),
        questions=[_question(record, raw.text, question) for question in raw.questions or []],
        unlabelled=frozenset(layer for layer, value in layers.items() if value is None),
        annotated=None if raw.annotated is None else tuple(raw.annotated),
        rejected=[_relation(record, raw.text, r, ids) for r in raw.rejected or []],
        complete=bool(raw.complete),
    )


def unknown_keys(fields: dict[str, Any]) -> Iterator[tuple[str, set[str]]]:
    return keys_outside(fields, _Document, _CHILDREN)


def joined_answer(spans: Sequence[Answer]) -> Answer:
    """One answer that has all of these spans."""
    return replace(spans[0], parts=tuple(spans[1:]))


def _entity(record: Record, text: str, raw: _Entity, position: int) -> Entity:
    by_span = {
        (m.start, m.end): Mention(
            m.start, m.end, _quote(record, text, m), m.kind or "name", m.score
        )
        for m in raw.mentions
    }
    mentions = [by_span[span] for span in sorted(by_span)]
    entity_id = position if raw.id is None else raw.id
    return Entity(entity_id, raw.name or best_name(mentions), raw.label, mentions)


def _relation(record: Record, text: str, raw: _Relation, ids: set[int]) -> Relation:
    details = {name: Detail(d.entity, d.score) for name, d in (raw.details or {}).items()}
    members = [(f"detail {name!r}", detail.entity) for name, detail in details.items()]
    for role, entity in (("head", raw.head), ("tail", raw.tail), *members):
        if entity not in ids:
            raise record.error(
                f"the {role} of relation {raw.label!r} is {entity}, and no entity has that id."
            )
    if raw.head == raw.tail:
        raise record.error(f"relation {raw.label!r} has entity {raw.head} as head and as tail.")
    for span in raw.evidence or []:
        _quote(record, text, span)
    evidence = [Span(span.start, span.end) for span in raw.evidence or []]
    fact = raw.head, raw.tail, raw.label, raw.property
    return Relation(*fact, raw.score, evidence, details, raw.review)


def _question(record: Record, text: str, raw: _Question) -> Question:
    if raw.options and raw.choice not in range(len(raw.options)):
        raise record.error(f"`choice` must index the options of {raw.question!r}, from 0.")
    if not raw.options and raw.answers is None:
        raise record.error(f"{raw.question!r} needs `answers`, as an empty list if it has none.")
    answers = [_answer(record, text, given) for given in raw.answers or []]
    return Question(raw.question, answers, raw.id, raw.accepted, raw.options, raw.choice)


def _answer(record: Record, text: str, given: _Span | str | list[str]) -> Answer:
    if isinstance(given, list):
        return joined_answer([_answer(record, text, part) for part in given])
    if isinstance(given, str):
        if given not in text:
            raise record.error(f"the answer {given!r} does not occur in the text.")
        whole = re.search(rf"(?<!\w){re.escape(given)}(?!\w)", text)
        start = whole.start() if whole else text.index(given)
        given = _Span(start, start + len(given))
    quoted = _quote(record, text, given)
    if not isinstance(given, _Answer):
        return Answer(given.start, given.end, quoted)
    parts = tuple(_answer(record, text, part) for part in given.parts)
    span = given.evidence
    evidence = None if span is None else Evidence(span.start, span.end, _quote(record, text, span))
    found = given.score, given.source, parts, evidence, given.page
    return Answer(given.start, given.end, quoted, *found)


def _quote(record: Record, text: str, span: _Span) -> str:
    quoted = text[span.start : span.end]
    if span.end > len(text):
        fault = f"runs past the text, which has {len(text)} characters"
    elif not 0 <= span.start < span.end or quoted.isspace():
        fault = "covers no text"
    elif span.text is not None and span.text != quoted:
        fault = f"covers {quoted!r}, but its `text` says {span.text!r}"
    else:
        return quoted
    raise record.error(
        f"span [{span.start}, {span.end}) {fault}. Offsets count characters, not bytes or tokens, "
        "and `end` is exclusive."
    )


def _check_distinct(record: Record, entities: list[Entity]) -> None:
    ids: set[int] = set()
    owners: dict[tuple[int, int], int] = {}
    for entity in entities:
        if entity.id in ids:
            raise record.error(f"two entities have the id {entity.id}. Give each its own.")
        ids.add(entity.id)
        for mention in entity.mentions:
            owner = owners.setdefault((mention.start, mention.end), entity.id)
            if owner != entity.id:
                raise record.error(
                    f"span [{mention.start}, {mention.end}) is in entities {owner} and "
                    f"{entity.id}. A span belongs to one entity."
                )
