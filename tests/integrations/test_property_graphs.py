"""The adapters inside LangChain and LlamaIndex themselves."""

import asyncio
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from spanwise.integrations.property_graphs import named_graph

from detailed import deal

pytestmark = pytest.mark.filterwarnings("ignore:`langchain-community` is being sunset")

TEXT = "Marie Curie was born in Warsaw. She moved to Paris in 1891."


def off_the_main_thread(function, *arguments):
    """The browser's driver may occupy this thread's event loop."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def test_details_are_properties_and_a_phrase_is_no_node():
    document = deal()
    drug = document.entities[4]
    document.entities[4] = replace(drug, mentions=[replace(drug.mentions[0], kind="nominal")])
    types, [edge] = named_graph(document)
    assert ("Zorvan" in types, types["nausea"]) == (False, "side effect")
    assert edge.properties == {
        "score": 0.95,
        "evidence": "Acme Mills bought Nova Labs for $5 million in May 2021.",
        "detail_price": "$5 million",
        "detail_date": "May 2021",
    }


def test_langchain_gets_graph_documents(extractor):
    from langchain_community.graphs.graph_document import GraphDocument
    from langchain_core.documents import Document

    from spanwise.integrations.langchain import SpanwiseGraphTransformer

    sources = [Document(TEXT, metadata={"page": 3}), Document("")]
    transformer = SpanwiseGraphTransformer(check=False)
    graph, empty = transformer.convert_to_graph_documents(sources)
    assert (type(graph), graph.source, empty.nodes) == (GraphDocument, sources[0], [])
    found = [(r.source.id, r.type, r.target.id) for r in graph.relationships]
    triples = extractor.extract(TEXT, check=False).triples()
    assert found == [(head, label.upper().replace(" ", "_"), tail) for head, label, tail in triples]
    assert ("Marie Curie", "PLACE_OF_BIRTH", "Warsaw") in found
    later = transformer.aconvert_to_graph_documents(sources)
    assert off_the_main_thread(asyncio.run, later) == [graph, empty]


def test_llama_index_builds_stores_and_searches_a_property_graph(tmp_path):
    from llama_index.core import PropertyGraphIndex
    from llama_index.core.graph_stores import SimplePropertyGraphStore
    from llama_index.core.llms import MockLLM
    from llama_index.core.schema import TextNode

    from spanwise.integrations.llama_index import SpanwisePathExtractor

    paths = SpanwisePathExtractor(relations=["place of birth"], check=False)
    nodes = [TextNode(text=TEXT, id_="a", metadata={"author": "Ivo Lund"}), TextNode(text="Hm.")]
    options = {"kg_extractors": [pickle.loads(pickle.dumps(paths))], "embed_kg_nodes": False}
    index = off_the_main_thread(lambda: PropertyGraphIndex(nodes, llm=MockLLM(), **options))
    index.property_graph_store.persist(str(tmp_path / "graph.json"))
    store = SimplePropertyGraphStore.from_persist_path(str(tmp_path / "graph.json"))
    [(head, edge, tail)] = store.get_triplets(entity_names=["Marie Curie"])
    assert (head.label, edge.label, tail.name) == ("PER", "place of birth", "Warsaw")
    assert edge.properties["evidence"].startswith("Marie Curie was born")
    assert (edge.properties["triplet_source_id"], edge.properties["author"]) == ("a", "Ivo Lund")
    assert not store.get(ids=["Ivo Lund"])
