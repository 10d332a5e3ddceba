"""Schemas and the check with the bundled models, on texts that no model trained on."""

import json
import tomllib

import pytest

from spanwise import Document, Extractor, ModelError
from spanwise.formats.schemas import bundled_schema_text

from doc_files import ROOT
from helpers import assert_well_formed, marked

STORY = (ROOT / "examples/takeover.txt").read_text("utf-8")
MAKES = "makes={organization} makes {product}"
BOUGHT = "acquired={organization} bought or agreed to buy {organization}"


@pytest.fixture(scope="module")
def extractor():
    return Extractor.load(threads=2)


@pytest.fixture(scope="module")
def story(extractor):
    return extractor.extract(STORY, schema="business")


def test_the_business_schema_reads_a_story_and_takes_no_denied_bid_for_a_fact(story):
    assert set(story.triples()) >= {
        ("Norvane Foods", "acquired", "Tilbury Mills"),
        ("Marit Dekker", "works_for", "Norvane Foods"),
        ("Owen Pryce", "founded", "Tilbury Mills"),
        ("Tilbury Mills", "based_in", "Leeds"),
        ("Ashgrove Bakeries", "sued", "Tilbury Mills"),
    }
    assert not [
        t for t in story.triples() if {t[0], t[2]} == {"Norvane Foods", "Ashgrove Bakeries"}
    ]
    [deal] = (relation for relation in story.relations if relation.label == "acquired")
    assert story.entities[deal.details["price"].entity].name == "$420m"
    assert STORY[deal.evidence[0].start :].startswith("Norvane Foods has agreed")
    assert_well_formed(story)


def test_order_threads_and_other_texts_change_no_result(story):
    schema = tomllib.loads(bundled_schema_text("business"))
    schema["relations"] = dict(reversed(schema["relations"].items()))
    texts = ["Lima is in Peru.", STORY]
    assert list(Extractor.load(threads=1).extract_many(texts, schema=schema))[1] == story


def test_a_relations_score_does_not_depend_on_the_others_in_the_schema(extractor, story):
    [alone] = extractor.extract(STORY, schema="business", relations=["sued"]).relations
    [among] = (relation for relation in story.relations if relation.label == "sued")
    assert alone.score == pytest.approx(among.score, abs=1e-3)


@pytest.mark.parametrize(
    "text",
    [
        "Corvin denied that it had bought Pellam Foods.",
        "If Corvin had bought Pellam Foods, prices would have risen.",
        "Corvin is rumoured to be buying Pellam Foods.",
        "Corvin's bid for Pellam Foods was rejected.",
    ],
)
def test_what_is_denied_supposed_or_rumoured_is_no_edge(extractor, text):
    document = marked(
        text.replace("Corvin", "[0 Corvin]").replace("Pellam Foods", "[1 Pellam Foods]"), "ORG"
    )
    assert extractor.relate(document, relations=[BOUGHT]).relations == []


def test_a_passive_keeps_its_direction(extractor):
    document = marked("[0 Pellam Foods] was taken over by [1 Corvin] last spring.", "ORG")
    found = extractor.relate(document, relations=[BOUGHT])
    assert found.triples() == [("Corvin", "acquired", "Pellam Foods")]


def test_own_types_need_not_be_names(extractor):
    text = "The patient took amiodarone for a week and then developed severe nausea."
    found = extractor.extract(text, relations=["causes={drug} caused {side effect}"])
    [(drug, _, effect)] = found.triples()
    assert drug == "amiodarone"
    assert effect.endswith("nausea")


@pytest.fixture(scope="module")
def brewer(extractor):
    text = "Halden Brewing makes Old Fenwick, a dark ale. The Winter Cup begins on Friday."
    return extractor.extract(text, relations=[MAKES])


def test_a_brand_that_no_model_knows_gets_an_own_type(brewer):
    assert ("Halden Brewing", "makes", "Old Fenwick") in brewer.triples()


@pytest.mark.xfail(strict=True, reason="The claim model takes the name of an event for a product.")
def test_an_event_is_no_product(brewer):
    assert "Winter Cup" not in [e.name for e in brewer.entities if e.label == "product"]


def test_a_product_is_a_name_unless_it_is_described(extractor):
    text = "Halden Brewing makes beer."
    assert extractor.extract(text, relations=[MAKES]).triples() == []
    described = extractor.extract(text, schema="business").triples()
    assert described == [("Halden Brewing", "makes", "beer")]


def test_the_check_only_drops_edges_and_keeps_those_that_the_text_states(extractor):
    text = (ROOT / "examples/lovelace.txt").read_text("utf-8")
    checked, guessed = (set(extractor.extract(text, check=c).triples()) for c in (True, False))
    assert checked < guessed
    assert ("Ada Lovelace", "place of birth", "London") in checked
    assert ("Charles Babbage", "educated at", "University of Cambridge") in checked
    assert ("Ada Lovelace", "educated at", "University of Cambridge") not in checked
    assert not [t for t in checked if t[:2] == ("William King", "date of death")]


def test_the_command_takes_a_wording_and_a_reader(cli):
    flags = ["--relation", BOUGHT, "--reader", "reader-en/claims", "--format", "json"]
    result = cli("extract", "-", *flags, stdin=b"Siemens has bought Varian Medical Systems.")
    assert Document.from_json(result.out).triples() == [
        ("Siemens", "acquired", "Varian Medical Systems")
    ]
    assert json.loads(result.out)["relations"][0]["property"] is None


def test_a_model_of_another_task_is_refused_as_the_reader():
    with pytest.raises(ModelError, match="can neither judge claims nor find types"):
        Extractor.load(reader="graph-en")
