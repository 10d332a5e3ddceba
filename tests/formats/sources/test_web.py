import re
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanwise.formats.sources.web import html_text
from spanwise.text.segmentation import segment

from saved_files import text_of

PROSE = "The harbour was dredged in the spring, and the first ships came in June. " * 4
LINKS = "<li><a href=a>Fram</a><li><a href=b>Maud</a>"
PAGES = {
    "inline link": ('Made by <a class="reference internal">Ida Moe</a> in', "Made by Ida Moe in"),
    "link named as navigation": ('<p>See <a class="nav-link">Oslo</a> now', "See Oslo now"),
    "id that only begins alike": (f'<ul id="naval-ships">{LINKS}</ul>', "Fram\n\nMaud"),
    "linked heading": ('<h2 id="menu"><a class="headerlink">Menu</a></h2>', "Menu"),
    "heading's anchor": ('<h2>Ships<a class="headerlink">¶</a></h2>', "Ships"),
    "list in an article": (f'<article><ul class="menu">{LINKS}</ul></article>', "Fram\n\nMaud"),
    "real menu": (f'<ul class="mainNav">{LINKS}</ul><p>Oslo', "Oslo"),
    "unclosed nav": (f"<nav><p>{PROSE}", PROSE.strip()),
    "button": (
        "<h3><button>Who came?</button></h3>Ida <button>Moe</button>.",
        "Who came?\n\nIda Moe.",
    ),
    "two buttons": ("<button>Ida</button><button>Per</button>", "Ida Per"),
    "closed panel": (
        '<button aria-expanded="false" aria-controls="a">Who?</button><div id="a" hidden>Ida</div>',
        "Who?\n\nIda",
    ),
    "deleted": ("In <del>Lima</del><ins>Oslo</ins> for <strike>$4</strike>$3", "In Oslo for $3"),
    "struck by style": ('<span style="text-decoration:line-through">$4</span>$3', "$3"),
    "hidden main": ("<main hidden>Lima</main><main>Oslo</main>", "Oslo"),
    "main in a hidden part": ('<div style="DISPLAY: none"><main>Lima</main></div>Oslo', "Oslo"),
    "invisible": ('<p style="visibility:hidden">Lima<p>Oslo', "Oslo"),
    "hidden by a class": ('<style>.old{display:none}</style><p class="old">Lima<p>Oslo', "Oslo"),
    "hidden by tag and class": ('<style>p.a{display:none}</style><p class="a">Lima<p>Oslo', "Oslo"),
    "struck by a class": (
        '<style>.was{text-decoration:line-through}</style><span class="was">$4</span>$3',
        "$3",
    ),
    "formula with its source": ("<math><mi>x</mi><annotation>{x}</annotation></math>", "x"),
    "lines that begin small": (
        "Ida Moe<br>van Gogh<br>ida@example.org",
        "Ida Moe\n\nvan Gogh\n\nida@example.org",
    ),
    "hidden on phones": (
        '<style>@media (width<9px){.a{display:none}}</style><p class="a">Oslo',
        "Oslo",
    ),
    "little in main": (f"<main>Hi</main><p>{PROSE * 5}", f"Hi\n\n{(PROSE * 5).strip()}"),
    "only without scripts": ("<div id=app></div><noscript><p>Oslo</p></noscript>", "Oslo"),
    "sentence over two lines": (
        "Ida was born in<br>Oslo,<br>Norway.",
        "Ida was born in\nOslo,\nNorway.",
    ),
    "marks": ("<sup>2</sup>Oslo<sup>a</sup> in the 19<sup>th</sup>", "[2] Oslo[a] in the 19th"),
    "empty cells": (
        "<table><tr><td>a<td>b<td>c<tr><td>d<td>&nbsp;<td>e<tr><td><td>f<td></table>",
        "a | b | c\n\nd |  | e\n\n| f |",
    ),
    "merged cells": (
        "<table><tr><td rowspan=2>a<td>b<td>c<tr><td>d<td>e<tr><td colspan=2>f<td>g</table>",
        "a | b | c\n\n| d | e\n\nf |  | g",
    ),
    "spacer cells": ("<table><tr><td><td>Oslo<td></table>", "Oslo"),
    "names in a cell": (
        "<table><tr><td>Crew<td>Ida Moe<br>Per Ek</table>",
        "Crew | Ida Moe;\nPer Ek",
    ),
    "row without a table": ("<tr><td>a<td>b</tr>", "a | b"),
}


@pytest.mark.parametrize("name", PAGES)
def test_a_page_reads_as_a_browser_shows_it(tmp_path, name):
    page, text = PAGES[name]
    assert text_of(tmp_path, "a.html", page) == text


def test_each_name_of_a_list_with_line_breaks_is_a_sentence(tmp_path):
    text = text_of(tmp_path, "a.html", "<p>Ida Moe<br>Per Ek<br/>\nLiv Dahl")
    assert segment(text).sentence.tolist() == [0, 0, 1, 1, 2, 2]


WORDS = st.text(st.sampled_from("abÅ&<7😀"), min_size=1, max_size=5)
TAGS = st.sampled_from("p div b a li table tr td th sup pre button h2 span blockquote".split())
TREES = st.recursive(
    WORDS.map(lambda word: (f"{escape(word)} ", [word])) | st.just(("<br>", [])),
    lambda inner: st.builds(
        lambda tag, parts: (
            f"<{tag}>{''.join(markup for markup, _ in parts)}</{tag}>",
            [word for _, words in parts for word in words],
        ),
        TAGS,
        st.lists(inner, max_size=4),
    ),
    max_leaves=12,
)


@given(TREES)
def test_no_word_is_lost_or_fused_however_the_tags_nest(tree):
    markup, words = tree
    text = html_text(markup.encode(), "a", 10_000)
    assert sorted(re.sub(r"[][|;]", " ", text).split()) == sorted(words)
