"""The viewer in headless Chromium."""

from dataclasses import replace
from functools import partial

import pytest

from spanwise import Document, Entity, Mention, Relation, Span, merge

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


def test_a_notebook_shows_the_same_view_in_a_frame(notebook, page):
    assert notebook(hostile_document(HOSTILE[1])).locator("mark").first.inner_text() == HOSTILE[1]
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


def test_a_notebook_shows_where_merged_sources_disagree(notebook):
    cell = notebook(merge(deals())).locator("td.details-column").first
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


def column(page, pane, number):
    return page.locator(f"#{pane}-pane tr[id] td:nth-child({number})").all_inner_texts()


def test_an_edge_shows_its_score_and_a_table_keeps_its_order(show, page):
    berg, oslo, brother, acme = STORY.entities
    unsure = replace(berg, mentions=[replace(m, score=0.3) for m in CHAIN])
    show(replace(STORY, entities=[unsure, oslo, brother, acme]))
    style = """() => document.getElementById("graph")._cyreg.cy.edges()
      .map((edge) => [edge.style("line-style"), edge.numericStyle("width")])"""
    (sure_line, sure_width), (unsure_line, unsure_width) = page.evaluate(style)
    assert (sure_line, unsure_line, sure_width > 1.5 * unsure_width) == ("solid", "dashed", True)
    page.get_by_role("button", name="Mentions").click()
    assert column(page, "entities", 4) == ["4", "1", "1", "1"]
    page.locator("#score").fill("0.35")
    assert column(page, "entities", 4) == ["1", "1", "1", "0"]


def test_search_ignores_accents_and_steps_across_documents(show, page):
    texts = ["Łódź and Straße", "Nothing", "\U0001f600 Lo\u0301dz\u0301, or LODZ"]
    show(Document(text, id=f"d{n}") for n, text in enumerate(texts))

    def step(key="Enter"):
        page.press("#search", key)
        return page.title(), page.inner_text(".match.current")

    # Set without an event, so that only Enter starts the search.
    write = partial(page.locator("#search").evaluate, "(field, query) => (field.value = query)")
    write("lodź")
    places = [("d0", "Łódź"), ("d2", "Lo\u0301dz\u0301"), ("d2", "LODZ"), ("d0", "Łódź")]
    assert [step() for _ in places] == places
    assert step("Shift+Enter") == ("d2", "LODZ")
    write("strasse")
    assert step() == ("d0", "Straße")


def test_the_page_around_the_frame_can_mark_an_answer(notebook, page):
    frame = notebook(STORY)
    frame.locator("#app").wait_for()
    span = {"start": len(TEXT) - 21, "end": len(TEXT) - 1}
    message = {"spanwise": "mark", "spans": [span], "label": "Answer"}
    page.evaluate("(message) => frames[0].postMessage(message, '*')", message)
    assert frame.locator(".outside").inner_text() == "works for Acme Mills"
    assert frame.locator("#subject").inner_text() == "Answer"


# Each text in sight that is cut off, or whose contrast is below WCAG's 4.5.
UNREADABLE = """() => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  function luminance(colours) {
    for (const colour of colours) (canvas.fillStyle = colour), canvas.fillRect(0, 0, 1, 1);
    const [r, g, b] = Array.from(canvas.getImageData(0, 0, 1, 1).data, (value) =>
      value < 11 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  }
  const layers = (node) =>
    node ? [...layers(node.parentElement), getComputedStyle(node).backgroundColor] : [];
  const hasText = (node) => [...node.childNodes].some(({ data }) => data?.trim());
  const nodes = [...document.querySelectorAll("#app *")].filter((node) => node.checkVisibility());
  return nodes.filter((node) => {
    const cut = node.matches("th, td:not(.excerpt), h1, button, #status, #top, #tabs");
    if (cut && node.clientWidth && node.scrollWidth > node.clientWidth + 1) return true;
    const back = hasText(node) && luminance(layers(node));
    return back && [null, "::after"].some((part) => {
      const front = luminance([getComputedStyle(node, part).color]);
      return Math.max(front / back, back / front) < 4.5;
    });
  }).map((node) => node.textContent);
}"""


def test_all_is_readable_at_both_widths_and_in_both_themes(show, page):
    label = "located in the administrative territorial entity"
    long = replace(deal().relations[1], label=label, review="accepted")
    show([replace(deal(name="reports/2021/acquisitions.txt"), relations=[long]), STORY])
    page.keyboard.type("j")
    page.get_by_role("button", name="Mentions").click()
    for width in (1300, 360):
        page.set_viewport_size({"width": width, "height": 740})
        if width < 760:
            page.click("[data-tab=relations]")
        for _ in ("one theme", "the other"):
            page.keyboard.type("t")
            assert page.evaluate(UNREADABLE) == []
    assert relations(page) == [label]
