import pytest
from hypothesis import given
from hypothesis import strategies as st

from spanwise import DataError
from spanwise.formats.wiki.dumps import DumpPage, read_site
from spanwise.formats.wiki.elements import split_elements
from spanwise.formats.wiki.extractor import ExtractedPage
from spanwise.formats.wiki.wikitext import parse_wikitext

from wiki import HEADER, dump, page, redirect

SITE = read_site(HEADER, "dump")


def parsed(wikitext):
    article = parse_wikitext("T", wikitext, SITE, "dump")
    return article.text, [(article.text[a:b], target) for a, b, target in article.links]


@pytest.mark.parametrize(
    ("wikitext", "text", "links"),
    [
        ("'''Oslo''' has [[dog]]s.", "Oslo has dogs.", [("dogs", "Dog")]),
        ("In [[new_york city|''the'' city]].", "In the city.", [("the city", "New york city")]),
        ("A [[Oslo#Port|port]] and [[wikt:sea|sea]].", "A port and sea.", []),
        ("[[Fails:a.png|thumb|A [[cat]]]]Hi.[[Kategoreja:B]][[fr:C]]", "Hi.", []),
        ("See [[:Category:Dogs|dogs]].", "See dogs.", []),
        ("[[Star Wars: IV]] won.", "Star Wars: IV won.", [("Star Wars: IV", "Star Wars: IV")]),
        ("A.<ref name=a/> B.<ref>[[C]] {{cite|x}}</ref><!-- D -->", "A. B.", []),
        ("{{Infobox\n| a = [[B]]\n}}\nOslo ({{IPA|x}}; old) , yes.", "Oslo (old), yes.", []),
        (
            "It is {{convert|5|to|6|km|mi}} {{lang|fr|[[loin]]}}.",
            "It is 5 to 6 km loin.",
            [("loin", "Loin")],
        ),
        ("A.\n{|\n| x\n{|\n| y\n|}\nz\n|}\nB.", "A.\n\nB.", []),
        ("A\nwraps.\n== Head ==\n* [[item]]\n: indent\nB.", "A wraps.\n\nB.", []),
        ("R&amp;D&nbsp;at [http://x.org a site]<math>x</math>.", "R&D at a site.", []),
        ("{{As of|2010}}, 10<sup>6</sup> {{cvt|6|ft|2|in|m}}.", "As of 2010, 10^6 6 ft 2 in.", []),
        ("V [[Praha|Praz]]ě {{frac|1|3|4}}.", "V Prazě 1 3/4.", [("Prazě", "Praha")]),
        ("Kept.\n\nBroken {{infobox | a = b\n\nKept too.", "Kept.\n\nKept too.", []),
    ],
)
def test_wikitext_becomes_prose_with_links(wikitext, text, links):
    assert parsed(wikitext) == (text, links)


@pytest.mark.parametrize("opener", ['<span a="', "<ref ", "{{a|[[b|", "<small>", "\n{|\n"])
def test_markup_that_would_take_hours_to_parse_is_refused(opener):
    with pytest.raises(DataError, match="never closes"):
        parsed("}}]]" * 20_000 + opener * 20_000)
    assert parsed("A<br> [[b]]<ref name=c /><i>d</i>{{e}}\n" * 2000)[0].count("d") == 2000


_MARKUP = ["[[a]]", "[[b|c d]]", "[[", "]]", "{{", "}}", "|", "''", "(", ")", " ", ",", "\n", "x"]
_MARKUP += ["<ref>", "</ref>", "{{nowrap|", "&#2;", "\x03", "\U0001f600", "[[e| ( ) ]]", "*"]


@given(st.lists(st.sampled_from(_MARKUP), max_size=25).map("".join))
def test_links_lie_in_order_inside_any_text(wikitext):
    article = parse_wikitext("T", wikitext, SITE, "dump")
    edges = [edge for link in article.links for edge in link[:2]]
    assert edges == sorted(edges)
    assert all(article.text[start:end].strip() for start, end, _ in article.links)
    assert not set(article.text) & set("\x02\x03\x04")


@given(st.integers(1, 200))
def test_elements_do_not_depend_on_where_blocks_end(size):
    pages = [page("A", "one\ntwo"), page("B", "cut")[:-12], page("C", "x" * 900), page("D", "")]
    text = dump(pages)
    blocks = [text[start : start + size] for start in range(0, len(text), size)]
    header, *found = split_elements(blocks, "page", max_characters=500)
    assert header.markup.strip() == HEADER.strip()
    assert [e.markup.strip() for e in found] == [p.strip() * (len(p) < 500) for p in pages]
    assert [e.closed for e in found] == [True, False, True, True]
    assert [e.line for e in found] == [
        n for n, x in enumerate(text.split("\n"), 1) if "<page>" in x
    ]


def test_a_page_gives_its_last_revision_or_its_redirect_or_nothing():
    def parse(markup):
        return DumpPage("dump", markup, SITE).parse()

    assert parse(page("A", "New.", extra="<revision><text>Old.</text></revision>")).text == "New."
    assert parse(redirect("A", "b_c")).redirect == parse(page("A", "#redirect[[B c]]")).redirect
    assert parse(page("Kategoreja:A", "B.", namespace=14)) is None
    assert parse(page("Kategoreja:A", "B.").replace("<ns>0</ns>", "")) is None
    with pytest.raises(DataError, match="undefined entity"):
        parse(page("A", "B").replace("B", "&secret;"))


def test_wikiextractors_escaped_links_are_read():
    markup = (
        '<doc id="1" url="?curid=1" title="R&amp;D">\nR&amp;D\n\nA &lt;a href="state%20%28polity'
        '%29"&gt;state&lt;/a&gt;.\nA &lt;a href="http%3A//x.org"&gt;site&lt;/a&gt;.\n</doc>'
    )
    article = ExtractedPage.from_element(markup, "wiki_00").parse()
    assert (article.title, article.text) == ("R&D", "A state.\n\nA site.")
    assert article.links == [(2, 7, "State (polity)")]
