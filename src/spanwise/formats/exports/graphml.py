"""GraphML, for Gephi, yEd, Cytoscape and NetworkX. `label` is what those tools display.

It is written by hand, since NetworkX needs the whole graph in memory before it writes.
"""

from collections.abc import Iterable, Iterator
from html import escape
from typing import TextIO

from spanwise.document import Document
from spanwise.formats.exports.detail_columns import DetailColumns, waiting_room
from spanwise.formats.exports.rows import SEPARATOR, graph_rows
from spanwise.graph import Graph

_KEYS = {
    "node": "label name type aliases documents".split(),
    "edge": "label property score count documents evidence pages".split(),
}
_TYPES = {"score": "double", "count": "int"}


def write_graphml(results: Iterable[Document | Graph], stream: TextIO) -> None:
    details = DetailColumns()
    with waiting_room() as body:
        for line in _elements(results, details):
            body.write(line)
        stream.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        stream.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        for owner, names in (*_KEYS.items(), ("edge", details.names)):
            stream.writelines(
                f'  <key id="{owner}_{name}" for="{owner}" attr.name="{name}" '
                f'attr.type="{_TYPES.get(name, "string")}"/>\n'
                for name in names
            )
        stream.write('  <graph edgedefault="directed">\n')
        body.seek(0)
        stream.writelines(body)
    stream.write("  </graph>\n</graphml>\n")


def _elements(results: Iterable[Document | Graph], details: DetailColumns) -> Iterator[str]:
    for nodes, edges in graph_rows(results):
        for node in nodes:
            data = _data("node", node.name, node.name, node.label, node.aliases, node.documents)
            yield f'    <node id="{node.key}">{data}</node>\n'
        for e in edges:
            sources = len(e.documents), e.documents, e.evidence, e.pages
            data = _data("edge", e.label, e.property, e.score, *sources, **details.cells(e))
            ends = f'source="{e.head.key}" target="{e.tail.key}"'
            yield f'    <edge id="{e.key}" {ends}>{data}</edge>\n'


def _data(owner: str, *values: str | float | list[str] | None, **further: str) -> str:
    cells = (SEPARATOR.join(value) if isinstance(value, list) else value for value in values)
    return "".join(
        f'<data key="{owner}_{name}">{escape(str(cell), quote=False)}</data>'
        for name, cell in (*zip(_KEYS[owner], cells, strict=True), *further.items())
        if cell not in (None, "")
    )
