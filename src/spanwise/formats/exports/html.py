"""A merged graph as a page of the viewer."""

from collections.abc import Iterable
from typing import TextIO

from spanwise.graph import Graph, as_document
from spanwise.view.viewer import write_page


def write_graph_page(graphs: Iterable[Graph], stream: TextIO) -> None:
    write_page(map(as_document, graphs), stream)
