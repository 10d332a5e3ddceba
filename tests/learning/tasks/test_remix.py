import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spanwise import Document, Span
from spanwise.formats.records import dump_json
from spanwise.learning.tasks.graph.remix import excerpt, excerpts, join, join_some
from spanwise.text.subwords import SubwordTokenizer
from spanwise.text.windows import Windowing

from helpers import toy_document, toy_tokenizer

WINDOWING = Windowing(SubwordTokenizer(toy_tokenizer("wordpiece")), 128, 16, 4)
DOCUMENTS = [Document.from_json(dump_json(toy_document(seed))) for seed in range(20)]


def cited(document):
    quotes = [[document.text[s.start : s.end] for s in r.evidence] for r in document.relations]
    return list(zip(document.triples(), quotes, strict=True))


@given(st.integers(0, 99))
def test_joining_loses_no_label_and_every_remix_is_a_valid_document(seed):
    random = np.random.default_rng(seed)
    joined = join_some(DOCUMENTS, WINDOWING, 0.5, random)
    assert len(joined) == 15
    assert sorted(x for d in joined for x in cited(d)) == sorted(
        x for d in DOCUMENTS for x in cited(d)
    )
    for document in [*joined, *excerpts(DOCUMENTS, WINDOWING, 0.5, random)]:
        assert Document.from_json(document.to_json()).entities == document.entities


def test_a_repeated_text_has_its_entities_once():
    thrice = join([DOCUMENTS[0]] * 3)
    assert [len(entity.mentions) for entity in thrice.entities] == [9, 3, 3, 3]


def test_an_excerpt_keeps_only_what_it_states():
    for document in DOCUMENTS:
        for relation, (triple, [sentence]) in zip(document.relations, cited(document), strict=True):
            [span] = relation.evidence
            assert cited(excerpt(document, span)) == [(triple, [sentence])]
            assert excerpt(document, Span(span.start, span.start + 3)).relations == []
