import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanwise import DataError, SpanwiseWarning
from spanwise.formats.datasets import DatasetReader
from spanwise.formats.datasets.conll import write_conll
from spanwise.formats.datasets.corefud import write_corefud

from helpers import chain_texts, marked

ONTONOTES = """#begin document (bc/show/00/talk); part 002
bc/show/00/talk 2 0 Ann NNP * - - - Bo * (0)
bc/show/00/talk 2 1 met VBD * - - - Bo * -
bc/show/00/talk 2 2 her PRP$ * - - - Bo * (1|(0)
bc/show/00/talk 2 3 son NN * - - - Bo * 1)
bc/show/00/talk 2 4 /. . * - - - Bo * -

bc/show/00/talk 2 0 He PRP * - - - Cy * (1)
bc/show/00/talk 2 1 left VBD * - - - Cy * -

#end document
"""
ONTOGUM = "# begin document \n0\tAnn\t(0)\n1\tmet\t_\n2\ther\t(1(0)\n3\tson\t1)\n4\t.\t_\n"
ONTOGUM += "5\tHe\t(1)\n6\tleft\t_\n# end document\n"
CHAINS = [["Ann", "her"], ["her son", "He"]]


def conllu(*rows):
    return "".join(
        (row if isinstance(row, str) else "\t".join([*row[:2], *"_" * 7, row[2]])) + "\n"
        for row in rows
    )


COREFUD = conllu(
    "# newdoc id = talk",
    "# global.Entity = GRP-etype-infstat",
    ("1", "Ann", "Entity=(1-person-new)"),
    ("2", "met", "_"),
    ("3", "her", "Entity=(2-person-new(1-person-giv)"),
    ("4", "son", "Entity=2)|SpaceAfter=No"),
    ("5", ".", "_"),
    "",
    "# newpar",
    ("1-2", "He'll", "_"),
    ("1", "He", "Entity=(2-person-giv)"),
    ("2", "'ll", "_"),
    ("2.1", "go", "_"),
    "",
)
GAP = "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\tURL\n"
GAP += "a\tAnn met Eva, and she left.\tshe\t17\tAnn\t0\tFALSE\tEva\t8\tTRUE\t\n"


@pytest.fixture
def read(tmp_path):
    def items(content, encoding="utf-8"):
        (tmp_path / "data").write_bytes(content.encode(encoding))
        return DatasetReader().read(tmp_path / "data")

    return items


@pytest.mark.parametrize("content", [ONTONOTES, ONTOGUM, COREFUD, "null\n" + ONTONOTES + "null"])
@pytest.mark.parametrize(("ending", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16")])
def test_nested_chains_are_read(read, content, ending, encoding):
    [item] = read(content.replace("\n", ending), encoding)
    assert chain_texts(item.document) == CHAINS


def test_ontonotes_gives_speakers_and_a_genre(read):
    document = read(ONTONOTES)[0].document
    assert (document.id, document.text) == ("bc/show/00/talk_2", "Ann met her son. He left")
    turns = [{"start": 0, "end": 16, "name": "Bo"}, {"start": 17, "end": 24, "name": "Cy"}]
    assert document.meta == {"speakers": turns, "genre": "bc"}


def test_corefud_gives_its_own_spacing_and_types(read):
    document = read(COREFUD)[0].document
    assert document.text == "Ann met her son.\n\nHe'll"
    assert [entity.label for entity in document.entities] == ["person", "person"]


def test_each_word_of_a_fused_token_has_a_place_of_its_own(read):
    rows = [
        ("1-2", "del", "_"),
        ("1", "de", "_"),
        ("2", "el", "Entity=(e1"),
        ("3", "rey", "Entity=e1)"),
    ]
    [item] = read(conllu("# newdoc", *rows))
    assert (item.document.text, chain_texts(item.document)) == ("de el rey", [["el rey"]])


def test_conllu_without_chains_is_unlabelled(read):
    assert "entities" in read(conllu("# sent_id = 1", ("1", "Ann", "_")))[0].document.unlabelled


def test_gap_joins_the_pronoun_to_the_name_that_is_meant(read):
    assert chain_texts(read(GAP)[0].document) == [["Ann"], ["Eva", "she"]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (ONTONOTES.replace("* 1)", "* -"), "line 4: .*chain 1 begins and never ends"),
        (ONTONOTES.replace("(1|(0)", "(0)"), "line 5: .*chain 1 ends here"),
        (ONTONOTES.replace("(1|(0)", "B-PER"), "line 4: the last column is 'B-PER'"),
        (ONTONOTES.replace("#end document", ""), "line 1: .*no `#end document`"),
        (COREFUD.replace("met\t_", "met"), "line 4: expected a word's number and nine"),
        (GAP.replace("\t17", "\t16"), "line 2: Pronoun is 'she', which is not at the offset 16"),
    ],
)
def test_a_fault_is_named_with_its_line(read, content, cause):
    with pytest.raises(DataError, match=cause):
        read(content)


def test_writing_changes_only_the_chains(read):
    [item] = read(ONTONOTES)
    written = write_conll(marked("[0 Ann] met her son. [0 He] left"), item.sheet)
    cells = [[line.split()[:-1] for line in text.splitlines()] for text in (written, ONTONOTES)]
    assert cells[0] == cells[1]
    assert chain_texts(read(written)[0].document) == [["Ann", "He"]]


phrases = st.recursive(
    st.sampled_from(["ann", "met", "é", "7"]),
    lambda inner: st.builds(
        lambda chain, parts: f"[{chain} {' '.join(parts)}]",
        st.integers(0, 2),
        st.lists(inner, min_size=2, max_size=3) | st.just(["it"]),
    ),
    max_leaves=6,
)


@pytest.mark.parametrize(
    "write",
    [write_conll, lambda document: "".join(write_corefud([(document, None)]))],
    ids=["conll", "corefud"],
)
@given(parts=st.lists(phrases, min_size=1, max_size=4))
def test_any_nesting_survives_writing_and_reading(tmp_path_factory, write, parts):
    document, path = marked(" ".join(parts)), tmp_path_factory.getbasetemp() / "round-trip"
    path.write_text(write(document), "utf-8")
    [item] = DatasetReader().read(path)
    assert item.document.text == document.text
    chains = [{tuple(e.mentions) for e in d.entities} for d in (document, item.document)]
    assert chains[0] == chains[1]


@pytest.fixture
def score(cli, tmp_path):
    def run(gold, predictions, *flags):
        (tmp_path / "gold").write_text(gold)
        (tmp_path / "predictions").write_text(predictions)
        return cli("score", "coref", tmp_path / "gold", tmp_path / "predictions", *flags)

    return run


def test_score_compares_tokens_whatever_the_response_calls_them(score):
    response = ONTOGUM.replace("He\t(1)", "x\t(2)")
    scores = json.loads(score(ONTONOTES, response).out)
    assert (scores["muc_precision"], scores["muc_recall"], scores["mention_f1"]) == (100, 50, 100)
    assert json.loads(score(ONTONOTES, response, "--no-singletons").out)["mention_recall"] == 50


def test_score_takes_the_output_of_extract(score):
    found = marked("[0 Ann] met [1 [0 her] son].\n\n[1 He] left")
    assert json.loads(score(ONTONOTES, found.to_json()).out)["coref_f1"] == 100


def test_score_notices_documents_that_do_not_match(score):
    other = ONTONOTES.replace("part 002", "part 003")
    missing = score(ONTONOTES + other, other)
    assert "count as all missed" in missing.err
    assert json.loads(missing.out)["muc_recall"] == 50
    assert "has no 'bc/show/00/talk_3'" in score(ONTONOTES, ONTONOTES + other).err
    shorter = score(ONTONOTES, ONTOGUM.replace("6\tleft\t_\n", ""))
    assert (shorter.status, "number of tokens" in shorter.err) == (1, True)


def test_a_mention_in_two_chains_stays_in_the_first(read):
    with pytest.warns(SpanwiseWarning, match="repeated mentions"):
        [item] = read(ONTOGUM.replace("He\t(1)", "He\t(1)(0)"))
    assert chain_texts(item.document) == [["Ann", "her", "He"], ["her son"]]
