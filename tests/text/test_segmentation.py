import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanwise.text.english.language import plainly_not_english
from spanwise.text.prose import tokens_to_prose
from spanwise.text.segmentation import segment
from spanwise.text.words import MAX_WORD_LENGTH, Case, letter_case


def sentences(text):
    words = segment(text)
    spans = map(words.sentence_span, range(len(words.sentence_starts) - 1))
    return [text[span.start : span.end] for span in spans]


@given(st.text(st.characters(exclude_categories=())))
def test_words_cover_every_visible_character_once(text):
    words = segment(text)
    edges = [
        0,
        *(x for pair in zip(words.starts, words.ends, strict=True) for x in pair),
        len(text),
    ]
    assert edges == sorted(edges)
    between = "".join(text[a:b] for a, b in list(pairwise(edges))[::2])
    assert all(c.isspace() or unicodedata.category(c) in ("Cc", "Cf", "Cn") for c in between)
    assert all(words.forms)
    assert all(a < b for a, b in pairwise(words.sentence_starts))


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("Zoe\u0308 left.", ["Zoë", "left", "."]),
        ("\ufb01rm\u00adware \u201cx\u201d", ["firmware", '"', "x", '"']),
        ("到了Oslo港", ["到", "了", "Oslo", "港"]),
        ("👩🏽\u200d🔬🇳🇴Ana", ["👩🏽🔬", "🇳🇴", "Ana"]),
        ("\ufeff\u200b \x00", []),
        ("\x1b[1;32mAna\x1b[0m", ["Ana"]),
        ("a\ud800b", ["a", "\ufffd", "b"]),
    ],
)
def test_forms_drop_typography(text, forms):
    assert segment(text).forms == forms


def test_an_endless_word_is_read_in_parts():
    words = segment("x" * 1000)
    assert max(map(len, words.forms)) == MAX_WORD_LENGTH
    assert "".join(words.forms) == "x" * 1000


@pytest.mark.parametrize(
    "parts",
    [
        ["Dr. Berg left Oslo.", " ", "She came back."],
        ["Ana\r\nBerg left on May\n12.", " ", "She came back."],
        ["Title", "\r\n \r\n", "Body text."],
        ["Title", "\r\r", "Body", "\f", "Next page"],
        ["# Title", "\n", "Body text."],
        ["From: Ana Berg", "\n\t", "To: Ivo\nLund"],
        ["Guests:", "\n", "- Ana Berg", "\n", "- Ivo Lund"],
        ["Speakers", "\n", "- Ana Berg", "\n", "- Ivo Lund", "\n", "Oslo Hall opens at six."],
        ["In the \u201990s it grew.", " ", "Then it shrank.", " ", "The boys\u2019 club shut."],
        ["He saw Star\nWars: A New Hope twice."],
    ],
)
def test_sentences_end_at_structure_and_not_at_hard_wraps(parts):
    assert sentences("".join(parts)) == parts[::2]


def test_a_paragraph_of_any_length_keeps_its_sentences():
    assert sentences("Berg left the town. " * 1500) == ["Berg left the town."] * 1500


def test_letter_case():
    found = [letter_case(word) for word in ("oslo", "Oslo", "OSLO", "iPod", "1984", "港")]
    assert found == [Case.LOWER, Case.TITLE, Case.UPPER, Case.MIXED, Case.NONE, Case.NONE]


def test_tokens_become_ordinary_prose():
    tokens = [["He", "said", '"', "no", '"', "(", "twice", ")", "."], ["Ana", "'s", "$", "5", "."]]
    assert tokens_to_prose(tokens)[0] == 'He said "no" (twice). Ana\'s $5.'


@given(st.lists(st.lists(st.sampled_from(["a", '"', "(", ")", "-", ",", " ", "é", "n't"]))))
def test_tokens_keep_their_places_in_prose(tokens):
    text, places = tokens_to_prose(tokens)
    assert [[text[span.start : span.end] for span in row] for row in places] == tokens


@pytest.mark.parametrize(
    ("text", "foreign"),
    [
        ("Der Zug ist nicht pünktlich, und die Leute warten auf dem Bahnsteig.", True),
        ("Elle est née dans une ville du nord et elle travaille pour la radio.", True),
        ("Поезд опоздал, и люди ждали его на платформе целый час.", True),
        ("Jean de la Fontaine met Ludwig van Beethoven in Rio de Janeiro.", False),
        ("Ana Berg, Ivo Lund, Mia Holt, Leo Varga", False),
        ("", False),
    ],
)
def test_only_plainly_foreign_text_is_flagged(text, foreign):
    assert plainly_not_english(text) is foreign
