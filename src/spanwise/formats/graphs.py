"""A document or a merged graph for NetworkX, and the latter as JSON."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from spanwise.document import Document
from spanwise.formats.documents import FORMAT
from spanwise.graph import Citation, Edge, Graph, Node, Quote

if TYPE_CHECKING:
    import networkx


def document_to_networkx(document: Document) -> networkx.MultiDiGraph:
    graph = _new_graph(id=document.id)
    for entity in document.entities:
        mentions = [asdict(mention) for mention in entity.mentions]
        graph.add_node(entity.id, name=entity.name, label=entity.label, mentions=mentions)
    for relation in document.relations:
        details = {name: asdict(detail) for name, detail in relation.details.items()}
        graph.add_edge(
            relation.head,
            relation.tail,
            key=relation.label,
            label=relation.label,
            property=relation.property,
            score=relation.score,
            evidence=[document.text[span.start : span.end] for span in relation.evidence],
            **({"details": details} if details else {}),
        )
    return graph


def graph_to_networkx(merged: Graph) -> networkx.MultiDiGraph:
    graph = _new_graph()
    for fields in map(_node_to_dict, merged.entities):
        graph.add_node(fields.pop("id"), **fields)
    for fields in map(_edge_to_dict, merged.relations):
        graph.add_edge(fields.pop("head"), fields.pop("tail"), key=fields["label"], **fields)
    return graph


def graph_to_dict(graph: Graph) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "entities": list(map(_node_to_dict, graph.entities)),
        "relations": list(map(_edge_to_dict, graph.relations)),
    }


def _new_graph(**attributes: object) -> networkx.MultiDiGraph:
    import networkx  # which takes a fifth of a second

    return networkx.MultiDiGraph(**attributes)


def _node_to_dict(node: Node) -> dict[str, Any]:
    sources = [{"document": s.document, "entity": s.entity} for s in node.sources]
    fields = {"id": node.id, "name": node.name, "label": node.label}
    return fields | {"aliases": list(node.aliases), "sources": sources}


def _edge_to_dict(edge: Edge) -> dict[str, Any]:
    return {
        "head": edge.head,
        "tail": edge.tail,
        "label": edge.label,
        "property": edge.property,
        "score": edge.score,
        "count": len(edge.sources),
        "sources": list(map(_citation_to_dict, edge.sources)),
    }


def _citation_to_dict(source: Citation) -> dict[str, Any]:
    fields = {"document": source.document, "evidence": list(map(_quote_to_dict, source.evidence))}
    details = {name: asdict(detail) for name, detail in source.details.items()}
    return {**fields, "details": details} if details else fields


def _quote_to_dict(quote: Quote) -> dict[str, Any]:
    fields = {"start": quote.start, "end": quote.end, "text": quote.text}
    return fields if quote.page is None else fields | {"page": quote.page}
