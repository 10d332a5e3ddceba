import json

import pytest

from spanwise import DataError, SpanwiseWarning
from spanwise.formats.datasets import DatasetReader

from helpers import chain_texts, docred_article, write_jsonl

SEMEVAL = (
    '1\t"A <e1>cup</e1> of <e2>green tea</e2>."\r\nContent-Container(e2,e1)\r\nComment: x\r\n\r\n'
    '2\t"The <e1>rain</e1> made a "<e2>flood</e2>"."\r\nCause-Effect(e1,e2)\r\nComment:\r\n\r\n'
    '3\t"A <e1>cat</e1> and a <e2>hat</e2>."\r\nOther\r\nComment:\r\n'
)
DWIE = {
    "id": "DW_1",
    "content": "Ana Berg left Oslo. Berg",
    "mentions": [
        {"begin": 20, "end": 24, "text": "Berg", "concept": 0},
        {"begin": 0, "end": 8, "text": "Ana Berg", "concept": 0},
        {"begin": 14, "end": 18, "text": "Oslo", "concept": 2},
    ],
    "concepts": [
        {"concept": 0, "tags": ["type::entity", "type::person", "type::politician"]},
        {"concept": 1, "tags": None},
        {"concept": 2, "tags": ["topic::none", "type::gpe2", "type::location"]},
    ],
    "relations": [{"s": 0, "p": "based_in2", "o": 2}, {"s": 2, "p": "in0", "o": 1}],
}
SCIERC = {
    "doc_key": "A",
    "sentences": [["A", "parser", "-LRB-", "fast", "-RRB-", "."], ["It", "helps", "search", "."]],
    "ner": [[[1, 1, "Method"]], [[6, 6, "Generic"], [8, 8, "Task"]]],
    "relations": [[], [[6, 6, 8, 8, "USED-FOR"]]],
    "clusters": [[[6, 6], [1, 1]]],
}


def read(tmp_path, content):
    path = tmp_path / "data"
    path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return [item.document for item in DatasetReader().read(path)]


@pytest.mark.parametrize(("split", "kept"), [("train", ["0", "2"]), ("test", ["1"])])
def test_dwies_tags_part_the_splits_of_one_folder(tmp_path, split, kept):
    for number, tag in enumerate(["train", "test", "train"]):
        article = DWIE | {"id": str(number), "tags": ["all", tag], "relations": []}
        (tmp_path / f"DW_{number}.json").write_text(json.dumps(article))
    reader = DatasetReader(split=split)
    with pytest.warns(SpanwiseWarning, match=f"left out: {3 - len(kept)}"):
        assert [item.document.id for item in reader.read(tmp_path)] == kept
    assert [len(reader.read(path)) for path in tmp_path.iterdir()] == [1, 1, 1]


def test_dwie_drops_concepts_that_have_no_mention(tmp_path):
    with pytest.warns(SpanwiseWarning, match="no mention, or with itself, left out: 1"):
        [document] = read(tmp_path, DWIE)
    assert chain_texts(document) == [["Ana Berg", "Berg"], ["Oslo"]]
    assert [entity.label for entity in document.entities] == ["person", "location"]
    assert document.triples() == [("Ana Berg", "based_in2", "Oslo")]


def test_scierc_relates_the_entities_of_its_mentions(tmp_path):
    [document] = read(tmp_path, SCIERC)
    assert document.text == "A parser (fast). It helps search."
    assert [(e.name, e.label) for e in document.entities] == [
        ("parser", "Method"),
        ("search", "Task"),
    ]
    assert document.triples() == [("parser", "USED-FOR", "search")]
    assert [(span.start, span.end) for span in document.relations[0].evidence] == [(17, 33)]


def test_semeval_gives_directed_relations_with_or_without_labels(tmp_path):
    documents = read(tmp_path, "\ufeff" + SEMEVAL)
    assert documents[1].text == 'The rain made a "flood".'
    triples = [[("green tea", "Content-Container", "cup")], [("rain", "Cause-Effect", "flood")], []]
    assert [document.triples() for document in documents] == triples
    bare = read(tmp_path, "\n".join(SEMEVAL.split("\r\n")[::4]))
    assert [(d.text, d.unlabelled) for d in bare] == [(d.text, {"relations"}) for d in documents]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (DWIE | {"content": None}, "no `content`.*download"),
        (DWIE | {"content": " " + DWIE["content"]}, r"at \[20, 24\) is not the mention 'Berg'"),
        (SCIERC | {"clusters": [[[9, 10]]]}, r"\[9, 10\] is not inside the 10 tokens"),
        (SEMEVAL.replace('</e2>"', '"'), "line 5: expected a number and a quoted sentence"),
        (
            {"token": ["a"], "subj_start": 0, "subj_end": 0, "obj_start": 0, "obj_end": 1},
            "inclusive",
        ),
    ],
)
def test_a_fault_is_named(tmp_path, content, cause):
    with pytest.raises(DataError, match=cause):
        read(tmp_path, content)


def test_score_docred_on_a_worked_example(tmp_path, cli):
    gold = write_jsonl(tmp_path / "gold.json", [[docred_article()]])
    train = docred_article(title="Other", labels=[{"h": 0, "t": 2, "r": "P19"}])
    rows = [(0, 2, "P19", [0, 1]), (0, 2, "P19", [0, 1]), (0, 1, "P551", []), (-1, 1, "P551", [1])]
    keys = ("h_idx", "t_idx", "r", "evidence")
    predicted = [{"title": "Berg", **dict(zip(keys, row, strict=True))} for row in rows]
    files = [
        write_jsonl(tmp_path / name, [content])
        for name, content in (("p", predicted), ("t", [train]))
    ]
    assert json.loads(cli("score", "docred", gold, files[0], "--train", files[1]).out) == {
        "relation_f1": 80.0,  # two of three, and both that there are
        "relation_precision": 66.6667,
        "relation_recall": 100.0,
        "relation_ign_f1": 66.6667,  # a precision of one in two
        "official_evidence_f1": 40.0,  # one of three, and one of two
    }


@pytest.mark.parametrize(
    "lines",
    [
        "Content-Container(e2,e1)\nCause-Effect(e2,e1)\nCause-Effect(e1,e2)\n",
        "2 Cause-Effect(e2,e1)\n1 Content-Container(e2,e1)\n3 Cause-Effect(e1,e2)\n",
        "3\tCause-Effect(e1,e2)\r\n1\tContent-Container(e2,e1)\r\n2\tCause-Effect(e2,e1)",
    ],
)
def test_score_tacred_counts_a_wrong_direction_as_wrong(tmp_path, cli, lines):
    (tmp_path / "gold").write_text(SEMEVAL)
    (tmp_path / "predicted").write_text(lines)
    scores = json.loads(cli("score", "tacred", tmp_path / "gold", tmp_path / "predicted").out)
    assert scores == {
        "relation_f1": 40,
        "relation_precision": 33.3333,
        "relation_recall": 50,
        "macro_f1": 50,
    }
