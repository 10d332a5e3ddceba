"""An extractor for LlamaIndex's `PropertyGraphIndex`, to give among its `kg_extractors`."""

import asyncio
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from spanwise.errors import require_extra
from spanwise.integrations.property_graphs import Settings

require_extra("llama-index", "The property-graph extractor")

from llama_index.core.graph_stores.types import (  # noqa: E402
    KG_NODES_KEY,
    KG_RELATIONS_KEY,
    EntityNode,
    Relation,
)
from llama_index.core.schema import BaseNode, MetadataMode, TransformComponent  # noqa: E402


class SpanwisePathExtractor(TransformComponent):  # type: ignore[misc]
    """It takes `model`, `reader`, `schema`, `relations`, `min_score` and `check` by keyword."""

    settings: dict[str, Any]

    def __init__(self, **settings: Any) -> None:
        super().__init__(settings=asdict(Settings(**settings)))

    @classmethod
    def class_name(cls) -> str:
        return "SpanwisePathExtractor"

    def __call__(self, nodes: Sequence[BaseNode], **_: Any) -> Sequence[BaseNode]:
        texts = (node.get_content(metadata_mode=MetadataMode.NONE) for node in nodes)
        for node, graph in zip(nodes, Settings(**self.settings).graphs(texts), strict=True):
            found = node.metadata.pop(KG_NODES_KEY, [])  # by an extractor before this one
            related = node.metadata.pop(KG_RELATIONS_KEY, [])
            entities = {
                name: EntityNode(name=name, label=label, properties=dict(node.metadata))
                for name, label in graph.types.items()
            }
            relations = [
                Relation(
                    label=edge.label,
                    source_id=entities[edge.head].id,
                    target_id=entities[edge.tail].id,
                    properties=node.metadata | edge.properties,
                )
                for edge in graph.edges
            ]
            node.metadata[KG_NODES_KEY] = [*found, *entities.values()]
            node.metadata[KG_RELATIONS_KEY] = [*related, *relations]
        return nodes

    async def acall(self, nodes: Sequence[BaseNode], **_: Any) -> Sequence[BaseNode]:
        return await asyncio.to_thread(self, nodes)
