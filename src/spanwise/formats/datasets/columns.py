"""A token a line with its tags: IO, BIO or BILOU, in one layer or several nested ones."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from spanwise.errors import DataError
from spanwise.formats.datasets.items import Labelled, split_lines, tagged_tokens

_PREFIXED = re.compile(r"([BIESLU])-(.+)")
_Row = tuple[int, list[str]]  # a line's number and cells


def parse_columns(text: str, path: Path, _: Counter[str]) -> Iterator[Labelled]:
    sentences = _sentences(text)
    rows = [row for sentence in sentences for row in sentence]
    if not rows:
        return
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    for number, cells in rows:
        if len(cells) != width or width < 2:
            raise DataError(
                f"{path}, line {number}: expected a token and its tag in {max(width, 2)} "
                f"columns, found {len(cells)}."
            )
    token = int(width > 2 and all(cells[0].isdigit() for _, cells in rows))  # after an index
    # Columns of nothing but tags are nested layers. Beside parts of speech, only the last counts.
    layers = list(range(token + 1, width))
    if not all(_is_tag(cells[column]) for _, cells in rows for column in layers):
        layers = layers[-1:]
    _check_one_scheme(rows, layers[-1], path)
    if any(cells[layers[0]] in ("B-VP", "B-PP") for _, cells in rows):  # CoNLL's chunks
        layers = layers[-1:]
    for sentence in sentences:
        place = f"{path}, line {sentence[0][0]}"
        spans = [
            s for column in layers for s in tag_spans([cells[column] for _, cells in sentence])
        ]
        yield Labelled(tagged_tokens([cells[token] for _, cells in sentence], spans, place), place)


def looks_like_columns(sample: str) -> bool:
    rows = [cells for sentence in _sentences(sample)[:20] for _, cells in sentence]
    return any(len(cells) > 1 and _is_tag(cells[-1]) for cells in rows)


def tag_spans(tags: list[str]) -> list[tuple[int, int, str]]:
    """(start, end, label) in tokens. A tag without a prefix, or a stray I, may open a span."""
    spans: list[tuple[int, int, str]] = []
    open_label = None
    for index, tag in enumerate(tags):
        match = _PREFIXED.fullmatch(tag)
        prefix, label = match.groups() if match else ("I", tag)
        if tag != "O" and label == open_label and prefix in "IEL":
            spans[-1] = (spans[-1][0], index + 1, label)
        elif tag != "O":
            spans.append((index, index + 1, label))
        open_label = label if tag != "O" and prefix in "BI" else None
    return spans


def _check_one_scheme(rows: list[_Row], column: int, path: Path) -> None:
    """Among prefixed tags, one without a prefix is a slip that would become a label."""
    bare = [(number, cells[column]) for number, cells in rows if not _is_tag(cells[column])]
    if bare and any(_PREFIXED.fullmatch(cells[column]) for _, cells in rows):
        raise DataError(
            f"{path}, line {bare[0][0]}: the tag {bare[0][1]!r} is neither O nor prefixed like "
            "the others, as in B-PER."
        )


def _is_tag(cell: str) -> bool:
    return cell == "O" or bool(_PREFIXED.fullmatch(cell))


def _sentences(text: str) -> list[list[_Row]]:
    lines = enumerate(split_lines(text), start=1)
    rows = [(number, _cells(line)) for number, line in lines]
    return [list(group) for filled, group in groupby(rows, lambda row: bool(row[1])) if filled]


def _cells(line: str) -> list[str]:
    if line.startswith("-DOCSTART-") or (line.startswith("# ") and " = " in line):
        return []
    line = line.rstrip(" \t")
    return [cell.strip(" ") for cell in re.split(r"\t" if "\t" in line else " +", line) if line]
