"""Entities and relations apart from their texts: what `merge` gives, and what exports write."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING, Any

from spanwise.document import Detail, Document, Entity, Relation, Span

if TYPE_CHECKING:
    import networkx
    import pandas

DocumentId = str | int | None


@dataclass(frozen=True, slots=True)
class Quote:
    """A sentence of evidence, with its offsets in its document."""

    start: int
    end: int
    text: str
    page: int | None = None


@dataclass(frozen=True, slots=True)
class Occurrence:
    """An entity of one document."""

    document: DocumentId
    entity: int


@dataclass(frozen=True, slots=True)
class Citation:
    """One document's evidence for a relation, and the details that it gives, by the graph's ids."""

    document: DocumentId
    evidence: tuple[Quote, ...]
    details: dict[str, Detail] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True)
class Node:
    """An entity. Its `aliases` are the other names that its sources give it."""

    id: int
    name: str
    label: str
    aliases: list[str] = field(hash=False)
    sources: list[Occurrence] = field(hash=False)


@dataclass(frozen=True, slots=True)
class Edge:
    """A relation between two nodes, given by id. `score` is the highest of its sources."""

    head: int
    tail: int
    label: str
    property: str | None
    score: float | None
    sources: list[Citation] = field(hash=False)


@dataclass(frozen=True, slots=True)
class Graph:
    """The joined graphs of several documents. A node's id is its index in `entities`."""

    entities: list[Node]
    relations: list[Edge]

    def triples(self) -> list[tuple[str, str, str]]:
        """The relations as (head name, label, tail name)."""
        names = {node.id: node.name for node in self.entities}
        return [(names[edge.head], edge.label, names[edge.tail]) for edge in self.relations]

    def to_dict(self) -> dict[str, Any]:
        """The graph in format 1, as plain Python values."""
        from spanwise.formats.graphs import graph_to_dict

        return graph_to_dict(self)

    def to_networkx(self) -> networkx.MultiDiGraph:
        """A node for each entity, keyed by id, and an edge for each relation, keyed by label."""
        from spanwise.formats.graphs import graph_to_networkx

        return graph_to_networkx(self)

    def to_pandas(self, table: str = "relations") -> pandas.DataFrame:
        """A row for each of the "relations" or "entities". It needs pandas."""
        from spanwise.formats.frames import graph_frame

        return graph_frame(self, table)

    def _repr_html_(self) -> str:
        return as_document(self)._repr_html_()


def graph_of(document: Document) -> Graph:
    """The document's own graph, with its own ids."""

    def node(entity: Entity) -> Node:
        names = (" ".join(m.text.split()) for m in entity.mentions if m.kind == "name")
        aliases = [name for name in dict.fromkeys(names) if name != entity.name]
        sources = [Occurrence(document.id, entity.id)]
        return Node(entity.id, entity.name, entity.label, aliases, sources)

    def edge(r: Relation) -> Edge:
        quotes = tuple(
            Quote(s.start, s.end, document.text[s.start : s.end], document.page_at(s.start))
            for s in r.evidence
        )
        source = Citation(document.id, quotes, dict(r.details))
        return Edge(r.head, r.tail, r.label, r.property, r.score, [source])

    return Graph(list(map(node, document.entities)), list(map(edge, document.relations)))


def distinct_details(edge: Edge, names: Mapping[int, str]) -> list[tuple[str, Detail]]:
    """Each value of each detail once. Names decide, since equal amounts are separate nodes."""
    values: dict[str, dict[str, Detail]] = {}
    for source in edge.sources:
        for name, detail in source.details.items():
            own = values.setdefault(name, {})
            if (detail.score or 0) > (own.setdefault(names[detail.entity], detail).score or 0):
                own[names[detail.entity]] = detail
    return [(name, detail) for name, own in values.items() for detail in own.values()]


def as_document(graph: Graph) -> Document:
    """For a view: the text is the evidence with its sources, and there are no mentions."""
    quoted: dict[DocumentId, set[Quote]] = {}
    for citation in (source for edge in graph.relations for source in edge.sources):
        quoted.setdefault(citation.document, set()).update(citation.evidence)
    parts: list[str] = []
    places, length = {}, 0
    for name, quotes in quoted.items():
        for quote in sorted(quotes, key=lambda quote: (quote.start, quote.end, quote.text)):
            source = str(name) if quote.page is None else f"{name}, page {quote.page}"
            text = " ".join(quote.text.split())
            places[name, quote] = Span(length, length + len(text))
            parts.append(f"{text} ({source})\n\n")
            length += len(parts[-1])
    names = {node.id: node.name for node in graph.entities}

    def relation(edge: Edge) -> Relation:
        evidence = [places[s.document, quote] for s in edge.sources for quote in s.evidence]
        details: dict[str, Detail] = {}
        for name, detail in distinct_details(edge, names):  # sources may disagree
            numbered = (name if n == 1 else f"{name} ({n})" for n in count(1))
            details[next(key for key in numbered if key not in details)] = detail
        fact = edge.head, edge.tail, edge.label, edge.property, edge.score
        return Relation(*fact, evidence, details)

    return Document(
        "".join(parts).rstrip(),
        id="Merged graph",
        entities=[Entity(node.id, node.name, node.label, []) for node in graph.entities],
        relations=list(map(relation, graph.relations)),
    )
