import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanwise import Document, Entity, Mention, Relation, Span, SpanwiseWarning, merge

from detailed import deals
from helpers import toy_document, write_jsonl


def naming(name, label, *chains, relations=()):
    """A chain is its names with bars between them."""
    text, entities = "", []
    for index, chain in enumerate(chains):
        mentions = []
        for words in chain.split("|"):
            mentions.append(Mention(len(text), len(text) + len(words), words))
            text += f"{words}; "
        entities.append(Entity(index, mentions[0].text, label, mentions))
    facts = [Relation(a, b, "knows", None, score, [Span(0, 3)]) for a, b, score in relations]
    return Document(text, id=name, entities=entities, relations=facts)


@pytest.mark.parametrize(
    ("label", "first", "second", "joins"),
    [
        ("PER", "Marie Curie|Curie", "MARIE  CURIE", True),
        ("PER", "Émile Zola", "Emile Zola", True),
        ("PER", "Marie Skłodowska Curie|Marie Curie", "Marie Curie", True),
        ("PER", "Marie Curie|Curie", "Curie", False),
        ("PER", "Smith", "Smith", False),
        ("PER", "Dr. Smith", "Dr. Smith", False),
        ("PER", "J. Smith", "J. Smith", False),
        ("PER", "O'Brien", "O'Brien", False),
        ("PER", "Lloyd-Jones", "Lloyd-Jones", False),
        ("PER", "van Gogh", "van Gogh", False),
        ("PER", "Marie Curie|Curie", "Pierre Curie|Curie", False),
        ("PER", "George W. Bush|George Bush", "George Bush|George H. W. Bush", False),
        ("PER", "Prime Minister Johnson", "Prime Minister Johnson", False),
        ("ORG", "Air Base Club|ABC", "ABC|All Books Club", False),
        ("LOC", "Oslo", "Oslo", True),
        ("LOC", "the United States|U.S.", "US", True),
        ("LOC", "New York|York", "York", False),
        ("ORG", "Acme, Inc.", "Acme", True),
        ("MISC", "C++", "C#", False),
        ("TIME", "May 1895", "May 1895", True),
        ("TIME", "Tuesday", "Tuesday", False),
        ("NUM", "12", "12", False),
        ("gene", "BRCA1", "BRCA1", True),
    ],
)
def test_what_joins_and_what_stays_apart(label, first, second, joins):
    graph = merge([naming("a", label, first), naming("b", label, second)])
    assert len(graph.entities) == 2 - joins


def test_types_ambiguous_acronyms_and_surnames_of_an_own_type_stay_apart():
    cases = [
        [("LOC", "Georgia"), ("ORG", "Georgia")],
        [("ORG", "Air Base Club|ABC"), ("ORG", "All Books Co-op|ABC"), ("ORG", "ABC")],
        [("poet", "Ana Berg"), ("poet", "Berg"), ("poet", "Berg")],
    ]
    for case in cases:
        assert len(merge(naming(n, *entity) for n, entity in enumerate(case)).entities) == len(case)


def test_an_edge_has_its_count_and_sources(cli, tmp_path):
    a = naming("a", "PER", "Ana Berg|Berg", "Ivo Lund", relations=[(0, 1, 0.5)])
    b = naming("b", "PER", "Ivo Lund", "Ana Berg", relations=[(1, 0, 0.9), (0, 1, 0.95)])
    path = write_jsonl(tmp_path / "a.jsonl", [a.to_dict(), {"text": "Oslo"}, b.to_dict()])
    result = cli("merge", path)
    assert (result.status, "line 2: this is no document with entities" in result.err) == (1, True)
    graph = json.loads(result.out)
    sources = [{"document": "a", "entity": 0}, {"document": "b", "entity": 1}]
    assert graph["entities"][0] == {
        "id": 0,
        "name": "Ana Berg",
        "label": "PER",
        "aliases": ["Berg"],
        "sources": sources,
    }
    edge = graph["relations"][0]
    assert [edge[key] for key in ("head", "tail", "score", "count")] == [0, 1, 0.9, 2]
    assert edge["sources"][1] == {
        "document": "b",
        "evidence": [{"start": 0, "end": 3, "text": "Ivo"}],
    }
    assert merge([a, b]).to_networkx().edges[0, 1, "knows"]["count"] == 2
    with pytest.warns(SpanwiseWarning, match="count once: 1"):
        assert merge([a, b, a]).to_dict() == graph


@given(st.permutations(range(8)))
def test_nothing_is_lost_and_the_order_makes_no_difference(order):
    documents = [Document.from_json(json.dumps(toy_document(n) | {"id": n})) for n in range(8)]
    graphs = merge(documents), merge(documents[n] for n in order)
    first, second = ({(n.name, frozenset(n.sources)) for n in graph.entities} for graph in graphs)
    assert first == second
    assert sum(len(sources) for _, sources in first) == sum(len(d.entities) for d in documents)
    stated = sum(len(set(document.triples())) for document in documents)
    assert sum(len(edge.sources) for edge in graphs[1].relations) == stated


def test_each_source_keeps_its_details(cli, tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl", [document.to_dict() for document in deals()])
    graph = json.loads(cli("merge", path).out)
    names = [node["name"] for node in graph["entities"]]
    acquired, causes = graph["relations"]
    prices = [source["details"]["price"] for source in acquired["sources"]]
    assert [names[p["entity"]] for p in prices] == ["$5 million", "$6 million", "$5 million"]
    dates = [source["details"]["date"] for source in acquired["sources"]]
    assert dates == [{"entity": names.index("May 2021"), "score": 0.6}] * 3
    assert (causes["count"], list(causes["sources"][0])) == (3, ["document", "evidence"])
    assert merge(deals()).to_networkx().edges[0, 1, "acquired"]["sources"] == acquired["sources"]
