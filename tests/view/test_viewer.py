"""The viewer in headless Chromium."""

from dataclasses import replace

import pytest

from spanwise import Document, Entity, Mention, Relation, Span, merge, save

from detailed import deal, deals, hostile_detail
from helpers import HOSTILE, hostile_document

FILLER = "\U0001f600 Nothing happened on that day.\n\n" * 400
TEXT = f"Ana Berg left Oslo. She met her brother.\n\n{FILLER}Berg works for Acme Mills."


def mention(words, kind="name"):
    start = TEXT.rindex(words) if words == "Berg" else TEXT.index(words)
    return Mention(start, start + len(words), words, kind, 0.9)


CHAIN = [mention("Ana Berg"), mention("She", "pronoun"), mention("her", "pronoun"), mention("Berg")]
STORY = Document(
    TEXT,
    id="story",
    entities=[
        Entity(0, "Ana Berg", "PER", CHAIN),
        Entity(1, "Oslo", "LOC", [mention("Oslo")]),
        Entity(2, "her brother", "PER", [mention("her brother", "nominal")]),
        Entity(3, "Acme Mills", "ORG", [mention("Acme Mills")]),
    ],
    relations=[
        Relation(0, 1, "residence", None, 0.8, [Span(0, 19)]),
        Relation(0, 3, "employer", None, 0.4, [Span(len(TEXT) - 26, len(TEXT))]),
    ],
)
MIDDLE_OF_EDGE = """(label) => {
  const pane = document.getElementById("graph"), box = pane.getBoundingClientRect();
  const { x, y } = pane._cyreg.cy.edges(`[name = "${label}"]`).renderedMidpoint();
  return [box.x + x, box.y + y];
}"""


@pytest.fixture
def show(page, tmp_path):
    def open_page(results):
        requests = []
        save(results, tmp_path / "graph.html")
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "graph.html").as_uri())
        page.locator("#app").wait_for()
        assert len(requests) == 1

    return open_page


def relations(page):
    return page.locator("#relations-pane tr[id] td:nth-child(2)").all_inner_texts()


def test_a_click_on_a_mention_lights_its_chain(show, page):
    show(STORY)
    assert page.locator("mark mark").all_inner_texts() == ["her"]
    page.locator("mark", has_text="She").click()
    assert page.locator("mark.lit").all_inner_texts()[:3] == ["Ana Berg", "She", "her"]
    page.keyboard.press("n")
    assert page.locator("#position").inner_text() == "mention 3 of 4"


def test_a_click_on_an_edge_scrolls_to_its_evidence(show, page):
    show(STORY)
    page.mouse.click(*page.evaluate(MIDDLE_OF_EDGE, "employer"))
    page.wait_for_function("() => document.getElementById('text').scrollTop > 1000")
    assert "".join(page.locator(".evidence").all_inner_texts()) == "Berg works for Acme Mills."


def test_the_table_sorts_and_follows_the_slider_and_the_search(show, page):
    show(STORY)
    assert relations(page) == ["residence", "employer"]
    page.locator("#relations-pane th", has_text="Relation").locator("button").click()
    assert relations(page) == ["employer", "residence"]
    page.locator("#score").fill("0.5")
    page.wait_for_function("() => document.querySelectorAll('#relations-pane tr[id]').length == 1")
    assert relations(page) == ["residence"]
    page.locator("#score").fill("0")
    page.locator("#text").press("/")
    page.keyboard.type("acme\n")
    assert relations(page) == ["employer"]


def test_keys_change_the_theme_and_the_document(show, page):
    show([STORY, replace(STORY, id="sequel")])
    paper = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(paper)
    page.keyboard.type("t]")
    assert (page.evaluate(paper) != light, page.title()) == (True, "sequel")


def test_any_text_stays_text(show, page):
    show(map(hostile_document, HOSTILE))
    for words in HOSTILE:
        shown = page.locator("#text").text_content()
        assert shown == f"{words} met Ivo." or "\\x1b[2J" in shown
        page.locator("#relations-pane-0").click()
        page.keyboard.press("]")
    assert (page.locator("img").count(), page.evaluate("window.ran")) == (0, None)


def test_a_merged_graph_shows_each_sources_evidence(show, page):
    show(merge([STORY, replace(STORY, id="sequel")]))
    page.locator("#relations-pane-0").click()
    assert page.locator("#position").inner_text() == "evidence 1 of 2"


def test_a_notebook_shows_the_same_view_in_a_frame(page):
    page.set_content(hostile_document(HOSTILE[1])._repr_html_())
    assert page.frame_locator("iframe").locator("mark").first.inner_text() == HOSTILE[1]
    assert page.locator("body *").count() == 1


def details(page):
    return [text.strip() for text in page.locator("#details li").all_text_contents()]


def test_a_relations_details_are_listed_and_lit_with_its_evidence(show, page):
    show([deal(), STORY])
    cells = page.locator("#relations-pane td.details-column")
    assert cells.all_inner_texts() == ["price: $5 million, date: May 2021", ""]
    page.mouse.click(*page.evaluate(MIDDLE_OF_EDGE, "acquired"))
    assert details(page) == ["price: $5 million 0.90", "date: May 2021 0.60"]
    lit = ["Acme Mills", "Nova Labs", "$5 million", "May 2021"]
    assert page.locator(".evidence mark.lit").all_inner_texts() == lit
    page.locator("#score").fill("0.7")
    assert (details(page), cells.first.inner_text()) == (
        ["price: $5 million 0.90"],
        "price: $5 million",
    )
    page.locator("mark", has_text="$5 million").click()
    assert (relations(page), details(page)) == (["acquired"], [])
    page.keyboard.press("]")
    assert page.locator(".details-column").count() == 0


@pytest.mark.parametrize(
    ("query", "found"), [("price", "acquired"), ("$5", "acquired"), ("side effect", "causes")]
)
def test_search_finds_details_and_own_types(show, page, query, found):
    show([STORY, deal()])
    page.fill("#search", query)
    page.press("#search", "Enter")
    assert (page.title(), relations(page)) == ("deal", [found])


def test_a_notebook_shows_where_merged_sources_disagree(page):
    page.set_content(merge(deals())._repr_html_())
    cell = page.frame_locator("iframe").locator("td.details-column").first
    assert cell.text_content() == "price: $5 million, price (2): $6 million, date: May 2021"


def test_any_detail_stays_text(show, page):
    names = [*HOSTILE, "__proto__"]
    show(map(hostile_detail, names))
    for words in names:
        page.locator("#relations-pane-0").click()
        [shown] = details(page)
        assert shown == f"{words}: {words}" or shown.count("\\x1b[2J") == 2
        page.keyboard.press("]")
    assert (page.locator("img").count(), page.evaluate("window.ran")) == (0, None)
