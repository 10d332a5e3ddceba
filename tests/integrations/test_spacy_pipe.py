import pytest
import spacy
from spacy.tokens import DocBin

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
