"""The spaCy component `spanwise`. spaCy finds it through an entry point, so it needs no import."""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import filter_spans

import spanwise
from spanwise.document import Document, Relation
from spanwise.formats.schemas import SchemaSource, load_schema


@Language.factory(
    "spanwise",
    default_config={
        "model": "graph-en",
        "min_score": None,
        "overwrite_ents": True,
        "schema": None,
        "check": True,
    },
    assigns=["doc.ents", "doc.spans", "doc._.relations"],
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    min_score: float | None,
    overwrite_ents: bool,
    schema: str | dict[str, Any] | None = None,
    check: bool = True,
) -> "Component":
    return Component(model, min_score, overwrite_ents=overwrite_ents, schema=schema, check=check)


class Component:
    """All that it sets is plain data, so a `DocBin` keeps it."""

    def __init__(
        self,
        model: str,
        min_score: float | None,
        *,
        overwrite_ents: bool,
        schema: SchemaSource | None = None,
        check: bool = True,
    ) -> None:
        schema = None if schema is None else load_schema(schema)  # refused before any model loads
        self._options: dict[str, Any] = {"min_score": min_score, "schema": schema, "check": check}
        self._model, self._overwrite = model, overwrite_ents
        self._load()

    def __getstate__(self) -> dict[str, Any]:
        """`n_process` pickles it on macOS and Windows. Each process loads the models anew."""
        return {name: value for name, value in vars(self).items() if name != "_extractor"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._load()

    def _load(self) -> None:
        self._extractor = spanwise.Extractor.load(self._model)
        if not Doc.has_extension("relations"):
            Doc.set_extension("relations", default=None)

    def __call__(self, doc: Doc) -> Doc:
        return self._fill(doc, self._extractor.extract(doc.text, **self._options))

    def pipe(self, docs: Iterable[Doc], batch_size: int | None = None) -> Iterator[Doc]:
        ahead, behind = tee(docs)
        found = self._extractor.extract_many((d.text for d in ahead), **self._options)
        return map(self._fill, behind, found)

    def _fill(self, doc: Doc, found: Document) -> Doc:
        """A mention that ends inside one of spaCy's tokens takes the whole token."""
        names: list[Span] = []
        for entity in found.entities:
            spans = []
            for m in entity.mentions:
                span = doc.char_span(m.start, m.end, entity.label, alignment_mode="expand")
                assert span is not None
                span.id_ = _group(entity.id)
                spans.append(span)
                names += [span] * (m.kind == "name")
            facts = {"name": entity.name, "label": entity.label}
            facts_of_mentions = {
                "kinds": [m.kind for m in entity.mentions],
                "scores": [m.score for m in entity.mentions],
            }
            doc.spans[_group(entity.id)] = SpanGroup(
                doc, name=_group(entity.id), spans=spans, attrs=facts | facts_of_mentions
            )
        earlier = [] if self._overwrite else list(doc.ents)
        taken = {token.i for span in earlier for token in span}
        doc.ents = (*earlier, *filter_spans(s for s in names if taken.isdisjoint(t.i for t in s)))
        doc._.relations = _relations(found)
        return doc


def _group(entity: int) -> str:
    return f"entity_{entity}"


def _relations(found: Document) -> list[dict[str, Any]]:
    names = {entity.id: entity.name for entity in found.entities}

    def details(relation: Relation) -> dict[str, Any]:
        given = {
            name: {"name": names[d.entity], "group": _group(d.entity), "score": d.score}
            for name, d in relation.details.items()
        }
        return {"details": given} if given else {}

    return [
        {
            "head": head,
            "label": relation.label,
            "tail": tail,
            "head_group": _group(relation.head),
            "tail_group": _group(relation.tail),
            "property": relation.property,
            "score": relation.score,
            "evidence": [[span.start, span.end] for span in relation.evidence],
            **details(relation),
        }
        for relation, (head, _, tail) in zip(found.relations, found.triples(), strict=True)
    ]
