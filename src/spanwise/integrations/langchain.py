"""A graph transformer for LangChain, in the place of its `LLMGraphTransformer`."""

import asyncio
import re
from collections.abc import Sequence
from typing import Any

from spanwise.errors import require_extra
from spanwise.integrations.property_graphs import NamedGraph, Settings

require_extra("langchain", "The graph transformer")

from langchain_community.graphs.graph_document import (  # noqa: E402
    GraphDocument,
    Node,
    Relationship,
)
from langchain_core.documents import Document  # noqa: E402


class SpanwiseGraphTransformer:
    """It takes `model`, `reader`, `schema`, `relations`, `min_score` and `check` by keyword."""

    def __init__(self, **settings: Any) -> None:
        self._settings = Settings(**settings)

    def convert_to_graph_documents(
        self, documents: Sequence[Document], config: object = None
    ) -> list[GraphDocument]:
        """`config` is for a language model, and is not used."""
        sources = list(documents)
        graphs = self._settings.graphs(source.page_content for source in sources)
        return list(map(_graph_document, graphs, sources))

    async def aconvert_to_graph_documents(
        self, documents: Sequence[Document], config: object = None
    ) -> list[GraphDocument]:
        return await asyncio.to_thread(self.convert_to_graph_documents, documents)

    def process_response(self, document: Document, config: object = None) -> GraphDocument:
        return self.convert_to_graph_documents([document])[0]


def _graph_document(graph: NamedGraph, source: Document) -> GraphDocument:
    nodes = {name: Node(id=name, type=label) for name, label in graph.types.items()}
    relationships = [
        Relationship(
            source=nodes[edge.head],
            target=nodes[edge.tail],
            type=re.sub(r"\W+", "_", edge.label).upper(),
            properties=edge.properties,
        )
        for edge in graph.edges
    ]
    return GraphDocument(nodes=list(nodes.values()), relationships=relationships, source=source)
