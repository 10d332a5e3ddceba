"""Each export, as the parser of its own ecosystem reads it back."""

import csv
import json
import re
from dataclasses import replace
from pathlib import Path

import networkx
import pytest
import rdflib
from rdflib import RDF, RDFS

import spanwise
from spanwise import UsageError, save
from spanwise.formats.datasets import DatasetReader

from helpers import HOSTILE, hostile_document

LOVELACE = Path(__file__).parents[2] / "examples/lovelace.txt"


def rows(path, encoding="utf-8-sig"):
    with path.open(encoding=encoding, newline="") as stream:
        return list(csv.DictReader(stream))


def from_csv(path):
    unguarded = [{k: v.removeprefix("'") for k, v in row.items()} for row in rows(path)]
    return [(r["head"], r["relation"], r["tail"]) for r in unguarded]


def from_graphml(path):
    graph = networkx.read_graphml(path, force_multigraph=True)
    names = graph.nodes(data="name")
    return [(names[a], label, names[b]) for a, b, label in graph.edges(data="label")]


def from_turtle(path):
    graph = rdflib.Graph().parse(path, format="turtle")
    roles = RDF.subject, RDF.predicate, RDF.object
    facts = [
        tuple(graph.value(s, role) for role in roles)
        for s in graph.subjects(RDF.type, RDF.Statement)
    ]
    assert all(fact in graph for fact in facts)
    return [tuple(str(graph.value(term, RDFS.label)) for term in fact) for fact in facts]


def from_neo4j(folder):
    nodes, edges = (rows(folder / name, "utf-8") for name in ("nodes.csv", "relationships.csv"))
    assert all(re.fullmatch(r"Entity;\w+", node[":LABEL"]) for node in nodes)
    assert all(edge[":TYPE"].isidentifier() for edge in edges)
    names = {node["id:ID"]: node["name"] for node in nodes}
    assert len(names) == len(nodes)
    return [(names[e[":START_ID"]], e["label"], names[e[":END_ID"]]) for e in edges]


PARSERS = {"csv": from_csv, "graphml": from_graphml, "turtle": from_turtle, "neo4j": from_neo4j}


@pytest.fixture(scope="module")
def document(extractor):
    return extractor.extract(next(spanwise.read_files(LOVELACE)))


@pytest.mark.parametrize("name", PARSERS)
def test_documents_and_their_merged_graph_come_back(document, tmp_path, name):
    save([document, document], tmp_path / "twice", format=name)
    assert sorted(PARSERS[name](tmp_path / "twice")) == sorted(document.triples() * 2) != []
    merged = spanwise.merge([document, replace(document, id="again")])
    save(merged, tmp_path / "merged", format=name)
    assert sorted(PARSERS[name](tmp_path / "merged")) == sorted(merged.triples())


@pytest.mark.parametrize("name", PARSERS)
def test_any_text_stays_text(tmp_path, name):
    save(map(hostile_document, HOSTILE), tmp_path / "out", format=name)
    escaped = {"\x1b": "\\x1b", "\0": "\\x00", "\a": "\\x07", "\ud800": "\\ud800"}
    shown = [words.translate(str.maketrans(escaped)) for words in HOSTILE]
    assert sorted(PARSERS[name](tmp_path / "out")) == sorted((w, w, "Ivo") for w in shown)


def test_no_cell_is_a_formula_and_evidence_has_its_page(tmp_path):
    save([replace(hostile_document(f"{c}1+1"), pages=(0, 0)) for c in "=+-@"], tmp_path / "a.csv")
    found = rows(tmp_path / "a.csv")
    assert not [cell for row in found for cell in row.values() if cell.startswith(tuple("=+-@"))]
    assert (found[0]["evidence"], found[0]["page"]) == ("'=1+1 met Ivo.", "2")


def test_turtle_has_wikidatas_properties(document, tmp_path):
    save(document, tmp_path / "a.ttl")
    query = "SELECT ?name { ?who <http://www.wikidata.org/prop/direct/P19>/rdfs:label ?name }"
    assert [str(name) for (name,) in rdflib.Graph().parse(tmp_path / "a.ttl").query(query)] == [
        "London"
    ]


def test_docred_is_training_data_again(document, tmp_path):
    save(document, tmp_path / "a.json", format="docred")
    [again] = (item.document for item in DatasetReader().read(tmp_path / "a.json"))
    facts = ([(r.head, r.label, r.tail) for r in d.relations] for d in (again, document))
    assert next(facts) == next(facts)
    quotes = (
        [[d.text[s.start : s.end].split() for s in r.evidence] for r in d.relations]
        for d in (again, document)
    )
    assert next(quotes) == next(quotes)


def test_the_readers_results_are_sheets_too(cli, tmp_path):
    cli("find", LOVELACE, "--label", "city", "-o", tmp_path / "a.csv")
    assert ("city", "London") in [(row["label"], row["text"]) for row in rows(tmp_path / "a.csv")]
    (tmp_path / "q.csv").write_text("ID;Question\n1;Where was Ada Lovelace born?\n")
    cli("ask", "--questions", tmp_path / "q.csv", LOVELACE, "-o", tmp_path / "b.csv")
    assert [(row["id"], row["answer"]) for row in rows(tmp_path / "b.csv")] == [("1", "London")]
    flags = "--label praise --label complaint --format csv".split()
    out = cli("classify", "-", *flags, stdin=b"The waiter was rude.").out
    assert next(csv.DictReader(out.splitlines()))["label"] == "complaint"


def test_a_result_in_the_input_folder_is_replaced_and_an_input_is_not(cli, tmp_path):
    (tmp_path / "a.html").write_text("<p>Oslo is in Norway.")
    for _ in range(2):
        assert cli("extract", tmp_path, "-o", tmp_path / "graph.html").status == 0
    assert (tmp_path / "graph.html").read_text().count('class="document"') == 1
    assert "is an input too" in cli("extract", tmp_path, "-o", tmp_path / "a.html").err
    assert "Name a folder" in cli("extract", tmp_path, "--format", "neo4j").err


def test_one_document_is_saved_as_one_object(document, tmp_path):
    save(document, tmp_path / "a.json")
    assert json.loads((tmp_path / "a.json").read_text()) == document.to_dict()
    with pytest.raises(UsageError, match="the suffix names no output format"):
        save(document, tmp_path / "a.xlsx")


@pytest.mark.parametrize(("name", "read_as"), [("a.conll", "document_0"), ("a.conllu", "document")])
def test_a_document_without_an_id_gets_a_name_in_files_of_tokens(tmp_path, name, read_as):
    save(spanwise.Document("Ana left."), tmp_path / name)
    assert DatasetReader().read(tmp_path / name)[0].document.id == read_as
