"""A file of nodes and one of relationships, for `neo4j-admin database import`."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from spanwise.document import Document
from spanwise.errors import UsageError
from spanwise.formats.exports.detail_columns import DetailColumns, waiting_room
from spanwise.formats.exports.rows import SEPARATOR, EdgeRow, graph_rows
from spanwise.formats.exports.streams import open_output
from spanwise.graph import Graph

FILES = ("nodes.csv", "relationships.csv")
_NODE_HEADER = "id:ID name type aliases documents :LABEL"
_EDGE_HEADER = (
    ":START_ID :END_ID :TYPE label property score:double count:int documents evidence pages"
)


@contextmanager
def open_folder(folder: Path | None) -> Iterator[tuple[TextIO, TextIO]]:
    if folder is None or folder.is_file():
        raise UsageError("The format neo4j has two files. Name a folder for them with -o.")
    with open_output(folder / FILES[0]) as nodes, open_output(folder / FILES[1]) as edges:
        yield nodes, edges


def write_neo4j(results: Iterable[Document | Graph], streams: tuple[TextIO, TextIO]) -> None:
    """Lists are joined into text, since Neo4j's arrays cannot hold their own separator."""
    node_file, edge_file = (csv.writer(stream, lineterminator="\n") for stream in streams)
    node_file.writerow(_NODE_HEADER.split())
    details = DetailColumns()
    with waiting_room() as waiting:
        for nodes, edges in graph_rows(results):
            for node in nodes:
                lists = map(SEPARATOR.join, (node.aliases, node.documents))
                labels = f"Entity;{_identifier(node.label)}"
                node_file.writerow([node.key, node.name, node.label, *lists, labels])
            for edge in edges:
                waiting.write(json.dumps([_cells(edge), details.cells(edge)]) + "\n")
        further = details.names
        edge_file.writerow([*_EDGE_HEADER.split(), *further])
        waiting.seek(0)
        for cells, own in map(json.loads, waiting):
            edge_file.writerow([*cells, *map(own.get, further)])


def _cells(e: EdgeRow) -> list[object]:
    lists = map(SEPARATOR.join, (e.documents, e.evidence, e.pages))
    ends = e.head.key, e.tail.key, _identifier(e.label).upper()
    return [*ends, e.label, e.property, e.score, len(e.documents), *lists]


def _identifier(label: str) -> str:
    """A name that Cypher takes without backticks."""
    name = re.sub(r"\W+", "_", label).strip("_")
    return name if name[:1].isalpha() else f"_{name}"
