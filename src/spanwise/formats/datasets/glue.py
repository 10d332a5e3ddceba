"""Sentences and sentence pairs with a class, in GLUE's unquoted TSV."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from spanwise.document import Document
from spanwise.errors import DataError
from spanwise.formats.datasets.items import NO_GRAPH, Labelled


@dataclass(frozen=True, slots=True)
class _Layout:
    texts: dict[str, str]  # column to the heading that it gets in the text
    label: str
    names: dict[str, str] = field(default_factory=dict)  # for labels that are digits


_COLA_HEADER = ["source", "acceptable", "mark", "sentence"]
_LAYOUTS = [
    _Layout({"sentence2": "Hypothesis", "sentence1": "Premise"}, "gold_label"),
    _Layout({"sentence2": "Hypothesis", "sentence1": "Premise"}, "label"),
    _Layout({"question": "Question", "sentence": "Sentence"}, "label"),
    _Layout(
        {"question1": "First", "question2": "Second"},
        "is_duplicate",
        {"0": "different", "1": "paraphrase"},
    ),
    _Layout(
        {"#1 string": "First", "#2 string": "Second"},
        "quality",
        {"0": "different", "1": "paraphrase"},
    ),
    _Layout({"sentence": ""}, "acceptable", {"0": "unacceptable", "1": "acceptable"}),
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
    return _header(sample.lstrip().partition("\n")[0]) is not None


def parse_glue(text: str, path: Path, repairs: Counter[str]) -> Iterator[Labelled]:
    """Digits get the names that they have in the GLUE task with these columns."""
    lines = [(n, line) for n, line in enumerate(re.split(r"\r?\n", text), 1) if line.strip()]
    found = _header(lines[0][1]) if lines else None
    if found is None:
        raise DataError(f"{path}: the first line has no GLUE header, nor `text` and `label`.")
    header, layout = found
    rows = [(n, line.split("\t")) for n, line in lines[header is not _COLA_HEADER :]]
    for number, cells in rows:
        if len(cells) != len(header) or not cells[header.index(layout.label)].strip():
            raise DataError(
                f"{path}, line {number}: expected {len(header)} columns with a label, found "
                f"{len(cells)}."
            )
    values = [cells[header.index(layout.label)].strip() for _, cells in rows]
    names = layout.names if set(values) <= layout.names.keys() else {}
    if "positive" in names.values():  # anyone's file may have these two columns
        note = "0 and 1 read as SST-2's negative and positive (to keep them, name a column `text`)"
        repairs[note] = len(rows)
    is_glue_task = bool(names) or "sentence1" in layout.texts
    for (number, cells), value in zip(rows, values, strict=True):
        parts = [
            (title, cells[header.index(column)].strip()) for column, title in layout.texts.items()
        ]
        content = "\n".join(f"{title}: {part}" if title else part for title, part in parts)
        label = names.get(value, value)
        described = {label: _DESCRIPTIONS[label]} if is_glue_task and label in _DESCRIPTIONS else {}
        document = Document(content, label=label, unlabelled=NO_GRAPH)
        yield Labelled(document, f"{path}, line {number}", described)


def _header(line: str) -> tuple[list[str], _Layout] | None:
    cells = [cell.strip().lower() for cell in line.split("\t")]
    if len(cells) == 4 and cells[1] in ("0", "1") and len(cells[2]) < 3 and " " in cells[3]:
        cells = _COLA_HEADER  # CoLA has no header
    matches = (x for x in _LAYOUTS if {*x.texts, x.label} <= set(cells))
    return next(((cells, layout) for layout in matches), None)
