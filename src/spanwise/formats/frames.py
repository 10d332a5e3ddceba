"""Results as pandas frames. The texts are as they were found, with no escapes for a spreadsheet."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from spanwise.document import Classification, Document, Span
from spanwise.errors import UsageError, require_extra
from spanwise.formats.exports.rows import SEPARATOR
from spanwise.graph import Edge, Graph, Node, distinct_details, graph_of

if TYPE_CHECKING:
    import pandas

_FACT = "head head_type relation property tail tail_type score evidence head_id tail_id".split()
# Stated, so that an empty frame and a full one join without a change of type.
_TYPES = {
    **dict.fromkeys("entity head_id tail_id start end count".split(), "int64"),
    "score": "float64",
    "page": "Int64",
}


def document_frame(document: Document, table: str) -> pandas.DataFrame:
    graph, own = graph_of(document), {"document": document.id}
    if _chosen(table, ("relations", "entities", "mentions")) == "relations":
        rows = (
            own | fact | {"review": r.review, "page": _page(document, r.evidence)}
            for r, fact in zip(document.relations, _facts(graph), strict=True)
        )
        return _frame(["document", *_FACT, "page", "review"], rows)
    if table == "entities":
        rows = (
            own | _entity(node) | {"count": len(entity.mentions)}
            for entity, node in zip(document.entities, graph.entities, strict=True)
        )
        return _frame("document entity name label aliases count".split(), rows)
    mentions = [
        own
        | {"entity": e.id, "name": e.name, "label": e.label, "text": m.text, "kind": m.kind}
        | {"score": m.score, "start": m.start, "end": m.end, "page": document.page_at(m.start)}
        for e in document.entities
        for m in e.mentions
    ]
    mentions.sort(key=lambda row: (row["start"], row["end"]))
    return _frame("document entity name label text kind score start end page".split(), mentions)


def graph_frame(graph: Graph, table: str) -> pandas.DataFrame:
    def sources(of: Edge | Node) -> dict[str, Any]:
        return {"count": len(of.sources), "documents": [source.document for source in of.sources]}

    if _chosen(table, ("relations", "entities")) == "entities":
        rows = (_entity(node) | sources(node) for node in graph.entities)
        return _frame("entity name label aliases count documents".split(), rows)
    rows = (fact | sources(edge) for edge, fact in zip(graph.relations, _facts(graph), strict=True))
    return _frame([*_FACT, "count", "documents"], rows)


def classification_frame(result: Classification) -> pandas.DataFrame:
    rows = ({"document": result.id, "label": k, "score": v} for k, v in result.scores.items())
    return _frame(["document", "label", "score"], rows)


def _chosen(table: str, tables: Sequence[str]) -> str:
    if table not in tables:
        raise UsageError(f"There is no table {table!r}. Choose from: {', '.join(tables)}.")
    return table


def _page(document: Document, evidence: Sequence[Span]) -> int | None:
    return document.page_at(evidence[0].start) if evidence else None


def _entity(node: Node) -> dict[str, Any]:
    return {"entity": node.id, "name": node.name, "label": node.label, "aliases": [*node.aliases]}


def _facts(graph: Graph) -> Iterable[dict[str, Any]]:
    nodes = {node.id: node for node in graph.entities}
    names = {node.id: node.name for node in graph.entities}
    for edge in graph.relations:
        head, tail = nodes[edge.head], nodes[edge.tail]
        evidence = SEPARATOR.join(q.text for source in edge.sources for q in source.evidence)
        fact = head.name, head.label, edge.label, edge.property, tail.name, tail.label
        details: dict[str, list[str]] = {}
        for name, detail in distinct_details(edge, names):
            details.setdefault(f"detail_{name}", []).append(names[detail.entity])
        row = dict(zip(_FACT, (*fact, edge.score, evidence, head.id, tail.id), strict=True))
        yield row | {column: SEPARATOR.join(values) for column, values in details.items()}


def _frame(columns: list[str], rows: Iterable[Mapping[str, Any]]) -> pandas.DataFrame:
    """Any further keys of the rows become the last columns."""
    require_extra("pandas", "to_pandas")
    import pandas

    records = list(rows)
    every = list(dict.fromkeys([*columns, *(key for row in records for key in row)]))
    types = {column: kind for column, kind in _TYPES.items() if column in columns}
    return pandas.DataFrame(records, columns=every).astype(types)
