"""Results as tables on a terminal."""

from collections import Counter
from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from spanwise.document import Answer, Classification, Document, Entity, Record, Span
from spanwise.graph import Graph, Node, distinct_details
from spanwise.view.console import printable

_NAMED_SOURCES = 3
_LABEL_COLOURS = {"PER": "cyan", "ORG": "magenta", "LOC": "green", "TIME": "yellow", "NUM": "blue"}


def print_document(console: Console, document: Document, *, relations: bool = True) -> None:
    _print_heading(console, document.id, _summary(document, relations=relations))
    # Many relations share a sentence, so each is quoted once and cited by number.
    cited = {span for relation in document.relations for span in relation.evidence}
    numbers = {span: n for n, span in enumerate(sorted(cited, key=lambda s: s.start), start=1)}
    for table in (
        _entity_table(document),
        _relation_table(document, numbers),
        _evidence_table(document, numbers),
    ):
        if table.row_count:
            console.print()
            console.print(table)


def print_graph(console: Console, graph: Graph) -> None:
    _print_heading(console, "Merged graph", _summary(graph))
    detailed = any(source.details for edge in graph.relations for source in edge.sources)
    table = _table(
        "Head", "Relation", "Tail", *["Details"] * detailed, "Score", "Count", "Documents"
    )
    node_names = {node.id: node.name for node in graph.entities}
    for edge in graph.relations:
        details = ((n, graph.entities[d.entity]) for n, d in distinct_details(edge, node_names))
        names = [str(source.document) for source in edge.sources[:_NAMED_SOURCES]]
        table.add_row(
            _name(graph.entities[edge.head]),
            Text(printable(edge.label)),
            _name(graph.entities[edge.tail]),
            *[_details(details)] * detailed,
            "" if edge.score is None else f"{edge.score:.2f}",
            str(len(edge.sources)),
            Text(printable(", ".join(names + ["..."] * (len(edge.sources) > len(names)))), "dim"),
        )
    if graph.relations:
        console.print()
        console.print(table)


def print_answers(console: Console, question: str, answers: list[Answer]) -> None:
    found = _counted(len(answers), "answer", "answers") if answers else "no answer"
    console.print(Text.assemble((printable(question), "bold"), f" ({found})"), soft_wrap=True)
    paged = any(answer.page for answer in answers)
    table = _table("Answer", "Score", "Source", *["Page"] * paged, "Evidence")
    for answer in answers:
        text = " | ".join(span.text for span in (answer, *answer.parts))
        cells = (text, f"{answer.score:.2f}", answer.source, *[answer.page or ""] * paged)
        table.add_row(*(Text(printable(str(cell))) for cell in cells), _evidence(answer))
    if answers:
        console.print(table)


def print_record(console: Console, record: Record) -> None:
    filled = sum(map(bool, record.fields.values()))
    _print_heading(
        console, record.id, f"{filled} of {_counted(len(record.fields), 'field', 'fields')}"
    )
    paged = any(answer.page for answers in record.fields.values() for answer in answers)
    table = _table("Field", "Value", "Score", *["Page"] * paged, "Evidence")
    for name, answers in record.fields.items():
        for answer in answers:
            cells = (name, answer.normalised, f"{answer.score:.2f}", *[answer.page or ""] * paged)
            table.add_row(*(Text(printable(str(cell))) for cell in cells), _evidence(answer))
        if not answers:
            table.add_row(Text(printable(name)))
    console.print(table)


def print_classification(console: Console, result: Classification) -> None:
    _print_heading(console, result.id, result.label or "no text")
    table = _table("Label", "Score", "Rationale")
    for label, score in result.scores.items():
        reason = result.rationale.text if result.rationale and label == result.label else ""
        table.add_row(Text(printable(label)), f"{score:.2f}", Text(printable(reason)))
    if result.scores:
        console.print(table)


def _evidence(answer: Answer) -> Text:
    return Text(printable(answer.evidence.text if answer.evidence else ""), "dim")


def _print_heading(console: Console, name: object, summary: str) -> None:
    heading = Text.assemble((printable(str(name)), "bold"), f": {printable(summary)}")
    console.print(heading, soft_wrap=True)


def _summary(result: Document | Graph, *, relations: bool = True) -> str:
    counts = (
        _counted(len(result.entities), "entity", "entities"),
        _counted(len(result.relations), "relation", "relations"),
    )
    return ", ".join(counts[: 1 + relations])


def _entity_table(document: Document) -> Table:
    table = _table("Entity", "Type", "Mentions")
    for entity in document.entities:
        label = Text(printable(entity.label), _LABEL_COLOURS.get(entity.label, ""))
        table.add_row(_name(entity), label, _chain(entity))
    return table


def _relation_table(document: Document, numbers: dict[Span, int]) -> Table:
    detailed = any(relation.details for relation in document.relations)
    table = _table("Head", "Relation", "Tail", *["Details"] * detailed, "Score", "Evidence")
    entities = {entity.id: entity for entity in document.entities}
    for relation in document.relations:
        details = ((name, entities[d.entity]) for name, d in relation.details.items())
        table.add_row(
            _name(entities[relation.head]),
            Text(printable(relation.label)),
            _name(entities[relation.tail]),
            *[_details(details)] * detailed,
            "" if relation.score is None else f"{relation.score:.2f}",
            Text("".join(f"[{numbers[span]}]" for span in relation.evidence), "dim"),
        )
    return table


def _table(*columns: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in columns:
        table.add_column(column, overflow="fold")
    return table


def _name(entity: Entity | Node) -> Text:
    return Text(printable(entity.name), _LABEL_COLOURS.get(entity.label, ""))


def _details(details: Iterable[tuple[str, Entity | Node]]) -> Text:
    lines = (Text.assemble((f"{printable(name)}: ", "dim"), _name(own)) for name, own in details)
    return Text("\n").join(lines)


def _chain(entity: Entity) -> Text:
    """Each way in which the text names the entity, and how often."""
    spellings = Counter(printable(mention.text) for mention in entity.mentions)
    return Text(" | ".join(f"{text} ({n})" if n > 1 else text for text, n in spellings.items()))


def _evidence_table(document: Document, numbers: dict[Span, int]) -> Table:
    table = _table("", "Evidence")
    table.columns[0].no_wrap = True
    for span, number in numbers.items():
        page = f" (page {document.page_at(span.start)})" if document.pages else ""
        quote = Text.assemble(printable(document.text[span.start : span.end]), (page, "dim"))
        table.add_row(f"[{number}]", quote)
    return table


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"
