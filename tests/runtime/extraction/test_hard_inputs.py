"""The faults that users report in similar tools, tried on the bundled model."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanwise import Extractor

from helpers import assert_well_formed, entity_at, mention_spans

FERRY = "Tamsin Orlebar is a captain from Vesterwick. Orlebar joined Halloway Ferries in 2011. "
ESSAY = " ".join(
    f"In {1950 + n} the painter Lucan Merriweather showed {n + 2} pictures in Dunmarsh."
    for n in range(25)
)


def places(text, name):
    return [(i, i + len(name)) for i in range(len(text)) if text.startswith(name, i)]


def assert_found(document, *names):
    assert_well_formed(document)
    for name in names:
        assert set(places(document.text, name)) <= set(mention_spans(document)), name


@pytest.mark.parametrize("ending", [". ", ", and "], ids=["sentences", "one endless sentence"])
def test_every_repeat_of_a_name_is_found_once_and_is_one_entity(extractor, ending):
    text = f"Judge Henrike Dallimore read the weekly verdict in Castle Morrow after lunch{ending}"
    document = extractor.extract(text * 160)
    assert_well_formed(document)
    [judge] = [entity for entity in document.entities if "Dallimore" in entity.name]
    assert [(m.start, m.end) for m in judge.mentions] == places(document.text, "Henrike Dallimore")


def test_two_people_stay_two_entities_across_windows(extractor):
    text = (
        "Rosalind Achterberg owns the bakery in Little Fenwold. She pays Caspar Lindenhoff to "
        "drive the van. He starts at five. Achterberg relies on him.\n\n"
    )
    people = [e for e in extractor.extract(text * 60).entities if e.label == "PER"]
    assert [Counter(mention.text for mention in person.mentions) for person in people] == [
        dict.fromkeys(["Rosalind Achterberg", "She", "Achterberg"], 60),
        dict.fromkeys(["Caspar Lindenhoff", "He", "him"], 60),
    ]


def test_a_pronoun_finds_its_person_in_windows_that_do_not_name_her(extractor):
    text = "Tamsin Orlebar went to sea. " + "She watched the waves, and she wrote it down. " * 150
    assert entity_at(extractor.extract(text), text.rindex("she")).name == "Tamsin Orlebar"


def test_a_sentence_that_only_says_she_is_evidence(extractor):
    last = "She has worked for Halloway Ferries since 2011."
    document = extractor.extract(f"Tamsin Orlebar was born in Vesterwick. {last}")
    [job] = [relation for relation in document.relations if relation.property == "P108"]
    assert document.entities[job.head].name == "Tamsin Orlebar"
    assert last in [document.text[span.start : span.end] for span in job.evidence]


def test_an_ambiguous_surname_does_not_cost_a_person_her_relations(extractor):
    text = "Marie Curie was born in Warsaw. Pierre Curie was born in Paris. Curie died in 1934."
    assert ("Marie Curie", "place of birth", "Warsaw") in extractor.extract(text).triples()


def test_only_the_employee_gets_an_employer(extractor):
    text = (
        "Hollis Brandvold did not join Ferrow Mills. Saskia Ondine drove past the Ferrow Mills "
        "yard. Tilda Marchbank was born in Oskerby. She has worked at Ferrow Mills since 2015."
    )
    found = extractor.extract(text, relations=["employer"])
    assert found.triples() == [("Tilda Marchbank", "employer", "Ferrow Mills")]


def test_resolved_text_is_grammatical(extractor):
    text = "Agnes Corrow, a former judge, retired in May. Her staff miss her, but she's writing."
    assert extractor.extract(text).resolved_text() == (
        "Agnes Corrow, a former judge, retired in May. Agnes Corrow's staff miss Agnes Corrow, but "
        "Agnes Corrow is writing."
    )


def test_a_surname_rejoins_its_person_many_windows_later(extractor):
    text = FERRY + "The sea was calm and the sky was clear. " * 300 + "Orlebar retired in 2040."
    document = extractor.extract(text)
    assert entity_at(document, text.rindex("Orlebar")).name == "Tamsin Orlebar"


def test_relations_are_found_at_the_end_of_a_long_text(extractor):
    last = "Marek Solvang was born in Bergen on 3 May 1961."
    document = extractor.extract("The sea was calm and the sky was clear. " * 300 + last)
    [birth] = [r for r in document.relations if r.property == "P569"]
    assert last in [document.text[span.start : span.end] for span in birth.evidence]


def test_offsets_after_emoji_ligatures_and_combining_marks(extractor):
    text = (
        "👨🏿\u200d🚒 ☎️☎️ The o\ufb03ce in İskenderun promoted Ame\u0301lie Bru\u0308ckner 🇮🇸, "
        "and she thanked Godric Hale."
    )
    assert_found(
        extractor.extract(text), "İskenderun", "Ame\u0301lie Bru\u0308ckner", "Godric Hale"
    )


def test_no_han_character_is_glued_to_a_name(extractor):
    text = (
        "星河银行的经理Ingrid Solheim今天离开了北岸。"
        "Ingrid Solheim then visited Rufus Bellamy（王小明）in Elmsworth."
    )
    assert_found(extractor.extract(text), "Ingrid Solheim", "Rufus Bellamy", "Elmsworth")


def test_offsets_with_a_mark_crlf_tabs_and_a_wrapped_name(extractor):
    text = (
        "\ufeff  RENTAL CONTRACT\r\n\r\n\tOwner:\u00a0\u00a0Blackthorn Estates Ltd\r\n"
        "\tTenant:   Cordelia\r\nWinterbourne\r\n\r\nShe collects the keys in Northwold.\r\n"
    )
    document = extractor.extract(text)
    assert document.text == text
    assert_found(document, "Blackthorn Estates Ltd", "Cordelia\r\nWinterbourne", "Northwold")
    assert entity_at(document, text.index("Cordelia")).name == "Cordelia Winterbourne"


def test_a_person_and_a_town_of_one_name_stay_apart(extractor):
    text = (
        "Edwin Thorpe was raised in Thorpe. In old age Edwin Thorpe built a house in Wexcombe, "
        "and Edwin Thorpe never returned to Thorpe."
    )
    document = extractor.extract(text, min_score=0.02)
    person, town = entity_at(document, 0), entity_at(document, text.index("Thorpe."))
    assert [(m.start, m.end) for m in person.mentions] == places(text, "Edwin Thorpe")
    assert (person.label, town.label, len(town.mentions)) == ("PER", "LOC", 2)
    house = entity_at(document, text.index("Wexcombe"))
    second = text.index("In old age")
    cited = [r.evidence for r in document.relations if (r.head, r.tail) == (person.id, house.id)]
    assert cited
    assert all(second in [span.start for span in evidence] for evidence in cited)


def test_typed_special_tokens_and_markup_are_plain_text(extractor):
    text = "The note read </b></script><!-- then [SEP] [CLS] <s> she phoned Dara Whitlock."
    assert_found(extractor.extract(text), "Dara Whitlock")


@pytest.mark.parametrize("text", ["", " \r\n\t", "\u200b", "\ufeff", "\x00"])
def test_empty_input_gives_an_empty_document(extractor, text):
    empty = {"format": 1, "id": None, "text": text, "entities": [], "relations": []}
    assert extractor.extract(text).to_dict() == empty


def test_an_empty_text_keeps_its_place_in_a_batch(extractor):
    found = extractor.extract_many(["Petronella Vance spoke.", "", "Hugo Stannard agreed."])
    assert [[e.name for e in d.entities] for d in found] == [
        ["Petronella Vance"],
        [],
        ["Hugo Stannard"],
    ]
    assert list(extractor.extract_many([])) == []


@pytest.mark.parametrize("threads", [1, 8])
@pytest.mark.parametrize("backend", ["onnx", "torch"])
def test_a_result_does_not_depend_on_the_batch(backend, threads):
    extractor = Extractor.load(backend=backend, threads=threads)
    texts = ["Sydney Marlowe found Sydney too far away.", "The ship reaches Sydney at dawn.", ESSAY]
    alone = [extractor.extract(text, min_score=0) for text in texts]
    assert all(document.entities for document in alone)
    assert list(extractor.extract_many(texts, min_score=0)) == alone
    assert list(extractor.extract_many(texts[::-1], min_score=0)) == alone[::-1]


def test_threads_share_a_model_and_get_their_own_results(extractor):
    calls = [
        (FERRY * copies, labels) for copies in (1, 10, 30) for labels in (None, ["P108"], ["P19"])
    ]
    single = Extractor.load(threads=1)
    expected = [single.extract(text, relations=labels, min_score=0) for text, labels in calls]
    order = random.Random(0).choices(range(len(calls)), k=24)
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(
            lambda i: extractor.extract(calls[i][0], relations=calls[i][1], min_score=0), order
        )
        assert list(found) == [expected[i] for i in order]


def test_int8_finds_what_the_torch_back_end_finds(extractor):
    text = "Dr. Mirabel Quennell started Ashgrove Robotics in Tidemouth in 2014."
    fast, reference = extractor.extract(text), Extractor.load(backend="torch").extract(text)
    assert_found(fast, "Mirabel Quennell", "Ashgrove Robotics", "Tidemouth", "2014")
    assert mention_spans(fast) == mention_spans(reference)
    scores = [[m.score for e in d.entities for m in e.mentions] for d in (fast, reference)]
    assert scores[0] == pytest.approx(scores[1], abs=0.1)


@pytest.mark.filterwarnings("ignore:.*does not look like English")
@given(
    st.lists(st.text(st.characters(exclude_categories=()), max_size=6) | st.just(FERRY), max_size=6)
)
def test_any_string_gives_a_well_formed_document(extractor, parts):
    document = extractor.extract("".join(parts))
    assert_well_formed(document)
    resolved = document.resolved_text()
    assert resolved.original(0, len(resolved)).end == len(document.text)
