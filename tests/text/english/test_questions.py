import pytest

from spanwise.text.english.lists import list_items
from spanwise.text.english.question_names import NameFinder, names_in
from spanwise.text.english.questions import answer_claim, could_answer
from spanwise.text.segmentation import segment


@pytest.mark.parametrize(
    ("question", "answer", "claim"),
    [
        ("Who's the head of Acme?", "Ana", "Ana is the head of Acme"),
        ("Which company bought Nova?", "Acme", "Acme bought Nova"),
        ("What did Acme buy in May?", "Nova", "Acme buy Nova in May"),
        ("Who does Ana work for?", "Acme", "Ana work for Acme"),
        ("On what date does the lease start?", "3 May", "the lease start on 3 May"),
        ("How many people died?", "12", "12 people died"),
        ("How old is Ana?", "40", "Ana is 40"),
        ("Governing law", "Ohio", "Governing law is Ohio"),
    ],
)
def test_a_question_and_its_answer_make_a_claim(question, answer, claim):
    assert answer_claim(question, answer) == claim


def test_an_answer_must_add_something_of_the_kind_that_is_asked():
    assert not could_answer("Who was Berg's doctor?", "Berg")
    assert not could_answer("How old is Tom?", "a baker")
    assert could_answer("How old is Tom?", "forty")
    assert could_answer("Is it red or blue?", "blue")


@pytest.mark.parametrize(
    ("question", "text", "is_there"),
    [
        ("Who is the CEO of Microsoft?", "Apple's CEO spoke.", False),
        ("Who is the CEO of Microsoft?", "MICROSOFT'S boss spoke.", True),
        ("Where does Bill Gates live?", "They met Mr Gates.", True),
        ("Where does Bill Gates live?", "They met Bill Clinton.", False),
        ("What did the EU decide?", "The European Union agreed.", True),
        ("What did the United States do?", "The U.S. agreed.", True),
        ("What did the US do?", "They told us so.", False),
        ("Who runs the Canadian mine in Krakow?", "Canada and Kraków.", True),
        ("How much did Oracle pay for GitHub?", "GitHub was sold.", False),
        ("Who Wrote The Report?", "Nothing.", True),
    ],
)
def test_a_text_has_most_of_the_names_of_a_question_or_not(question, text, is_there):
    assert NameFinder(text).has_most(names_in(question)) is is_there


@pytest.mark.parametrize(
    ("question", "text", "items"),
    [
        ("Which lands?", "She saw France, [Spain] and the Alps.", "France|Spain|Alps"),
        ("Which land?", "She saw France, [Spain] and Italy.", "Spain"),
        ("Who met?", "In Paris, [Ana Berg] and Ivo Lund met.", "Ana Berg|Ivo Lund"),
        ("Who sued?", "[Marks and Spencer] sued.", "Marks and Spencer"),
        ("Who left?", "Ana met [Ivo Lund] and Mia Holt met Leo.", "Ivo Lund"),
        ("Which firms?", "[Acme, Inc. and Nova Labs] did.", "Acme, Inc.|Nova Labs"),
        ("Which sums?", "It was [1,200 and 300].", "1,200|300"),
        ("Where?", "In [Frederick, Maryland].", "Frederick, Maryland"),
        (
            "What foods does it sell?",
            "It sells figs, [pears] or red plums.",
            "figs|pears|red plums",
        ),
        ("List the tools", "Bring:\n- a saw\n- [glue]\n- two nails.", "a saw|glue|two nails"),
        ("What must guests bring?", "Guests must bring:\n- [a towel]\n- soap", "a towel|soap"),
        ("What do guests wash with?", "Guests must bring:\n- a towel\n- [soap]", "soap"),
    ],
)
def test_the_items_of_a_list_are_found_from_one(question, text, items):
    words = segment(text.replace("[", "").replace("]", ""))
    answer = words.covering_words(text.index("["), text.index("]") - 1)
    spans = [words.characters(*run) for run in list_items(words, answer, question, [])]
    assert "|".join(words.text[span.start : span.end] for span in spans) == items
