"""CorefUD: CoNLL-U, with the brackets of mentions in the `Entity` attribute of the last column."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from spanwise.document import UNTYPED, Document, Span
from spanwise.errors import DataError
from spanwise.formats.datasets.chains import (
    Brackets,
    TokenSheet,
    sentences_of,
    speaker_turns,
    token_brackets,
)
from spanwise.formats.datasets.items import NO_GRAPH, Labelled, split_lines

_N_COLUMNS = 10
_COMMENT = re.compile(r"#\s*([^=]*?)\s*(?:=\s*(.*?))?\s*")
_BRACKET = re.compile(r"(\()?([^()]+)(\))?")
_PART = re.compile(r"(.*)\[(\d+)/\d+\]")
_USUAL_FIELDS = "eid-etype-head-other"


def looks_like_corefud(sample: str) -> bool:
    return bool(
        re.search(r"^# *(global\.Entity|newdoc|sent_id)\b|^\d+\t.*\t\S*Entity=\(", sample, re.M)
    )


def parse_corefud(text: str, path: Path, repairs: Counter[str]) -> Iterator[Labelled]:
    lines = split_lines(text.rstrip())
    declared = re.search(r"^# *global\.Entity *= *(\S+)", text, re.MULTILINE)
    labelled = declared is not None or "Entity=" in text
    fields = (declared[1] if declared else _USUAL_FIELDS).split("-")
    openings = [i for i, line in enumerate(lines) if re.match(r"#\s*newdoc\b", line)]
    if not openings or any(line[:1].isdigit() for line in lines[: openings[0]]):
        openings.insert(0, 0)
    for first, end in pairwise([0, *openings[1:], len(lines)]):
        parser = _Parser(lines[first:end], fields, repairs)
        for index, line in enumerate(lines[first:end]):
            parser.read(line, index, f"{path}, line {first + index + 1}")
        sheet = TokenSheet(lines[first:end], parser.rows, parser.spans)
        document = parser.document(path.name.partition(".")[0])
        document = document if labelled else replace(document, unlabelled=NO_GRAPH)
        yield Labelled(document, f"{path}, line {first + 1}", sheet=sheet)


def write_corefud(documents: Iterable[tuple[Document, TokenSheet | None]]) -> Iterator[str]:
    """As `write_conll`, for a file's documents together, since its entities' ids must differ."""
    first_id = 1
    for document, sheet in documents:
        yield _written(document, sheet or _new_sheet(document), first_id)
        first_id += len(document.entities)


def _written(document: Document, sheet: TokenSheet, first_id: int) -> str:
    if not sheet.rows:
        return ""  # CoNLL-U has no way to say that a document is empty
    names = [f"e{first_id + index}" for index in range(len(document.entities))]
    types = ["" if e.label == UNTYPED else re.sub(r"\W", "_", e.label) for e in document.entities]
    openers = [f"{name}-{kind}-1" for name, kind in zip(names, types, strict=True)]
    brackets = dict(zip(sheet.rows, token_brackets(document, sheet, openers, names), strict=True))
    lines = []
    for row, line in enumerate(sheet.lines):
        if line[:1].isdigit():
            *cells, misc = line.rstrip("\t ").split("\t")
            kept = [a for a in misc.split("|") if not re.match(r"_$|Entity=|Bridge=|SplitAnte=", a)]
            added = ["Entity=" + "".join(brackets[row])] if brackets.get(row) else []
            line = "\t".join([*cells, "|".join(added + kept) or "_"])
        if not re.match(r"#\s*global\.Entity", line):
            lines.append(line)
    lines.insert(int("newdoc" in lines[0]), f"# global.Entity = {_USUAL_FIELDS}")
    return "\n".join(lines).rstrip("\n") + "\n\n"


@dataclass
class _Parser:
    """Reads one document's lines into its text, as `SpaceAfter` and `newpar` lay it out."""

    lines: list[str]
    fields: list[str]
    repairs: Counter[str]
    rows: list[int] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    _text: list[str] = field(default_factory=list)
    _length: int = 0
    _gap: str = ""
    _comments: dict[str, str] = field(default_factory=dict)
    _speakers: list[str] = field(default_factory=list)
    _brackets: Brackets = field(default_factory=Brackets)
    _labels: dict[str, str] = field(default_factory=dict)
    _parts: list[Span] = field(default_factory=list)  # of a token's words that are still to come

    def read(self, line: str, index: int, place: str) -> None:
        if comment := _COMMENT.fullmatch(line):
            self._comments[comment[1]] = comment[2] or ""
            if comment[1].split()[:1] == ["newpar"] and self._length:
                self._gap = "\n\n"
        elif not line.strip():
            self._comments.pop("speaker", None)
            self._parts = []
        else:
            cells = line.rstrip("\t ").split("\t")
            if len(cells) != _N_COLUMNS or not re.fullmatch(r"\d+([-.]\d+)?", cells[0]):
                raise DataError(
                    f"{place}: expected a word's number and nine more columns, separated by tabs."
                )
            self._read_row(cells[0], cells[1], cells[-1].split("|"), index, place)

    def document(self, file_name: str) -> Document:
        text, genre = "".join(self._text), self._comments.get("meta::genre")
        return Document(
            text,
            id=self._comments.get("newdoc id") or file_name,
            entities=self._brackets.entities(text, self.spans, self._labels, self.repairs),
            meta=speaker_turns(self._speakers, self.spans) | ({"genre": genre} if genre else {}),
            unlabelled=frozenset(["relations"]),
        )

    def _read_row(self, number: str, form: str, misc: list[str], index: int, place: str) -> None:
        following = len(self.rows)  # where a mention begins, also on an empty node
        if "-" in number:
            self._parts = self._write_token(number, form, misc, index)
        elif "." not in number:
            self.spans.append(self._parts.pop(0) if self._parts else self._write(form, misc))
            self.rows.append(index)
            self._speakers.append(self._comments.get("speaker", ""))
        for attribute in misc:
            if attribute.startswith("Entity="):
                self._read_brackets(attribute.removeprefix("Entity="), following, place)

    def _write(self, form: str, misc: list[str]) -> Span:
        self._text += [self._gap, form]
        self._length += len(self._gap) + len(form)
        self._gap = "" if "SpaceAfter=No" in misc else " "
        return Span(self._length - len(form), self._length)

    def _write_token(self, number: str, form: str, misc: list[str], index: int) -> list[Span]:
        """The words of "We'll" lie inside it. Those of "du" cannot, so the text has "de le"."""
        first, last = map(int, number.split("-"))
        rows = (re.match(r"\d+\t([^\t]+)", line) for line in self.lines[index + 1 : index + 20])
        words = [row[1] for row in rows if row][: last - first + 1]
        inner = ["SpaceAfter=No"] if "".join(words) == form else []
        return [self._write(w, misc if n == len(words) else inner) for n, w in enumerate(words, 1)]

    def _read_brackets(self, value: str, following: int, place: str) -> None:
        for opens, content, closes in _BRACKET.findall(value):
            if not (opens or closes):
                raise DataError(f"{place}: `Entity={value}` is not made of brackets such as (e1).")
            values = dict(zip(self.fields, content.split("-"), strict=False))
            name = content.partition("-")[0]
            if part := _PART.fullmatch(name):
                if part[2] != "1":
                    self.repairs["later parts of broken mentions, left out"] += bool(opens)
                    continue
                name = part[1]
            if opens:
                self._labels.setdefault(name, values.get("etype", ""))
                self._brackets.open(name, following, place)
            if closes:
                self._brackets.close(name, len(self.rows) - 1, place)


def _new_sheet(document: Document) -> TokenSheet:
    title = "document" if document.id is None else str(document.id)
    text, name = document.text, re.sub(r"[\s/]+", "_", title)  # "/" would name a zone
    lines, rows = [f"# newdoc id = {' '.join(title.split())}"], []
    spans: list[Span] = []
    for count, sentence in enumerate(sentences_of(text), start=1):
        if not spans or text.count("\n", spans[-1].end, sentence[0].start) > 1:
            lines.append("# newpar")
        written = " ".join(text[sentence[0].start : sentence[-1].end].split())
        lines += [f"# sent_id = {name}-{count}", f"# text = {written}"]
        for number, span in enumerate(sentence, start=1):
            misc = "SpaceAfter=No" if text[span.end : span.end + 1].strip() else "_"
            rows.append(len(lines))
            word = text[span.start : span.end]
            lines.append("\t".join([str(number), word, *"____", "0", *"__", misc]))
        spans += sentence
        lines.append("")
    return TokenSheet(lines, rows, spans)
