from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit

from spanwise.decoding.calibration import Calibration, fit_calibration
from spanwise.decoding.chains import EntityMemory, link_confidences
from spanwise.decoding.layout import MAX_ENTITIES, N_PAIR_BUCKETS, entity_groups, relation_inputs
from spanwise.decoding.mentions import MentionDecoder, ScoredSpan, candidate_spans, without_emoji
from spanwise.decoding.names import N_PAIR_FEATURES, link_inputs
from spanwise.decoding.phrases import Phrase
from spanwise.decoding.relations import RelationCandidate, decode_relations
from spanwise.text.segmentation import segment


def test_candidates_stay_inside_a_sentence():
    found = candidate_spans(np.array([0, 0, 1]), 3).tolist()
    assert found == [[True, True, False], [True, False, False], [True, False, False]]


def test_a_name_loses_the_emoji_at_its_edges():
    forms = segment("🎉 Ann ❤️ Bo 🇵🇹 ✈️ ! C++").forms
    spans = [ScoredSpan(first, last, np.ones(1)) for first, last in [(0, 4), (5, 6), (7, 9)]]
    assert [(span.first, span.last) for span in without_emoji(spans, forms)] == [(1, 3), (7, 9)]


def test_the_likeliest_of_overlapping_spans_wins():
    logits = np.zeros((5, 2, 3))
    logits[..., 0] = 5
    logits[0, 1] = [0, 2, 0]
    logits[1, 1] = [0, 0, 4]
    logits[4, 0] = [0.5, 0, 0]  # neither label is likelier than none, but together they are
    logits[4, 1] = [0, 9, 0]  # runs past the end
    decoder = MentionDecoder(list("abcdefghijklmno"), threshold=0.5, repeat_threshold=0.5)
    spans = decoder.decode(logits, candidate_spans(np.zeros(5), 2), offset=10)
    assert [(span.first, span.last) for span in spans] == [(11, 12), (14, 14)]
    assert spans[0].probabilities.argmax() == 1
    assert spans[1].score == pytest.approx(2 / (2 + np.exp(0.5)))


def test_a_name_that_the_text_has_used_needs_less_to_be_found_again():
    decoder = MentionDecoder(["Berg", "Berg", "berg", "Lund", "Berg", "Berg"], 0.5, 0.1)

    def found(probabilities, offset):
        logits = np.log([[[1 - p, p]] for p in probabilities])
        candidates = np.ones((len(logits), 1), dtype=bool)
        return [span.first for span in decoder.decode(logits, candidates, offset=offset)]

    assert found([0.2, 0.9, 0.2, 0.2], offset=0) == [0, 1]
    assert found([0.2, 0.05], offset=4) == [4]


def names_in(text, *spans):
    words = segment(text)
    return [Phrase.at(words, first, last, 0) for first, last in spans]


def test_new_names_are_paired_with_all_earlier_ones():
    names = names_in(
        "World Health Organization (WHO) and U.S. or US", (0, 2), (4, 4), (7, 10), (12, 12)
    )
    pairs = link_inputs(names, first_new=1)
    found = dict(
        zip(zip(pairs["later"], pairs["earlier"], strict=True), pairs["pair_features"], strict=True)
    )
    assert set(found) == {(b, a) for a, b in combinations(range(4), 2)}
    assert pairs["pair_features"].shape == (6, N_PAIR_FEATURES)
    equal, acronym = 0, 12
    assert [pair for pair in found if found[pair][equal]] == [(3, 2)]
    assert [pair for pair in found if found[pair][acronym]] == [(1, 0)]


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("U.S.", "us", True),
        ("Jean-Luc", "Jean Luc", True),
        ("3.5%", "35%", False),
        ("C++", "C#", False),
        ("1/11/2020", "11/1/2020", False),
    ],
)
def test_spelling_ignores_only_the_punctuation_that_means_nothing(one, other, alike):
    a, b = (Phrase.at(words, 0, len(words) - 1, 0) for words in map(segment, (one, other)))
    assert (a.spelling == b.spelling) is alike


def test_one_doubtful_mention_cannot_fuse_two_entities():
    names = names_in("A B C", (0, 0), (1, 1), (2, 2))
    logits = np.array([[0, 0, 0], [-9, 0, 0], [3, 4, 0]])
    assert EntityMemory().assign(names, [], logits) == [0, 1, 1]


def test_a_mention_must_match_an_entity_on_average():
    names = names_in("A B C", (0, 0), (1, 1), (2, 2))
    logits = np.array([[0, 0, 0], [9, 0, 0], [-9, 1, 0]])
    assert EntityMemory().assign(names, [], logits) == [0, 0, 1]


def test_memory_recalls_by_surname_and_keeps_a_name_together():
    full, other, surname, again = names_in(
        "Ana Berg Oslo Berg ANA BERG", (0, 1), (2, 2), (3, 3), (4, 5)
    )
    memory = EntityMemory()
    entities = memory.assign([full, other], [], np.full((2, 2), -9.0))
    for name, entity in zip([full, other], entities, strict=True):
        memory.remember(name, entity, np.zeros(4))
    assert [mention.name for mention in memory.recall([surname], before=3)] == [full]
    assert memory.assign([full, again], [0], np.full((2, 2), -9.0)) == [0]


@given(st.lists(st.integers(0, 300), max_size=400))
def test_entity_groups_are_bounded_and_keep_neighbours_together(entities):
    groups = list(entity_groups(entities))
    assert all(2 <= len(set(entities[group])) <= MAX_ENTITIES for group in groups)
    for i in range(1, len(entities)):
        assert entities[i - 1] == entities[i] or any(g.start < i < g.stop for g in groups)


def test_a_crowd_of_entities_is_related_in_overlapping_groups():
    groups = list(entity_groups(range(100)))
    assert [(group.start, group.stop) for group in groups] == [
        (0, 48),
        (24, 72),
        (48, 96),
        (72, 100),
    ]


@given(st.dictionaries(st.integers(0, 29), st.integers(0, 4), min_size=2))
def test_the_nearest_mentions_equal_a_search(entity_of_word):
    words = segment("Ana met Ivo here. " * 6)
    names = [Phrase.at(words, word, word, 0) for word in sorted(entity_of_word)]
    entities = [entity_of_word[name.first] for name in names]
    order, layout = relation_inputs(names, entities, words.sentence, offset=0)

    def distance(a, b):
        return abs(names[a].sentence - names[b].sentence), abs(names[a].first - names[b].first)

    for head, tail in product(range(len(order)), repeat=2):
        a, b = layout["nearest_mentions"][head, tail]
        assert (entities[a], entities[b]) == (order[head], order[tail])
        sides = [[i for i, e in enumerate(entities) if e == order[x]] for x in (head, tail)]
        assert distance(a, b) == min(distance(*pair) for pair in product(*sides))
    assert 0 <= layout["pair_buckets"].min() <= layout["pair_buckets"].max() < N_PAIR_BUCKETS


def test_a_relation_always_has_evidence_and_two_entities():
    logits = np.full((2, 2, 2), -9.0)
    logits[0, 0, 0] = logits[0, 1, 1] = logits[1, 0, 0] = 2
    evidence = np.array([[[0, 0, 0], [-3, -1, -2]], [[1, -1, 2], [0, 0, 0]]])
    found = decode_relations(
        logits,
        evidence,
        entities=[7, 9],
        confidences=[1, 0.5],
        link_confidences=[0.5, 0.5],
        sentences=[(0, 3), (4, 5), (6, 9)],
    )
    assert list(found) == [
        RelationCandidate(7, 9, 1, 2, 0.5, ((4, 5),), 0.25),
        RelationCandidate(9, 7, 0, 2, 0.5, ((0, 3), (6, 9)), 0.25),
    ]


def test_calibration_recovers_the_true_probabilities():
    random = np.random.default_rng(0)
    logits, confidences = random.normal(0, 3, 20_000), random.uniform(0.3, 1, 20_000)
    truth = 1 / (1 + np.exp(-(0.5 * logits + 2 * np.log(confidences) - 0.3)))
    right = random.random(20_000) < truth
    candidates = [RelationCandidate(0, 1, 0, *x, ()) for x in zip(logits, confidences, strict=True)]
    fitted = fit_calibration(candidates, right, prior=Calibration(), n_gold=int(right.sum()))
    scores = fitted.scores(candidates)
    assert abs(scores - truth).max() < 0.04

    def f1(threshold):
        return 2 * right[scores >= threshold].sum() / ((scores >= threshold).sum() + right.sum())

    assert f1(fitted.min_score) > max(map(f1, np.linspace(0, 1, 101))) - 0.005


def test_doubtful_links_lower_a_score_and_never_void_a_sure_relation():
    random = np.random.default_rng(0)
    logits, odds = random.normal(0, 3, 20_000), random.normal(1, 2, 20_000).clip(-6, 6)
    truth = expit(0.8 * logits) * (0.6 + 0.4 * expit(0.7 * odds - 0.4))
    right = random.random(20_000) < truth
    candidates = [
        RelationCandidate(0, 1, 0, raw, 1.0, (), link)
        for raw, link in zip(logits, expit(odds), strict=True)
    ]
    fitted = fit_calibration(candidates, right, prior=Calibration(), n_gold=int(right.sum()))
    assert abs(fitted.scores(candidates) - truth).max() < 0.04
    [doubted] = fitted.scores([RelationCandidate(0, 1, 0, 9.0, 1.0, (), 0.0)])
    assert fitted.min_score < doubted < 0.7
    few = fit_calibration(candidates[:9], right[:9], prior=Calibration(), n_gold=9)
    assert few.entity_scaling is None  # it would change the scale, and the threshold stays


def test_link_confidences_on_a_worked_example():
    words = segment("Ann Lee Ann Bo")
    names = [Phrase.at(words, word, word, 0) for word in range(4)]
    chances = np.full((4, 4), 0.5)
    chances[1, 0], chances[2, :2], chances[3, :3] = 0.9, [0.9, 0.7], [0.1, 0.2, 0.3]
    found = link_confidences(names, [5, 5, 5, 8], 0, logit(chances))
    assert found == pytest.approx({5: 0.8 * (1 - 0.2), 8: 1 - 0.2})
    # The links among an earlier window's names are not judged again.
    assert link_confidences(names, [5, 5, 5, 8], 3, logit(chances))[5] == pytest.approx(0.8)


def test_calibration_on_nothing_changes_nothing():
    prior = Calibration(0.7, 2.0, -0.5, 0.3)
    assert fit_calibration([], [], prior=prior, n_gold=3) == prior
