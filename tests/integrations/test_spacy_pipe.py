import pickle

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spanwise import UsageError
from spanwise.formats.schemas import load_schema

from detailed import deal

TEXT = "Marie Curie was born in Warsaw. She moved to Paris in 1891."


@pytest.fixture(scope="module")
def nlp():
    pipeline = spacy.blank("en")
    pipeline.add_pipe("spanwise")
    return pipeline


def test_entities_chains_and_relations_survive_a_docbin(nlp, extractor):
    docs = DocBin(docs=nlp.pipe([TEXT, ""]), store_user_data=True)
    doc, empty = DocBin(store_user_data=True).from_bytes(docs.to_bytes()).get_docs(nlp.vocab)
    assert [(e.text, e.label_) for e in doc.ents][:2] == [("Marie Curie", "PER"), ("Warsaw", "LOC")]
    assert [span.text for span in doc.spans[doc.ents[0].id_]] == ["Marie Curie", "She"]
    triples = [(r["head"], r["label"], r["tail"]) for r in doc._.relations]
    assert triples == extractor.extract(TEXT).triples() != []
    assert (empty.ents, list(empty._.relations)) == ((), [])


def test_a_saved_pipeline_loads_and_can_keep_earlier_entities(tmp_path):
    pipeline = spacy.blank("en")
    pipeline.add_pipe("entity_ruler").add_patterns([{"label": "NAME", "pattern": "Curie"}])
    pipeline.add_pipe("spanwise", config={"overwrite_ents": False})
    pipeline.to_disk(tmp_path)
    assert [e.text for e in spacy.load(tmp_path)(TEXT).ents][:2] == ["Curie", "Warsaw"]


def test_a_pickled_pipeline_works_as_in_a_new_process(nlp):
    expected, pickled = nlp(TEXT)._.relations, pickle.dumps(nlp)
    Doc.remove_extension("relations")
    assert pickle.loads(pickled)(TEXT)._.relations == expected != []


class Recorder:
    """Stands in for the models, and keeps the options of each call."""

    def __init__(self):
        self.calls = []

    def extract(self, text, **options):
        self.calls.append(options)
        return deal()

    def extract_many(self, texts, **options):
        return (self.extract(text, **options) for text in texts)


@pytest.fixture
def recorder(monkeypatch):
    own = Recorder()
    monkeypatch.setattr("spanwise.Extractor.load", lambda model: own)
    return own


OWN = {"relations": {"acquired": {"says": "{firm} bought {firm}", "details": {"in": "in {date}"}}}}


@pytest.mark.parametrize("schema", ["business", OWN], ids=["bundled", "dict"])
def test_a_schema_is_saved_with_the_pipeline_and_details_are_shown(recorder, schema, tmp_path):
    pipeline = spacy.blank("en")
    pipeline.add_pipe("spanwise", config={"schema": schema, "check": False})
    pipeline.to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    docs = DocBin(docs=[nlp(deal().text), *nlp.pipe([deal().text])], store_user_data=True)
    assert (
        recorder.calls == [{"min_score": None, "schema": load_schema(schema), "check": False}] * 2
    )
    doc, _ = DocBin(store_user_data=True).from_bytes(docs.to_bytes()).get_docs(nlp.vocab)
    acquired, causes = doc._.relations
    assert acquired["details"]["price"] == {
        "name": "$5 million",
        "group": "entity_12",
        "score": 0.9,
    }
    assert (doc.spans["entity_12"][0].text, "details" in causes) == ("$5 million", False)
    assert (doc.ents[-1].text, doc.ents[-1].label_) == ("nausea", "side effect")


def test_a_pipeline_saved_without_the_newer_settings_loads(recorder):
    pipeline = spacy.blank("en")
    pipeline.add_pipe("spanwise")
    config = pipeline.config.copy()
    del config["components"]["spanwise"]["schema"], config["components"]["spanwise"]["check"]
    spacy.util.load_model_from_config(config)(deal().text)
    assert recorder.calls == [{"min_score": None, "schema": None, "check": True}]


def test_a_wrong_schema_is_refused_when_the_component_is_added(recorder):
    with pytest.raises(UsageError, match="needs two slots"):
        spacy.blank("en").add_pipe("spanwise", config={"schema": {"relations": {"a": "{b} c"}}})
