"""The bundled model on lists, tables, letters and news. No text here is a training pattern."""

import pytest

from doc_files import ROOT
from helpers import entity_at

# Strict, so that weights which pass such a test also end its mark.
MISREAD = pytest.mark.xfail(
    reason="graph-en has seen too few texts of this kind, and misreads it", strict=True
)


def misread(*values):
    return pytest.param(*values, marks=MISREAD)


def read(extractor, markup):
    """The document, and the entity id of each span in brackets; None if it is no mention."""
    text, spans = "", []
    for index, part in enumerate(markup.replace("]", "[").split("[")):
        spans += [(len(text), len(text) + len(part))] * (index % 2)
        text += part
    document = extractor.extract(text, check=False)
    owners = {(m.start, m.end): e.id for e in document.entities for m in e.mentions}
    return document, [owners.get(span) for span in spans]


@pytest.mark.parametrize(
    "markup",
    [
        "On the call\n[Ida Moberg]\n[Kofi Mensah]\n[Sunita Rao]\n[Paul Decker]\n[Lu Wen]",
        "Who\tClient\tOffice\n[Ida Moberg]\t[Volvo]\t[Malmo]\n[Kofi Mensah]\t[Nestle]\t[Accra]",
        (
            "Who | Client | Office\n[Ida Moberg] | [Volvo] | [Malmo]\n"
            "[Kofi Mensah] | [Nestle] | [Accra]"
        ),
        "The lease names [Brandvold, Erik T.] as the tenant.",
        "Flowers from [Nora Quist] 🌷 and [Emil Sand].",
        "작성자는[Helen Carver]이고 끝.",
        "Her blood is type O. [Martin Vance] has the same.",
        "ok so [farid] and [joanna] are both out today",
        "Repairs took [£7.4m], and the new wing [€1.2bn].",
        "The term runs from [2031-06-09] to [8 June 2034].",
    ],
)
def test_each_name_is_found_whole(extractor, markup):
    _, entities = read(extractor, markup)
    assert None not in entities
    assert len(set(entities)) == len(entities)


@pytest.mark.parametrize(
    "markup",
    [
        "[Edgar Lowe] kept bees. Mr. [Lowe] sold the honey. On Sundays [Edgar] rested.",
        "[Hale & Whitlock] is closing two mills. Unions say [H&W] gave no notice.",
        "[Norvane Communications] missed a payment, and lenders gave [Norvane] a week.",
        "[Clara Voss] left the shop to Henry Marsh, who had always helped [her].",
        misread('Nina Holt waved to [Carl Eby]. "[I] saved you a seat," called Eby.'),
        (
            '[Tessaly Foods] is recalling its soups.\n\n"It will be costly," said Ann Roe, who '
            "covers grocers at Pike Marlow.\n\n[The firm] apologised to shoppers."
        ),
    ],
)
def test_these_are_one_entity(extractor, markup):
    _, entities = read(extractor, markup)
    assert entities[0] is not None
    assert set(entities) == {entities[0]}


@pytest.mark.parametrize(
    "markup",
    [
        "[Osprey Fund II] bought the mill, and [Osprey Fund III] bought the port.",
        misread("[Jan Kral] audits the branch. The thief was another [Jan Kral], from Brno."),
        misread("The bus runs between [Columbus], Ohio and [Columbus], Georgia."),
        "The [Mekong] floods each autumn. Rice from the [Mekong Delta] feeds millions.",
    ],
)
def test_these_are_two_entities(extractor, markup):
    _, (one, other) = read(extractor, markup)
    assert None not in (one, other)
    assert one != other


@pytest.mark.parametrize(
    ("markup", "name"),
    [
        ("Ida Moberg and Kofi Mensah quit Volvo in May. [They] were both designers.", "Volvo"),
        ("Ruth Calder has already paged [her].", "Ruth Calder"),
        ("Owen Pryce sells boats. [His wife] keeps the accounts, and she hates it.", "Owen Pryce"),
        misread('Nina Holt waved to Carl Eby. "I saved [you] a seat," called Eby.', "Carl Eby"),
        misread(
            "Ida Moberg: The van is booked.\nKofi Mensah: Good. Are [you] driving?", "Kofi Mensah"
        ),
        ("Hello Ravi,\n\n[I] saw the new flat today.\n\nAll the best,\nMona", "Ravi"),
        (
            "Hello Ravi,\n\nWould [you] mind asking Jorge for the keys?\n\nAll the best,\nMona",
            "Jorge",
        ),
        ("Velmar shut in June, when [it] came to light that the loans were fake.", "Velmar"),
    ],
)
def test_an_anaphor_does_not_go_to_the_wrong_name(extractor, markup, name):
    document, [entity] = read(extractor, markup)
    assert entity != entity_at(document, document.text.index(name)).id


@pytest.mark.parametrize(
    "text",
    [
        "Ida Moberg and Kofi Mensah quit Volvo in May. They were both designers.",
        "Ida Moberg and Kofi Mensah started a nursery. They grow roses, and their stock is cheap.",
        "A clerk met Ruth Calder and handed her papers.",
        "Velmar shut after it transpired that loans were fake.",
    ],
)
def test_resolved_text_keeps_an_unsure_pronoun(extractor, text):
    assert extractor.extract(text, check=False).resolved_text() == text


@MISREAD
def test_a_headlines_first_word_is_no_name(extractor):
    text = "Tanner gobbles up neighbour\n\nLeather group Orvell has bought Hyde Skins for £9m."
    assert read(extractor, text)[0].entities[0].name == "Orvell"


def test_many_facts_in_one_window_are_all_found(extractor):
    given, surnames = "Ada Ben Cleo Dan Eva".split(), "Moberg Mensah Rao Decker".split()
    people = [f"{first} {last}" for last in surnames for first in given]
    towns = """Oslo Lima Cork Graz Pune Bonn Lyon Turin Porto Ghent Perth Quito Leeds Basel Osaka
        Accra Tampa Split Malmo Cadiz""".split()
    facts = {(person, "place of birth", town) for person, town in zip(people, towns, strict=True)}
    text = " ".join(f"{person} was born in {town}." for person, _, town in sorted(facts))
    assert len(facts & set(read(extractor, text)[0].triples())) >= 18


def test_a_nominal_ends_in_its_noun_and_is_given_once(extractor):
    text = (ROOT / "examples/takeover.txt").read_text("utf-8")
    mentions = (m for entity in extractor.extract(text).entities for m in entity.mentions)
    nouns = {mention.text.split()[-1] for mention in mentions if mention.kind == "nominal"}
    assert {"executive"} <= nouns <= {"executive", "group", "companies"}
