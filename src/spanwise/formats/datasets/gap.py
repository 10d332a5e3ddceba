"""GAP: a text, one of its pronouns, and two names of which at most one is meant."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from spanwise.document import Document, Entity, Mention, MentionKind, Span
from spanwise.errors import DataError
from spanwise.formats.datasets.details import PronounProblem
from spanwise.formats.datasets.items import Labelled, split_lines
from spanwise.text.english.pronouns import gender_of

_NEEDED = "ID Text Pronoun Pronoun-offset A A-offset B B-offset".split()
_VERDICTS = ["A-coref", "B-coref"]  # a test file has neither


def looks_like_gap(sample: str) -> bool:
    return "\tPronoun-offset\t" in sample[:200]


def parse_gap(text: str, path: Path, _: Counter[str]) -> Iterator[Labelled]:
    """No kind of mention is annotated in full. The pronoun of neither name is its own entity."""
    header, *rows = (line.rstrip("\t").split("\t") for line in split_lines(text))
    needed = _NEEDED + _VERDICTS * any(column in header for column in _VERDICTS)
    if missing := [column for column in needed if column not in header]:
        raise DataError(f"{path}, line 1: the header lacks the column {missing[0]!r}.")
    for number, cells in enumerate(rows, start=2):
        place, row = f"{path}, line {number}", dict(zip(header, cells, strict=False))
        if not "".join(cells).strip():
            continue
        if not row.keys() >= set(needed):
            raise DataError(f"{place}: expected {len(header)} columns, found {len(cells)}.")
        yield _labelled(row, place)


def _labelled(row: dict[str, str], place: str) -> Labelled:
    verdicts = [row.get(column, "FALSE").strip().upper() for column in _VERDICTS]
    if not set(verdicts) <= {"TRUE", "FALSE"} or "FALSE" not in verdicts:
        raise DataError(f"{place}: A-coref and B-coref must be TRUE or FALSE, and not both TRUE.")
    names = [_mention(row, name, "name", place) for name in "AB"]
    pronoun = _mention(row, "Pronoun", "pronoun", place)
    meant = verdicts.index("TRUE") if "TRUE" in verdicts else None
    chains = [[name] for name in names] + [[]]
    chains[-1 if meant is None else meant].append(pronoun)
    entities = [
        Entity(index, chain[0].text, "PER", sorted(chain, key=lambda mention: mention.start))
        for index, chain in enumerate(chains)
        if chain
    ]
    document = Document(
        row["Text"],
        id=row["ID"],
        entities=entities,
        unlabelled=frozenset(["relations"]),
        annotated=(),
    )
    problem = PronounProblem(
        Span(pronoun.start, pronoun.end),
        tuple(name.text for name in names),
        meant,
        "feminine" if gender_of(pronoun.text.lower()) == "she" else "masculine",
        tuple(Span(name.start, name.end) for name in names),
    )
    return Labelled(document, place, detail=problem, graded=_VERDICTS[0] in row)


def _mention(row: dict[str, str], column: str, kind: MentionKind, place: str) -> Mention:
    words, offset = row[column], row[f"{column}-offset"].strip()
    if not (words and offset.isdecimal() and row["Text"].startswith(words, int(offset))):
        raise DataError(f"{place}: {column} is {words!r}, which is not at the offset {offset}.")
    return Mention(int(offset), int(offset) + len(words), words, kind)
