"""Texts as a property-graph store takes them: nodes known by name, with flat properties."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import spanwise
from spanwise.document import Document

Properties = dict[str, str | float]


class NamedEdge(NamedTuple):
    head: str
    label: str
    tail: str
    properties: Properties


class NamedGraph(NamedTuple):
    types: dict[str, str]  # of each name
    edges: list[NamedEdge]


@dataclass(frozen=True)
class Settings:
    """Plain values, so that a framework can pickle them and key its cache on them."""

    model: str = "graph-en"
    reader: str = "reader-en"
    schema: str | dict[str, Any] | None = None
    relations: list[str] | None = None
    min_score: float | None = None
    check: bool = True

    def graphs(self, texts: Iterable[str]) -> Iterator[NamedGraph]:
        documents = _extractor(self.model, self.reader).extract_many(
            texts,
            schema=self.schema,
            relations=self.relations,
            min_score=self.min_score,
            check=self.check,
        )
        return map(named_graph, documents)


@lru_cache(maxsize=2)
def _extractor(model: str, reader: str) -> spanwise.Extractor:
    return spanwise.Extractor.load(model, reader=reader)


def named_graph(document: Document) -> NamedGraph:
    """A store joins nodes by name, so "the company" of one text must not become a node."""
    names = {entity.id: entity.name for entity in document.entities}
    named = {e.id: e for e in document.entities if any(m.kind == "name" for m in e.mentions)}
    edges = []
    for r in document.relations:
        if r.head in named and r.tail in named and names[r.head] != names[r.tail]:
            evidence = " ".join(document.text[span.start : span.end] for span in r.evidence)
            own = {"score": r.score, "evidence": evidence, "property": r.property}
            own |= {f"detail_{name}": names[d.entity] for name, d in r.details.items()}
            properties = {key: value for key, value in own.items() if value is not None}
            edges.append(NamedEdge(names[r.head], r.label, names[r.tail], properties))
    return NamedGraph({entity.name: entity.label for entity in named.values()}, edges)
