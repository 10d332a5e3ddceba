import csv
import json
from dataclasses import replace

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanwise import DataError, Document, Entity, Mention, Relation, Span, SpanwiseWarning, merge

from detailed import deal, deals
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
        ("ORG", "Acme Mills Co., Ltd.", "Acme Mills & Company", True),
        ("ORG", "Goldman Sachs Group", "Goldman", True),
        ("company", "Ford Motor Company", "Ford", True),
        ("ORG", "Halden Robotics", "Halden", True),
        ("ORG", "Norrvik Industri Ltd", "Norrvik", True),
        ("ORG", "Bayern Munich|Bayern", "Bayern", True),
        ("ORG", "Hannover Messe", "Hannover", False),
        ("ORG", "Red Sox Nation", "Red Sox", False),
        ("ORG", "ESPN FC", "ESPN", False),
        ("ORG", "Wall Street Journal|WSJ", "WSJ", True),
        ("ORG", "Cumann na nGaedheal", "CNN", False),
        ("ORG", "North American Soccer League", "NASL", True),
        ("ORG", "Social Awareness Network Daily", "Sand", False),
        ("ORG", "General Motors", "GM", False),
        ("ORG", "General Motors", "General", False),
        ("ORG", "Ford Foundation", "Ford", False),
        ("ORG", "Acme Home Video", "Acme", False),
        ("ORG", "Apple Records", "Apple Inc.", False),
        ("LOC", "Kansas City", "Kansas", False),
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
        [("ORG", "Deutsche Bank"), ("ORG", "Deutsche Post"), ("ORG", "Deutsche")],
        [("ORG", "Manchester United"), ("LOC", "Manchester"), ("ORG", "Manchester")],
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


def names(graph):
    return sorted(node.name for node in graph.entities)


@given(st.permutations(["Acme", "Acme Mills", "Acme Mills Group"]))
def test_three_lengths_of_one_name_are_one_company(order):
    assert names(merge(naming(name, "ORG", name) for name in order)) == ["Acme Mills Group"]


def test_a_document_that_tells_a_short_name_from_a_long_one_is_believed():
    documents = [naming("a", "ORG", "Sony", "Sony Music"), naming("b", "ORG", "Sony")]
    assert names(merge(documents)) == ["Sony", "Sony Music"]


def test_the_flags_choose_sources_relations_and_entities(cli, tmp_path):
    unsure = [replace(r, score=0.3) for r in deal().relations]
    accepted = [replace(r, review="accepted") for r in unsure]
    documents = [deal(), replace(deal(name="b"), relations=unsure)]
    documents.append(replace(deal("$6 million", "c"), relations=accepted))
    path = write_jsonl(tmp_path / "a.jsonl", [document.to_dict() for document in documents])
    flags = ["--min-score", 0.9, "--relation", "Acquired", "--relation", "cause", "--no-isolated"]
    result = cli("merge", path, *flags)
    graph = json.loads(result.out)
    [edge], found = graph["relations"], [node["name"] for node in graph["entities"]]
    assert found == ["Acme Mills", "Nova Labs", "$5 million", "May 2021", "$6 million"]
    prices = {s["document"]: found[s["details"]["price"]["entity"]] for s in edge["sources"]}
    assert prices == {"deal": "$5 million", "c": "$6 million"}
    assert "no document has the relation 'cause'. did you mean 'causes'" in result.err.lower()
    assert cli("merge", path, "--min-score", 60).status == 2


def test_unnamed_phrases_go_unless_asked_for_renamed_or_a_detail():
    def as_phrases(document, **renamed):
        entities = [
            replace(e, mentions=[replace(e.mentions[0], kind="nominal")], **renamed)
            if e.name in ("Zorvan", "$5 million")
            else e
            for e in document.entities
        ]
        return replace(document, entities=entities)

    with pytest.warns(SpanwiseWarning, match="--unnamed: 1"):
        graph = merge([as_phrases(deal())])
    assert names(graph) == ["$5 million", "Acme Mills", "May 2021", "Nova Labs", "nausea"]
    assert len(merge([as_phrases(deal())], unnamed=True).relations) == 2
    assert len(merge([as_phrases(deal(), name="Zorvan XR")]).relations) == 2


@pytest.mark.parametrize(
    "table",
    [
        b"name,alias\nIBM Corp.,Big Blue\nIBM Corp.,Itty Bitty\n",
        "Our names\r\n\r\nAlias;Name\r\nbig blue | Itty Bitty ; IBM Corp.\r\n".encode("utf-16"),
        "name\talias\nBig Blue\tItty Bitty\nIBM Corp.\tBig Blue\n".encode("utf-8-sig"),
        [["name", "alias"], ["IBM Corp.", "Big Blue"], ["IBM Corp.", "Itty Bitty"]],
    ],
    ids=["csv", "excel", "chained", "xlsx"],
)
def test_aliases_join_across_types_under_the_users_name(tmp_path, table):
    path = tmp_path / "aliases"
    if isinstance(table, bytes):
        path.write_bytes(table)
    else:
        book = openpyxl.Workbook()
        for row in table:
            book.active.append(row)
        book.save(path)
    documents = [naming("a", "ORG", "IBM"), naming("b", "MISC", "Big Blue")]
    [node] = merge([*documents, naming("c", "ORG", "Itty Bitty")], aliases=path).entities
    assert (node.name, node.label) == ("IBM Corp.", "ORG")
    assert node.aliases == ["Big Blue", "IBM", "Itty Bitty"]


def test_aliases_can_keep_apart_and_be_limited_to_a_type(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("name,alias,type\nSony,,\nSony Bank,,\nFord Motor,Ford,Organization\n")
    entities = [("ORG", "Sony"), ("ORG", "Sony Bank"), ("PER", "Ford"), ("ORG", "Ford")]
    documents = [naming(n, *entity) for n, entity in enumerate(entities)]
    assert names(merge(documents)) == ["Ford", "Ford", "Sony Bank"]
    assert names(merge(documents, aliases=path)) == ["Ford", "Ford Motor", "Sony", "Sony Bank"]
    path.write_text("name,alias,type\nFord Motor,Ford,firm\n")
    with pytest.warns(SpanwiseWarning, match="type 'firm', which no entity has"):
        merge(documents, aliases=path)


def test_aliases_within_a_document_leave_no_loop_and_one_source():
    facts = [(0, 1, 0.9), (0, 2, 0.5), (1, 2, 0.7)]
    document = naming("a", "ORG", "IBM", "Big Blue", "Lotus", relations=facts)
    with pytest.warns(SpanwiseWarning, match="two aliases of one entity.*: 1"):
        [edge] = merge([document], aliases={"Big Blue": "IBM"}).relations
    assert (edge.score, len(edge.sources)) == (0.7, 1)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("IBM,Big Blue\nAcme,ACM\n", "must name the columns"),
        ("", "must name the columns"),
        ("name,alias\nIBM,Big Blue\n,Itty Bitty\n", "line 3: the alias 'Itty Bitty' has no name"),
        ("name,alias\nIBM,Blue\nJetBlue,Blue\n", "line 3: 'Blue' is an alias of both"),
        ("name,alias\nIBM,Blue\nBlue,IBM\n", "each the other's alias"),
    ],
)
def test_a_wrong_table_of_aliases_is_refused(tmp_path, table, cause):
    (tmp_path / "a.csv").write_text(table)
    with pytest.raises(DataError, match=cause):
        merge([deal()], aliases=tmp_path / "a.csv")


@pytest.mark.parametrize("count", [1, 40])
def test_no_cell_is_longer_than_excel_holds(cli, tmp_path, count):
    def long(number):
        document = deal(name=str(number))
        text = document.text + " 😀" * (20_000 // count)
        relation = replace(document.relations[0], evidence=[Span(0, len(text))])
        return replace(document, text=text, relations=[relation]).to_dict()

    path = write_jsonl(tmp_path / "a.jsonl", map(long, range(count)))
    result = cli("merge", path, "--format", "csv")
    [row] = csv.DictReader(result.out.splitlines())
    assert 30_000 < len(row["evidence"].encode("utf-16-le")) // 2 <= 32_767
    kept = row["evidence"].count("Acme Mills")
    assert row["evidence"].endswith("[cut]" if count == 1 else f" | [{count - kept} more]")
    assert (row["count"], "Excel" in result.err) == (str(count), True)


@pytest.mark.parametrize("separator", ["|", "; "])
def test_a_cell_may_list_several_aliases(tmp_path, separator):
    (path := tmp_path / "a.csv").write_text(f"name,aliases\nAcme,Big A{separator}ACM\n")
    assert names(merge([naming("a", "ORG", "Big A", "ACM")], aliases=path)) == ["Acme"]
