from dataclasses import replace
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanwise import Document, Entity, Mention, Relation, Span
from spanwise.metrics.coreference import b_cubed, ceaf_e, muc
from spanwise.metrics.graph import document_facts, score_graphs


@pytest.mark.parametrize(
    ("metric", "precision", "recall"), [(muc, 40, 40), (b_cubed, 50, 41.67), (ceaf_e, 43.33, 65)]
)
def test_the_worked_example_of_the_reference_scorer(metric, precision, recall):
    counts = metric([set("abc"), set("defg")], [set("ab"), set("cd"), set("fghi")])
    assert (counts.precision, counts.recall) == pytest.approx((precision, recall), abs=0.01)


chains = st.dictionaries(st.integers(0, 9), st.integers(0, 3)).map(
    lambda owner: [{m for m in owner if owner[m] == chain} for chain in set(owner.values())]
)


@given(gold=chains, predicted=chains)
def test_recalls_equal_their_definitions(gold, predicted):
    def chain_of(mention):
        return next((frozenset(c) for c in predicted if mention in c), frozenset())

    parts = [len({chain_of(m) or m for m in chain}) for chain in gold]
    assert muc(gold, predicted).found == sum(map(len, gold)) - sum(parts)
    shares = [len(chain & chain_of(m)) / len(chain) for chain in gold for m in chain]
    assert b_cubed(gold, predicted).found == pytest.approx(sum(shares))
    best = max(
        sum(2 * len(g & p) / (len(g) + len(p)) for g, p in zip(gold, matching, strict=True))
        for matching in permutations(predicted + [set()] * len(gold), len(gold))
    )
    assert ceaf_e(gold, predicted).found == pytest.approx(best)


def graph(chains, triples, text="ABCDE", label="X"):
    entities = [
        Entity(i, text[chain[0]], label, [Mention(n, n + 1, text[n]) for n in chain])
        for i, chain in enumerate(chains)
    ]
    return Document(text, entities=entities, relations=[Relation(*t) for t in triples])


GOLD = graph([[0, 1], [2], [3]], [(0, 1, "r"), (1, 2, "s"), (2, 1, "t")])


def test_one_missed_mention_voids_its_entitys_triples():
    predicted = graph([[0], [2], [3]], [(0, 1, "r"), (1, 2, "s")], label="Y")
    scores = score_graphs([(GOLD, predicted)])
    assert scores["mention_f1"] == pytest.approx(600 / 7)
    assert scores["typed_mention_f1"] == 0
    assert scores["relation_precision"] == 50
    assert scores["relation_recall"] == pytest.approx(100 / 3)


def test_ign_f1_takes_seen_facts_out_of_the_precision_only():
    training = graph([[1], [0]], [(0, 1, "r")], text="CB")  # B is the gold head's second name
    predicted = graph([[0, 1], [2], [3]], [(0, 1, "r"), (1, 2, "s"), (0, 2, "wrong")])
    scores = score_graphs([(GOLD, predicted)], seen_facts=document_facts(training))
    assert scores["relation_f1"] == pytest.approx(200 / 3)
    assert scores["relation_ign_f1"] == pytest.approx(200 * (1 / 2) * (2 / 3) / (1 / 2 + 2 / 3))


def test_what_is_not_annotated_is_not_scored():
    unlabelled = replace(GOLD, relations=[], unlabelled=frozenset(["relations"]))
    assert "relation_f1" not in score_graphs([(unlabelled, GOLD)])
    assert score_graphs([(unlabelled, GOLD), (GOLD, GOLD)])["relation_f1"] == 100
    assert score_graphs([(replace(GOLD, relations=[]), GOLD), (GOLD, GOLD)])["relation_f1"] < 100


def test_evidence_is_scored_on_right_triples_that_have_some():
    gold = graph([[0], [1]], [(0, 1, "r", None, None, [Span(0, 2)]), (1, 0, "s")])
    cited = [Span(0, 3), Span(3, 5)]
    predicted = graph([[0], [1]], [(0, 1, "r", None, 1, cited), (1, 0, "s", None, 1, cited)])
    assert score_graphs([(gold, predicted)])["evidence_f1"] == pytest.approx(200 / 3)
