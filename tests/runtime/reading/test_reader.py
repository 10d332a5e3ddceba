"""The bundled reader, on the faults that users report in similar tools."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanwise import Document, Reader, UsageError
from spanwise.decoding.matches import Match
from spanwise.runtime.backend import OnnxBackend
from spanwise.runtime.reading.span_predictor import SpanPredictor

from helpers import assert_well_formed

LAUNCH = (
    "Anna Keller named the frigate Northern Tern for Harwick Shipping in Lisbon on 9 June 2029."
)
LABELS = ["person", "ship", "company", "city", "date"]
RENT = (
    "Under this contract, Mossgrove Dairies pays 900 pounds a month to Hedda Larkin for the shed. "
)


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


def labelled(document):
    return [(entity.name, entity.label) for entity in document.entities]


def test_types_are_found_by_name_whatever_their_order_or_company(reader):
    found = reader.find(LAUNCH, LABELS)
    assert labelled(found) == [
        ("Anna Keller", "person"),
        ("Northern Tern", "ship"),
        ("Harwick Shipping", "company"),
        ("Lisbon", "city"),
        ("9 June 2029", "date"),
    ]
    assert reader.find(LAUNCH, LABELS[::-1]) == found
    assert reader.find(LAUNCH, ["disease", *LABELS]) == found


def test_a_broad_label_yields_to_a_specific_one(reader):
    text = "The novelist Edith Marrow wrote three novels."
    assert labelled(reader.find(text, ["person"])) == [("Edith Marrow", "person")]
    assert labelled(reader.find(text, ["Person", "writer"])) == [("Edith Marrow", "writer")]


@pytest.mark.parametrize("copies", [1, 60])
def test_a_question_gets_its_answer_or_none_at_any_length(reader, copies):
    text = RENT * copies
    # Repeats share an answer's score, which then falls below the threshold, as the card says.
    question = "How much does Mossgrove Dairies pay a month?"
    [answer] = reader.ask(question, text, always_answer=copies > 1)
    assert text[answer.start : answer.end] == answer.text == "900 pounds"
    assert 0 <= answer.score <= 1
    top = reader.ask(
        "How much does Mossgrove Dairies pay a month?", text, top=3, always_answer=True
    )
    assert len({answer.text for answer in top}) == 3


TAKES_THE_RENT = pytest.mark.xfail(strict=True, reason="reader-en gives the rent as the deposit.")


@pytest.mark.parametrize("copies", [pytest.param(1, marks=TAKES_THE_RENT), 60])
def test_a_sum_for_something_else_is_no_answer(reader, copies):
    assert reader.ask("How large is the deposit?", RENT * copies) == []


def test_an_answer_at_the_end_of_a_long_text_is_found(reader):
    text = "The sea was calm and the sky was clear. " * 200 + LAUNCH
    [answer] = reader.ask("Who named the frigate?", text, always_answer=True)
    assert (answer.start, answer.text) == (text.index("Anna"), "Anna Keller")


def test_every_repeat_of_a_name_is_found_once(reader):
    text = "Judge Henrike Dallimore read the weekly verdict after lunch. " * 80
    [judge] = reader.find(text, ["person"]).entities
    assert [mention.text for mention in judge.mentions] == ["Henrike Dallimore"] * 80


def test_a_class_comes_with_its_reason(reader):
    result = reader.classify("The room was dirty, so we left.", ["positive", "negative"])
    assert (result.label, result.rationale.text) == ("negative", "dirty")
    assert sum(result.scores.values()) == pytest.approx(1, abs=1e-3)


def test_it_has_no_labels_of_its_own(reader):
    for call in (reader.find, reader.classify):
        with pytest.raises(UsageError, match="at least one label"):
            call(LAUNCH)


def test_threads_get_their_own_labels(reader):
    expected = {label: reader.find(LAUNCH, [label]) for label in LABELS}
    order = random.Random(0).choices(LABELS, k=80)
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda label: reader.find(LAUNCH, [label]), order))
    assert found == [expected[label] for label in order]


def test_int8_answers_as_the_torch_back_end_does(reader):
    question = "When did Anna Keller name the frigate?"
    [fast], [reference] = (r.ask(question, LAUNCH) for r in (reader, Reader.load(backend="torch")))
    assert fast.text == reference.text == "9 June 2029"
    assert fast.score == pytest.approx(reference.score, abs=0.1)


@pytest.mark.filterwarnings("ignore:.*does not look like English")
@given(st.lists(st.text(max_size=6) | st.just(LAUNCH), max_size=4).map("".join))
def test_any_string_gives_true_offsets(reader, text):
    assert_well_formed(reader.find(text, ["person"]))
    for answer in reader.ask("Who?", text, top=2, always_answer=True):
        assert answer.text == text[answer.start : answer.end] == answer.text.strip() != ""


def test_a_tokenised_excerpt_is_answered_in_the_offsets_of_its_document(reader):
    before, excerpt = "It rained all day. ", "Marie Curie was born in Warsaw."
    passage = reader.passage(Document(excerpt, id="a"), offset=len(before))
    [answer] = reader.ask("Where was Marie Curie born?", [passage])
    assert (answer.source, (before + excerpt)[answer.start : answer.end]) == ("a", "Warsaw")
    [alone] = reader.ask("Where was Marie Curie born?", excerpt)
    assert (alone.text, alone.score) == (answer.text, answer.score)


MAIL = "Anna Keller sent INV-2024 from anna.keller@example.org. Anna Keller is paid."
INVOICES = {"entities": {"invoice": {"pattern": r"INV-\d{4}"}, "email": ""}}


def test_patterns_win_over_a_models_spans_in_find_and_in_extract(reader, extractor):
    for document, person in (
        (reader.find(MAIL, ["person"], schema=INVOICES), "person"),
        (extractor.extract(MAIL, schema=INVOICES), "PER"),
    ):
        assert_well_formed(document)
        assert sorted(labelled(document)) == [
            ("Anna Keller", person),
            ("INV-2024", "invoice"),
            ("anna.keller@example.org", "email"),
        ]


def test_equal_spans_are_one_entity_under_the_label_with_most_support(reader, monkeypatch):
    matches = [
        Match(n, n, logit, 0, label)
        for n, logit, label in [(0, 3, "town"), (1, 1, "ship"), (2, 1, "ship")]
    ]
    monkeypatch.setattr(SpanPredictor, "entities", lambda *_, **__: matches)
    [entity] = reader.find("Tern TERN Tern", ["town", "ship"]).entities
    assert (entity.label, len(entity.mentions)) == ("ship", 3)


def test_the_claim_model_finds_all_labels_in_one_pass_whatever_their_order(monkeypatch):
    stages, run, packed = [], OnnxBackend.run, Reader.load("reader-en/claims")
    monkeypatch.setattr(OnnxBackend, "run", lambda *call: stages.append(call[1]) or run(*call))
    found = packed.find(LAUNCH, LABELS)
    assert stages == ["encode", "spans"]
    assert found.entities
    assert packed.find(LAUNCH, LABELS[::-1]) == found


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("The staff were never rude.", ["positive", "negative"]),
        ("The staff were not friendly.", ["negative", "positive"]),
        ("My parcel has not arrived.", ["shipping", "billing", "login", "sport", "cooking"]),
    ],
)
def test_a_class_follows_from_the_text_whatever_the_order(reader, text, labels):
    result = reader.classify(text, labels)
    assert result.label == labels[0]
    assert reader.classify(text, labels[::-1]) == result


def test_equal_names_with_clashing_titles_are_two_people(reader, monkeypatch):
    matches = [Match(word, word, 3, 0, "person") for word in (1, 4, 7)]
    monkeypatch.setattr(SpanPredictor, "entities", lambda *_, **__: matches)
    found = reader.find("Mr Lund met Mrs Lund, Mr Lund said.", ["person"])
    assert [[m.start for m in entity.mentions] for entity in found.entities] == [[3, 25], [16]]


def test_an_emoji_beside_a_name_is_no_part_of_it(reader):
    found = reader.find("Flowers from Nora Quist 🌷 and Emil Sand.", ["person"])
    assert [entity.name for entity in found.entities] == ["Nora Quist", "Emil Sand"]
