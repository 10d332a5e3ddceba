"""Graphs as flat rows of plain strings, which is what every export of graphs needs."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spanwise.document import Document
from spanwise.formats.records import dump_json
from spanwise.graph import DocumentId, Edge, Graph, distinct_details, graph_of

# XML has no way to write most of these, and the others steer a terminal.
_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
SEPARATOR = " | "


class NodeRow(NamedTuple):
    key: str
    name: str
    label: str
    aliases: list[str]
    documents: list[str]


class EdgeRow(NamedTuple):
    key: str
    head: NodeRow
    tail: NodeRow
    label: str
    property: str
    score: float | None
    documents: list[str]
    evidence: list[str]
    pages: list[str]
    details: list[tuple[str, NodeRow]]  # a name comes again where sources disagree

    def details_text(self) -> str:
        return SEPARATOR.join(f"{name}: {node.name}" for name, node in self.details)


def plain(text: object) -> str:
    """On one line, with escapes such as \\x1b in place of control characters."""
    line = " ".join(str("" if text is None else text).split())
    return _UNWRITABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), line)


def graph_rows(
    results: Iterable[Document | Graph],
) -> Iterator[tuple[list[NodeRow], list[EdgeRow]]]:
    """Keys come from the content, so that separate exports can be loaded into one store."""
    seen: set[str] = set()
    for result in results:
        graph = result if isinstance(result, Graph) else graph_of(result)
        stem = _digest(graph, "" if isinstance(result, Graph) else result.text)
        while stem in seen:  # the same document again
            stem = _hashed(stem)
        seen.add(stem)
        nodes = {
            node.id: NodeRow(
                f"{stem}-{node.id}",
                plain(node.name),
                plain(node.label),
                list(map(plain, node.aliases)),
                _names(source.document for source in node.sources),
            )
            for node in graph.entities
        }
        names = {number: node.name for number, node in nodes.items()}
        edges = [_edge(f"{stem}-r{n}", e, nodes, names) for n, e in enumerate(graph.relations)]
        yield list(nodes.values()), edges


def _edge(key: str, edge: Edge, nodes: dict[int, NodeRow], names: dict[int, str]) -> EdgeRow:
    quotes = [quote for source in edge.sources for quote in source.evidence]
    return EdgeRow(
        key,
        nodes[edge.head],
        nodes[edge.tail],
        plain(edge.label),
        plain(edge.property),
        edge.score,
        [plain(source.document) for source in edge.sources],
        [plain(quote.text) for quote in quotes],
        [str(quote.page) for quote in quotes if quote.page is not None],
        [(plain(name), nodes[detail.entity]) for name, detail in distinct_details(edge, names)],
    )


def _names(documents: Iterable[DocumentId]) -> list[str]:
    return [plain(name) for name in dict.fromkeys(documents) if name is not None]


def _digest(graph: Graph, text: str) -> str:
    nodes = [(n.id, n.name, n.label, [s.document for s in n.sources]) for n in graph.entities]
    edges = [
        (e.head, e.tail, e.label, *((n, d.entity) for s in e.sources for n, d in s.details.items()))
        for e in graph.relations
    ]
    return _hashed(dump_json([text, nodes, edges]))


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
