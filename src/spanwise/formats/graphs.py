"""A document as a NetworkX graph."""

from dataclasses import asdict

import networkx

from spanwise.document import Document


def document_to_networkx(document: Document) -> networkx.MultiDiGraph:
    graph = networkx.MultiDiGraph(id=document.id)
    for entity in document.entities:
        mentions = [asdict(mention) for mention in entity.mentions]
        graph.add_node(entity.id, name=entity.name, label=entity.label, mentions=mentions)
    for relation in document.relations:
        graph.add_edge(
            relation.head,
            relation.tail,
            key=relation.label,
            label=relation.label,
            property=relation.property,
            score=relation.score,
            evidence=[document.text[span.start : span.end] for span in relation.evidence],
        )
    return graph
