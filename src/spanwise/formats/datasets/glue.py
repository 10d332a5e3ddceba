"""Sentences and sentence pairs with a class, in GLUE's unquoted TSV."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from spanwise.document import Document
from spanwise.errors import DataError
from spanwise.formats.datasets.details import GlueMetric, GlueRow
from spanwise.formats.datasets.items import NO_GRAPH, Labelled, filled_lines, split_lines

_GUESSED_SENTIMENT = (
    "0 and 1 read as SST-2's negative and positive (to keep them, name a column `text`)"
)


@dataclass(frozen=True, slots=True)
class _Layout:
    texts: dict[str, str]  # column to the heading that it gets in the text
    label: str
    names: dict[str, str] = field(default_factory=dict)  # for labels that are digits
    metric: GlueMetric = "accuracy"


_COLA_HEADER = ["source", "acceptable", "mark", "sentence"]
_LAYOUTS = [
    _Layout({"sentence2": "Hypothesis", "sentence1": "Premise"}, "gold_label"),
    _Layout({"sentence2": "Hypothesis", "sentence1": "Premise"}, "label"),
    _Layout({"sentence1": "First", "sentence2": "Second"}, "score", metric="correlation"),
    _Layout({"question": "Question", "sentence": "Sentence"}, "label"),
    _Layout(
        {"question1": "First", "question2": "Second"},
        "is_duplicate",
        {"0": "different", "1": "paraphrase"},
        "accuracy_and_f1",
    ),
    _Layout(
        {"#1 string": "First", "#2 string": "Second"},
        "quality",
        {"0": "different", "1": "paraphrase"},
        "accuracy_and_f1",
    ),
    _Layout({"sentence": ""}, "acceptable", {"0": "unacceptable", "1": "acceptable"}, "matthews"),
    _Layout({"sentence": ""}, "label", {"0": "negative", "1": "positive"}),
    _Layout({"text": ""}, "label"),
]
_DESCRIPTIONS = {
    "entailment": "The hypothesis follows from the premise.",
    "not_entailment": "The hypothesis does not follow from the premise.",
    "neutral": "The premise leaves the hypothesis open.",
    "contradiction": "The hypothesis contradicts the premise.",
    "paraphrase": "The two mean the same.",
    "different": "The two differ in meaning.",
    "acceptable": "The sentence is grammatical.",
    "unacceptable": "The sentence is not grammatical.",
    "negative": "bad, feeling not good.",
    "positive": "good, having a good feeling.",
}


def looks_like_glue(sample: str) -> bool:
    return _header(split_lines(sample.lstrip())[0]) is not None


def parse_glue(text: str, path: Path, repairs: Counter[str]) -> Iterator[Labelled]:
    """In the documents, digits get the names that they have in the GLUE task with these columns."""
    lines = filled_lines(text)
    found = _header(lines[0][1]) if lines else None
    if found is None:
        raise DataError(f"{path}: the first line has no GLUE header, nor `text` and `label`.")
    header, layout = found
    rows = list(_rows(lines[header is not _COLA_HEADER :], header, layout, path, repairs))
    values = {row.get(layout.label) for _, row in rows}
    names = layout.names if values <= layout.names.keys() else {}
    if "positive" in names.values():  # anyone's file may have these two columns
        repairs[_GUESSED_SENTIMENT] = len(rows)
    is_glue_task = bool(names) or "sentence1" in layout.texts
    for place, row in rows:
        parts = ((title, row[column]) for column, title in layout.texts.items())
        content = "\n".join(f"{title}: {part}" if title else part for title, part in parts)
        value = row.get(layout.label)
        label = None if value is None or layout.metric == "correlation" else names.get(value, value)
        described = {label: _DESCRIPTIONS[label]} if is_glue_task and label in _DESCRIPTIONS else {}
        texts = tuple(row[column] for column in header if column in layout.texts)
        detail = GlueRow(texts, value, row.get("index", row.get("id")), layout.metric)
        document = Document(content, label=label, unlabelled=NO_GRAPH)
        yield Labelled(document, place, described, detail=detail, graded=value is not None)


def _rows(
    lines: list[tuple[int, str]],
    header: list[str],
    layout: _Layout,
    path: Path,
    repairs: Counter[str],
) -> Iterator[tuple[str, dict[str, str]]]:
    for number, line in lines:
        place, cells = f"{path}, line {number}", [cell.strip() for cell in line.split("\t")]
        row = dict(zip(header, cells, strict=False))
        if len(cells) == len(header) and row.get(layout.label) != "":
            yield place, row
        elif "is_duplicate" in header and len(cells) < len(header):  # QQP was released with some
            repairs["lines of QQP that a line break has cut in two, left out"] += 1
        else:
            raise DataError(
                f"{place}: expected {len(header)} columns with a label, found {len(cells)}."
            )


def _header(line: str) -> tuple[list[str], _Layout] | None:
    """A test file has no column of labels, and begins with one of numbers or is a bare pair."""
    cells = [cell.strip().lower() for cell in line.split("\t")]
    if len(cells) == 4 and cells[1] in ("0", "1") and len(cells[2]) < 3 and " " in cells[3]:
        cells = _COLA_HEADER  # CoLA has no header
    fitting = [layout for layout in _LAYOUTS if layout.texts.keys() <= set(cells)]
    labelled = [layout for layout in fitting if layout.label in cells]
    bare = [layout for layout in fitting if len(layout.texts) == len(cells) > 1]
    matches = labelled or (fitting if cells[0] in ("index", "id") and len(cells) > 1 else bare)
    return (cells, matches[0]) if matches else None
