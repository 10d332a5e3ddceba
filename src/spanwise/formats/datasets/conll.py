"""CoNLL-2012 coreference: a token a line, with its brackets in the last column."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from spanwise.document import Document
from spanwise.errors import DataError
from spanwise.formats.datasets.chains import (
    Brackets,
    TokenSheet,
    sentences_of,
    speaker_turns,
    token_brackets,
)
from spanwise.formats.datasets.items import Labelled, split_lines
from spanwise.text.prose import BRACKETS, tokens_to_prose

_BEGIN = re.compile(r"#\s*begin document\s*(.*)")
_END = re.compile(r"#\s*end document")
_NAME = re.compile(r"\((.*)\);?\s*(?:part\s+(\d+))?")
_BRACKET = re.compile(r"(\()?([^()|]+)(\))?\|?")
_ONTONOTES_GENRE = re.compile(r"(bc|bn|mz|nw|pt|tc|wb)/")
_ESCAPES = BRACKETS | {"/.": ".", "/?": "?", "/-": "-"}
_BLANK = ("", "-", "_")
_WORD_COLUMN, _SPEAKER_COLUMN = 3, 9


def looks_like_conll(sample: str) -> bool:
    return bool(re.search(r"^#\s*begin document", sample, re.MULTILINE))


def parse_conll(text: str, path: Path, repairs: Counter[str]) -> Iterator[Labelled]:
    lines = split_lines(text)
    begun = None
    for index, line in enumerate(lines):
        if _BEGIN.match(line):
            if begun is not None:
                break
            begun = index
        elif _END.match(line) and begun is not None:
            yield _document(lines[begun : index + 1], path, begun + 1, repairs)
            begun = None
        elif begun is None and len(line.split()) > 1 and not line.startswith("#"):
            raise DataError(f"{path}, line {index + 1}: a token before any `#begin document`.")
    if begun is not None:
        raise DataError(f"{path}, line {begun + 1}: this document has no `#end document`.")


def write_conll(document: Document, sheet: TokenSheet | None = None) -> str:
    """The document's chains, in the lines that it was read from or else in new ones."""
    sheet = sheet or _new_sheet(document)
    names = [str(index) for index in range(len(document.entities))]
    lines = list(sheet.lines)
    for row, brackets in zip(
        sheet.rows, token_brackets(document, sheet, names, names), strict=True
    ):
        separator = "\t" if "\t" in lines[row] else "   "
        lines[row] = separator.join([*_cells(lines[row])[:-1], "|".join(brackets) or "-"])
    return "\n".join(lines) + "\n"


def _document(lines: list[str], path: Path, first_line: int, repairs: Counter[str]) -> Labelled:
    sentences: list[list[str]] = [[]]
    rows: list[int] = []
    brackets, speakers = Brackets(), []
    for index, line in enumerate(lines[1:-1], start=1):
        place, cells = f"{path}, line {first_line + index}", _cells(line)
        if not line.strip():
            sentences.append([])
        elif line.startswith("# ") or (line.startswith("#") and len(cells) < 2):
            continue
        elif len(cells) < 2:
            raise DataError(f"{place}: expected a token and its chains, found one column.")
        else:
            word = cells[min(_WORD_COLUMN, len(cells) - 2)]
            sentences[-1].append(_ESCAPES.get(word, word) or "_")
            speaker = cells[_SPEAKER_COLUMN] if len(cells) > _SPEAKER_COLUMN + 2 else ""
            speakers.append("" if speaker in _BLANK else speaker)
            _read_brackets(cells[-1], brackets, len(rows), place)
            rows.append(index)

    text, places = tokens_to_prose(sentences)
    spans = list(chain.from_iterable(places))
    name = _name(lines[0]) or path.name.partition(".")[0]
    genre = _ONTONOTES_GENRE.match(name)
    document = Document(
        text,
        id=name,
        entities=brackets.entities(text, spans, {}, repairs),
        meta=speaker_turns(speakers, spans) | ({"genre": genre[1]} if genre else {}),
        unlabelled=frozenset(["relations"]),
    )
    return Labelled(document, f"{path}, line {first_line}", sheet=TokenSheet(lines, rows, spans))


def _cells(line: str) -> list[str]:
    """A last cell that is empty means no mention, unless the cell before it holds the chains."""
    if "\t" not in line:
        return line.split()
    cells = [cell.strip(" ") for cell in line.split("\t")]
    padded = len(cells) > 2 and not cells[-1] and re.fullmatch(r"-|[\d()|]*\d[\d()|]*", cells[-2])
    return cells[:-1] if padded and not cells[-2].isdigit() else cells


def _read_brackets(cell: str, brackets: Brackets, token: int, place: str) -> None:
    if cell in _BLANK:
        return
    found = list(_BRACKET.finditer(cell))
    if "".join(match[0] for match in found) != cell or not all(m[1] or m[3] for m in found):
        raise DataError(f"{place}: the last column is {cell!r}, not brackets such as (1|(2) or -.")
    for opens, name, closes in (match.groups() for match in found):
        if opens:
            brackets.open(name, token, place)
        if closes:
            brackets.close(name, token, place)


def _name(header: str) -> str:
    """As the usual JSON conversions have it, a part's number follows the name."""
    given = _BEGIN.sub(r"\1", header).strip()
    match = _NAME.fullmatch(given)
    if match is None:
        return given
    return match[1] if match[2] is None else f"{match[1]}_{int(match[2])}"


def _new_sheet(document: Document) -> TokenSheet:
    name = re.sub(r"\s+", "_", str("document" if document.id is None else document.id))
    name = name.lstrip("#") or "document"
    lines, rows, spans = [f"#begin document ({name}); part 000"], [], []
    for sentence in sentences_of(document.text):
        for number, span in enumerate(sentence):
            rows.append(len(lines))
            word = document.text[span.start : span.end]
            lines.append("\t".join([name, "0", str(number), word, *"-" * 6, "*", "-"]))
        spans += sentence
        lines.append("")
    return TokenSheet([*lines, "#end document"], rows, spans)
