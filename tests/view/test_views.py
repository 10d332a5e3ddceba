import io

from rich.console import Console

from spanwise import Document, Entity, Mention, Relation, Span
from spanwise.view.tables import print_document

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
