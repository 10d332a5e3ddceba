import io

from rich.console import Console

from spanwise import Document, Entity, Mention, Relation, Span, merge
from spanwise.view.tables import print_document, print_graph

from detailed import deal, deals, hostile_detail, without_details

NAME = "[bold]A[/] <b>&\x1b[2J:smile:"
TEXT = f"{NAME} met Ivo.</script>"
DOCUMENT = Document(
    TEXT,
    id="[red]\x1b]0;x\x07",
    entities=[
        Entity(0, NAME, '"><i>', [Mention(0, len(NAME), NAME)]),
        Entity(1, "Ivo", "PER", [Mention(len(NAME) + 5, len(NAME) + 8, "Ivo")]),
    ],
    relations=[Relation(0, 1, "<u>met", None, 0.75, [Span(0, len(TEXT))])],
)


def test_markup_and_escapes_stay_text_on_a_terminal():
    screen = io.StringIO()
    print_document(Console(file=screen, width=120, color_system=None), DOCUMENT)
    shown = screen.getvalue()
    assert "\x1b" not in shown
    assert shown.count("[bold]A[/] <b>&\\x1b[2J:smile:") == 4  # entity, chain, head, evidence
    assert "[red]" in shown


def test_networkx_has_the_entities_and_relations():
    graph = DOCUMENT.to_networkx()
    assert dict(graph.nodes(data="name")) == {0: NAME, 1: "Ivo"}
    edge = {"label": "<u>met", "property": None, "score": 0.75, "evidence": [TEXT]}
    assert list(graph.edges(data=True)) == [(0, 1, edge)]


def printed(show, result):
    screen = io.StringIO()
    show(Console(file=screen, width=160, color_system=None), result)
    return screen.getvalue()


def test_a_terminal_has_a_column_of_details_only_if_there_are_some():
    shown = printed(print_document, deal())
    assert all(words in shown for words in ("price: $5 million", "date: May 2021", "side effect"))
    merged = printed(print_graph, merge(deals()))
    assert (merged.count("price: $5 million"), merged.count("price: $6 million")) == (1, 1)
    plain = without_details(deal())
    assert "Details" not in printed(print_document, plain) + printed(print_graph, merge([plain]))


def test_a_detail_stays_text_on_a_terminal():
    document = hostile_detail("[b]\x1b:smile:")
    for shown in (printed(print_document, document), printed(print_graph, merge([document]))):
        assert "[b]\\x1b:smile:: [b]\\x1b:smile:" in shown


def test_networkx_has_details_that_name_nodes():
    graph = deal().to_networkx()
    price = graph.edges[10, 11, "acquired"]["details"]["price"]
    assert (graph.nodes[price["entity"]]["name"], price["score"]) == ("$5 million", 0.9)
