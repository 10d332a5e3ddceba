"""Pronouns to entities, and the prunings of coarse-to-fine coreference."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanwise.decoding.anaphors import find_pronouns
from spanwise.decoding.chains import EntityMemory
from spanwise.decoding.phrases import Phrase
from spanwise.decoding.pruning import coarse_inputs, prune_antecedents, prune_spans
from spanwise.decoding.references import Referents
from spanwise.decoding.settings import Decoding
from spanwise.decoding.syntax import disjoint_mentions
from spanwise.text.segmentation import segment


def resolve(text, names, choices):
    """`names` are words; `choices` maps (pronoun, candidate), by mention number, to a logit."""
    words, referents = segment(text), Referents()
    phrases = [Phrase.at(words, word, word, 0) for word in names]
    for entity, name in enumerate(phrases):
        referents.note(name, entity)
    phrases += find_pronouns(words, range(len(words)), phrases)
    pairs = dict(zip(("anaphors", "candidates"), np.array(list(choices)).T, strict=True))
    return referents.resolve(phrases, range(len(names)), pairs, np.array(list(choices.values())))


def test_a_pronoun_gathers_what_it_gives_to_each_mention_of_an_entity():
    odds = {(2, 0): 1e9, (3, 0): 2, (3, 1): 3, (3, 2): 2}
    resolved = resolve(
        "Acme met Nova and it said it", [0, 2], {k: np.log(v) for k, v in odds.items()}
    )
    assert resolved == [(0, pytest.approx(1)), (0, pytest.approx((2 + 2) / (1 + 2 + 3 + 2)))]


def test_pronouns_with_no_name_make_an_entity_of_their_own():
    resolved = resolve("Ann saw him and he ran", [0], {(1, 0): -9, (2, 0): -9, (2, 1): 9})
    assert [entity for entity, _ in resolved] == [-1, -1]


def test_a_title_outweighs_a_slight_lead_for_the_wrong_gender():
    [(entity, _)] = resolve("Mr. Reed met Jo and she left", [2, 4], {(2, 0): 5, (2, 1): 4})
    assert entity == 1


def test_a_person_is_no_it():
    words, referents = segment("Ann founded Acme and sold it"), Referents(person_label=1)
    phrases = [Phrase.at(words, 0, 0, 1), Phrase.at(words, 2, 2, 0)]
    for entity, name in enumerate(phrases):
        referents.note(name, entity)
    pairs = {"anaphors": np.array([2, 2]), "candidates": np.array([0, 1])}
    phrases.append(Phrase.at(words, 5, 5, 0, "pronoun"))
    assert referents.resolve(phrases, [0, 1], pairs, np.array([6.0, 3.0]))[0][0] == 1


@pytest.mark.parametrize(
    ("text", "barred"),
    [
        ("Bo relies on him", True),
        ("Bo has never met her.", True),
        ("We saw Bo, who often teased them.", True),
        ("Bo lost her keys", False),
        ("Bo looked behind him", False),
        ("A son of Bo met him", False),
        ("A son of Bo, who met him", False),
    ],
)
def test_an_object_is_not_its_own_subject(text, barred):
    words = segment(text)
    name = Phrase.at(words, *[words.forms.index("Bo")] * 2, 0)
    phrases = [name, find_pronouns(words, range(len(words)), [name])[-1]]
    assert bool(disjoint_mentions(words, phrases, Decoding(), first_new=1)[1]) == barred


@pytest.mark.parametrize(("factor", "entity"), [(1, 0), (0.002, -1)])
def test_a_nominal_is_not_its_own_possessor_by_any_path(factor, entity):
    words, settings = segment("Bo met his partner"), Decoding(own_possessor=factor)
    spans = [(0, 0, 0, "name"), (2, 2, 0, "pronoun"), (2, 3, 0, "nominal")]
    phrases = [Phrase.at(words, *span) for span in spans]
    pairs = {"anaphors": np.array([1, 2]), "candidates": np.array([0, 0])}
    disjoint = disjoint_mentions(words, phrases, settings, first_new=1)
    resolved = Referents(None, settings).resolve(phrases, [0], pairs, np.array([9.0, 2]), disjoint)
    assert [found for found, _ in resolved] == [0, entity]


@pytest.mark.parametrize(
    ("text", "entities"),
    [("Fund II, Fund III, Fund 2", [0, 1, 0]), ("Fund II, Growth Fund, Fund II", [0, 0, 0])],
)
def test_numbers_keep_names_apart(text, entities):
    words = segment(text)
    names = [Phrase.at(words, first, first + 1, 0) for first in (0, 3, 6)]
    assert (
        EntityMemory(Decoding(numbered_names=True)).assign(names, [], np.ones((3, 3))) == entities
    )
    assert EntityMemory().assign(names, [], np.ones((3, 3))) == [0, 0, 0]


def test_words_that_only_look_like_pronouns_are_none():
    words = segment("The US and IT staff, i.e. we, met Her Majesty and him.")
    found = find_pronouns(words, range(len(words)), [Phrase.at(words, 13, 14, 0)])
    assert [words.forms[pronoun.first] for pronoun in found] == ["we", "him"]


def test_titles_keep_a_family_apart():
    words = segment("Mr. Reed, Mrs. Reed, Miss Reed and Mrs. Reed")
    names = [Phrase.at(words, i, i, 0) for i, form in enumerate(words.forms) if form == "Reed"]
    assert EntityMemory().assign(names, [], np.full((4, 4), 9.0)) == [0, 1, 2, 1]


@given(st.integers(0, 99), st.integers(1, 20))
def test_span_pruning_equals_a_greedy_search(seed, count):
    spans = np.array([(a, b) for a in range(8) for b in range(a, min(a + 4, 8))])
    logits, kept = np.random.default_rng(seed).normal(size=len(spans)), []
    for index in sorted(range(len(spans)), key=lambda i: -logits[i]):
        a, b = spans[index]
        crosses = any(a < c <= b < d or c < a <= d < b for c, d in spans[kept])
        if len(kept) < count and not crosses:
            kept.append(index)
    assert prune_spans(spans, logits, count).tolist() == sorted(kept)


@given(st.integers(0, 99), st.integers(1, 9), st.integers(1, 9))
def test_antecedent_pruning_keeps_the_best_earlier_spans_in_reach(seed, count, reach):
    coarse = np.random.default_rng(seed).normal(size=(5, 7))
    best, penalty = prune_antecedents(coarse, count, reach=reach)
    for row, span in enumerate(range(2, 7)):
        ranked = sorted(range(max(span - reach, 0), span), key=lambda j: -coarse[row, j])
        assert best[row, penalty[row] == 0].tolist() == sorted(ranked[:count])


def test_distances_have_the_papers_buckets():
    buckets = coarse_inputs(101, first_new=100)["distances"][0, ::-1]
    assert np.bincount(buckets).tolist() == [1, 1, 1, 1, 1, 3, 8, 16, 32, 37]
