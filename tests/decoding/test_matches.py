import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spanwise import Answer, Question
from spanwise.decoding.matches import Match, best_threshold, resolve_labels
from spanwise.metrics.answers import answer_scores
from spanwise.metrics.labels import score_entities

BANK = Match(0, 2, 3.0, 0, "ORG")
INNER = Match(0, 0, 2.0, 0, "LOC")
MATCHES = [BANK, INNER, Match(0, 2, 1.0, 0, "LOC"), Match(2, 3, 2.5, 0, "PER")]


@given(st.permutations(MATCHES))
def test_nested_spans_are_kept_but_never_crossing_or_doubled_ones(matches):
    assert resolve_labels(matches, nested=False) == [BANK]
    assert resolve_labels(matches, nested=True) == [BANK, INNER]


@given(st.permutations(MATCHES))
def test_a_broad_label_yields_only_to_another_on_the_same_span(matches):
    assert resolve_labels(matches, nested=False, broad={"ORG"}) == [MATCHES[2]]
    assert resolve_labels(matches, nested=False, broad={"ORG", "LOC"}) == [BANK]


@given(st.lists(st.tuples(st.integers(-3, 3), st.integers(-5, 5)), min_size=1))
def test_the_threshold_equals_a_search(rows):
    margins, gains = np.array(rows, dtype=float).T
    best = max(gains[margins > threshold].sum() for threshold in range(-4, 4))
    assert gains[margins > best_threshold(margins, gains)].sum() == best


def test_answers_are_scored_as_in_squad():
    question = Question("?", [Answer(0, 0, "the Black Sea"), Answer(0, 0, "Euxine")])
    assert answer_scores(question, "Black Sea.") == (100, 100)
    assert answer_scores(question, "a sea, a sea") == (0, 50)
    assert answer_scores(question, "") == (0, 0)
    assert answer_scores(Question("?"), "") == (100, 100)
    assert answer_scores(Question("?"), "Sea") == (0, 0)


def test_entities_are_scored_over_all_and_by_label():
    scores = score_entities([({(1, "A"), (2, "B")}, {(1, "A"), (2, "A")})])
    assert (scores["entity_f1"], round(scores["entity_f1/A"]), scores["entity_f1/B"]) == (50, 67, 0)
