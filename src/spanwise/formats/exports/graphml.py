"""GraphML, for Gephi, yEd, Cytoscape and NetworkX. `label` is what those tools display.

It is written by hand so that it streams: NetworkX needs the whole graph in memory before it writes.
"""

from collections.abc import Iterable
from html import escape
from typing import TextIO

from spanwise.document import Document
from spanwise.formats.exports.rows import SEPARATOR, graph_rows
from spanwise.graph import Graph

_KEYS = {
    "node": "label name type aliases documents".split(),
    "edge": "label property score count documents evidence pages".split(),
}
_TYPES = {"score": "double", "count": "int"}


def write_graphml(results: Iterable[Document | Graph], stream: TextIO) -> None:
    stream.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    stream.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    for owner, names in _KEYS.items():
        stream.writelines(
            f'  <key id="{owner}_{name}" for="{owner}" attr.name="{name}" '
            f'attr.type="{_TYPES.get(name, "string")}"/>\n'
            for name in names
        )
    stream.write('  <graph edgedefault="directed">\n')
    for nodes, edges in graph_rows(results):
        for node in nodes:
            data = _data("node", node.name, node.name, node.label, node.aliases, node.documents)
            stream.write(f'    <node id="{node.key}">{data}</node>\n')
        for e in edges:
            sources = len(e.documents), e.documents, e.evidence, e.pages
            data = _data("edge", e.label, e.property, e.score, *sources)
            ends = f'source="{e.head.key}" target="{e.tail.key}"'
            stream.write(f'    <edge id="{e.key}" {ends}>{data}</edge>\n')
    stream.write("  </graph>\n</graphml>\n")


def _data(owner: str, *values: str | float | list[str] | None) -> str:
    cells = (SEPARATOR.join(value) if isinstance(value, list) else value for value in values)
    return "".join(
        f'<data key="{owner}_{name}">{escape(str(cell), quote=False)}</data>'
        for name, cell in zip(_KEYS[owner], cells, strict=True)
        if cell not in (None, "")
    )
