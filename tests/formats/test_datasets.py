import gzip
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanwise import DataError, Document, Entity, Mention, Relation, Span, SpanwiseWarning
from spanwise.formats.datasets import DatasetReader
from spanwise.formats.datasets.docred import submission_rows

from helpers import docred_article, toy_document, write_jsonl


def read(folder, *records, **options):
    items = DatasetReader(**options).read(write_jsonl(folder / "train.jsonl", records))
    return [item.document for item in items]


@st.composite
def documents(draw):
    text = draw(st.text(min_size=1))
    offsets = [i for i, character in enumerate(text) if not character.isspace()]
    entities = [
        Entity(n, f"e{n}", "PER", [Mention(i, i + 1, text[i], "pronoun", draw(st.floats(0, 1)))])
        for n, i in enumerate(offsets[:3])
    ]
    relations = [Relation(0, e.id, "knows", None, 0.5, [Span(0, len(text))]) for e in entities[1:]]
    identifier = draw(st.none() | st.text() | st.integers())
    return Document(text, id=identifier, entities=entities, relations=relations, meta={"k": [1]})


@given(documents(), st.sampled_from([None, 2]))
def test_a_document_survives_json(document, indent):
    assert Document.from_json(document.to_json(indent=indent)) == document


def test_json_that_is_cut_inside_a_character_is_bad_data():
    with pytest.raises(DataError, match=r"JSON: .*not valid UTF-8"):
        Document.from_json('{"text": "Zoë and Zoë and ë'.encode()[:-1])


def test_a_missing_key_differs_from_an_empty_list(tmp_path):
    [document] = read(tmp_path, {"text": "Hello.", "entities": []})
    assert document.unlabelled == {"relations"}
    assert document.to_dict() == {"format": 1, "id": None, "text": "Hello.", "entities": []}


def test_optional_fields_are_filled_in(tmp_path):
    mentions = [{"start": 10.0, "end": 14}, {"start": 0, "end": 8}]
    record = {"text": "Ana\nBerg, Berg", "entities": [{"label": "PER", "mentions": mentions}]}
    [entity] = read(tmp_path, record)[0].entities
    assert entity == Entity(
        0, "Ana Berg", "PER", [Mention(0, 8, "Ana\nBerg"), Mention(10, 14, "Berg")]
    )


def entity(*spans, **fields):
    return {"label": "PER", "mentions": [{"start": a, "end": b} for a, b in spans], **fields}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"entities": [entity((4, 31))]}, r"span \[4, 31\) runs past the text, which has 8"),
        ({"entities": [entity((3, 4))]}, "covers no text"),
        ({"entities": [entity((-2, 3))]}, "covers no text"),
        ({"entities": [entity()]}, r"length >= 1 at `entities\[0\].mentions`"),
        ({"entities": [entity(("zero", 3))]}, r"expected `int`, got `str` at `entities\[0\]"),
        ({"entities": [entity((0, 3)), entity((0, 3))]}, "A span belongs to one entity"),
        ({"entities": [entity((0, 3), id=1), entity((4, 8))]}, "two entities have the id 1"),
        ({"relations": [{"head": 0, "tail": 1, "label": "r"}]}, "no entity has that id"),
        ({"entitys": []}, "unknown field 'entitys'. Did you mean 'entities'"),
        ({"entities": [{"label": "PER", "Mention": []}]}, "unknown field 'Mention'"),
        ({"format": 2}, "format 2.*Upgrade"),
        (
            {"entities": [{"label": "PER", "mentions": [{"start": 0, "end": 2, "text": "Ana"}]}]},
            "covers 'An', but its `text` says 'Ana'",
        ),
    ],
)
def test_a_bad_record_is_refused_with_its_file_and_line(tmp_path, fields, cause):
    with pytest.raises(DataError, match=rf"train\.jsonl, line 2: .*{cause}"):
        read(tmp_path, toy_document(0), {"text": "Ana Berg", **fields})


def test_an_unrelated_key_gets_one_warning_or_under_strict_a_refusal(tmp_path):
    records = [toy_document(seed) | {"annotator": "a"} for seed in range(3)]
    with pytest.warns(SpanwiseWarning, match="line 1: the unknown field 'annotator'") as warnings:
        assert len(read(tmp_path, *records)) == 3
    assert len(warnings) == 1
    with pytest.raises(DataError, match="line 1: unknown field 'annotator'"):
        read(tmp_path, *records, strict=True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no documents"),
        (b'{"question": "?"}', "line 1: .* no known data format"),
        (json.dumps([docred_article()] * 2, indent=1).encode()[:-200], r"line \d+.* cut off"),
        (json.dumps([docred_article()] * 2).encode()[:-7], "line 1.* cut off"),
        (gzip.compress(json.dumps([docred_article()]).encode())[:-20], "cut off"),
    ],
    ids=["empty", "unknown", "indented", "one line", "gzip"],
)
def test_a_file_that_is_cut_off_or_foreign_is_refused(tmp_path, content, cause):
    (tmp_path / "data.json").write_bytes(content)
    with pytest.raises(DataError, match=rf"data\.json.*{cause}"):
        DatasetReader().read(tmp_path)


def test_docred_becomes_prose_with_character_offsets(tmp_path):
    [document] = read(tmp_path, docred_article())
    assert document.text == 'Ana Berg (born in Oslo) wrote "Snow". Berg\'s home is Lima.'
    assert document.entities[0].mentions == [Mention(0, 8, "Ana Berg"), Mention(38, 42, "Berg")]
    assert document.relations[0] == Relation(0, 2, "place of birth", "P19", None, [Span(0, 37)])


def test_a_docred_span_in_two_entities_stays_in_the_first(tmp_path):
    article = docred_article(labels=[{"h": 0, "t": 3, "r": "P19"}])
    article["vertexSet"].append(article["vertexSet"][2])
    with pytest.warns(SpanwiseWarning, match="two entities"):
        [document] = read(tmp_path, article)
    assert document.triples() == [("Ana Berg", "place of birth", "Oslo")]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"labels": [{"h": 0, "t": 9, "r": "P19"}]}, "there is no entity 9"),
        ({"labels": [{"h": 0, "t": 1, "r": "P19", "evidences": [0]}]}, "Did you mean 'evidence'"),
        ({"vertexSet": [[{"sent_id": 1, "pos": [5, 8], "type": "X"}]]}, "not inside sentence 1"),
        ({"vertexSet": [[{"sent_id": -1, "pos": [0, 1], "type": "X"}]]}, "no sentence -1"),
    ],
)
def test_a_bad_docred_article_is_refused_with_its_record(tmp_path, changes, cause):
    (tmp_path / "data.json").write_text(json.dumps([docred_article(), docred_article(**changes)]))
    with pytest.raises(DataError, match=rf"data\.json, record 2: .*{cause}"):
        DatasetReader().read(tmp_path / "data.json")


def test_a_submission_maps_exact_entities_and_keeps_wrong_ones_apart(tmp_path):
    [gold] = read(tmp_path, docred_article())
    berg, _, oslo = gold.entities
    wrong = [Entity(n, "", "X", [Mention(n, n + 1, "")]) for n in (2, 3)]
    predicted = replace(
        gold,
        entities=[replace(berg, id=0), replace(oslo, id=1), *wrong],
        relations=[Relation(0, n, "x", "P19", 1, [Span(38, 58)]) for n in (1, 2, 3)],
    )
    assert list(submission_rows(gold, predicted)) == [
        {"title": "Berg", "h_idx": 0, "t_idx": t, "r": "P19", "evidence": [1]} for t in (2, -1, -2)
    ]
