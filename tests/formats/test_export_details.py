"""Details and own entity types in each export."""

import csv
from dataclasses import replace
from xml.etree import ElementTree

import networkx
import pytest
import rdflib
from rdflib import RDF, RDFS

from spanwise import Detail, merge, save
from spanwise.formats.datasets import DatasetReader

from detailed import deal, deals, hostile_detail, without_details
from helpers import HOSTILE, write_jsonl


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def graphml_edges(path):
    return [data for *_, data in networkx.read_graphml(path).edges(data=True)]


def neo4j_edges(folder):
    return rows(folder / "relationships.csv")


def from_turtle(path):
    graph = rdflib.Graph().parse(path, format="turtle")
    return [
        f"{graph.value(verb, RDFS.label)}: {graph.value(value, RDFS.label)}"
        for statement in graph.subjects(RDF.type, RDF.Statement)
        for verb, value in graph.predicate_objects(statement)
        if verb.startswith("urn:spanwise:detail:")
    ]


def listed(edges):
    cells = (edge["details"].removeprefix("'") for edge in edges if edge.get("details"))
    return [detail for cell in cells for detail in cell.split(" | ")]


DETAILS = {
    "csv": lambda path: listed(rows(path)),
    "graphml": lambda path: listed(graphml_edges(path)),
    "neo4j": lambda path: listed(neo4j_edges(path)),
    "turtle": from_turtle,
}
COLUMNED = {"graphml": graphml_edges, "neo4j": neo4j_edges}


@pytest.mark.parametrize("name", DETAILS)
def test_details_come_back_also_if_the_first_document_has_none(tmp_path, name):
    save([without_details(deal()), deal()], tmp_path / "out", format=name)
    assert sorted(DETAILS[name](tmp_path / "out")) == ["date: May 2021", "price: $5 million"]


@pytest.mark.parametrize("name", DETAILS)
def test_a_merged_edge_has_each_value_once(tmp_path, name):
    save(merge(deals()), tmp_path / "out", format=name)
    values = ["date: May 2021", "price: $5 million", "price: $6 million"]
    assert sorted(DETAILS[name](tmp_path / "out")) == values


@pytest.mark.parametrize("name", DETAILS)
def test_any_detail_stays_text(tmp_path, name):
    save(map(hostile_detail, HOSTILE), tmp_path / "out", format=name)
    escaped = str.maketrans({"\x1b": "\\x1b", "\0": "\\x00", "\a": "\\x07", "\ud800": "\\ud800"})
    shown = [f"{words}: {words}".translate(escaped) for words in HOSTILE]
    assert sorted(DETAILS[name](tmp_path / "out")) == sorted(shown)


def test_the_sheets_last_column_is_never_a_formula(tmp_path):
    save(hostile_detail("=1+1"), tmp_path / "a.csv")
    assert list(rows(tmp_path / "a.csv")[0].items())[-1] == ("details", "'=1+1: =1+1")


@pytest.mark.parametrize("name", COLUMNED)
def test_each_detail_has_a_column_of_its_own(tmp_path, name):
    details = {"score": Detail(12), "paid on": Detail(13), "paid:on": Detail(14)}
    document = replace(deal(), relations=[replace(deal().relations[0], details=details)])
    save(document, tmp_path / "out", format=name)
    [edge] = COLUMNED[name](tmp_path / "out")
    assert {key: value for key, value in edge.items() if key.startswith("detail_")} == {
        "detail_score": "$5 million",
        "detail_paid_on": "May 2021",
        "detail_paid_on_2": "Zorvan",
    }


def test_graphml_declares_its_keys_before_the_graph(tmp_path):
    save([without_details(deal()), deal()], tmp_path / "a.graphml")
    *keys, graph = ElementTree.parse(tmp_path / "a.graphml").getroot()
    used = {data.get("key") for data in graph.iterfind(".//{*}data")}
    assert "edge_detail_price" in used <= {key.get("id") for key in keys}


@pytest.mark.parametrize("name", ["graphml", "neo4j", "turtle", "json"])
def test_without_details_there_is_no_trace_of_them(tmp_path, name):
    save(without_details(deal()), tmp_path / "own", format=name)
    save(merge(map(without_details, deals())), tmp_path / "merged", format=name)
    assert not [p for p in tmp_path.rglob("*") if p.is_file() and "detail" in p.read_text()]


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("csv", '"side effect"'),
        ("graphml", ">side effect<"),
        ("turtle", "<urn:spanwise:type:side%20effect>"),
        ("neo4j", "Entity;side_effect"),
        ("corefud", "-side_effect-"),
        ("docred", '"side effect"'),
    ],
)
def test_an_own_type_is_written(tmp_path, name, written):
    save(deal(), tmp_path / "out", format=name)
    assert any(written in p.read_text("utf-8") for p in tmp_path.rglob("*") if p.is_file())


@pytest.mark.parametrize("name", ["docred", "conll", "corefud"])
def test_formats_with_no_place_for_details_keep_their_entities(tmp_path, name):
    save(deal(), tmp_path / "out", format=name)
    [item] = DatasetReader().read(tmp_path / "out")
    assert len(item.document.entities) == len(deal().entities)


def test_a_sheet_from_before_details_is_still_known_as_a_result(cli, tmp_path):
    write_jsonl(tmp_path / "a.jsonl", [deal().to_dict()])
    header = "document,head,head_type,relation,property,tail,tail_type,score,count,evidence,page\n"
    (tmp_path / "out.csv").write_text(header, "utf-8-sig")
    for _ in range(2):
        assert cli("merge", tmp_path, "-o", tmp_path / "out.csv").status == 0
    assert len(DETAILS["csv"](tmp_path / "out.csv")) == 2
