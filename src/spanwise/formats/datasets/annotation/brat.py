"""brat's standoff format: an .ann file beside its .txt. It counts code points."""

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, pairwise
from pathlib import Path

from spanwise.document import Document, Layer
from spanwise.errors import DataError
from spanwise.formats.datasets.annotation import counting
from spanwise.formats.datasets.annotation.assembly import assembled
from spanwise.formats.datasets.annotation.markup import (
    BAGGAGE,
    CHAIN,
    Link,
    Mark,
    Markup,
    markup_of,
    unpacked,
)
from spanwise.formats.datasets.items import Labelled, filled_lines
from spanwise.formats.files import read_text
from spanwise.formats.records import parse_records, whole

CONFIGURATION = "annotation.conf"
LABELS_COMMENT = "# spanwise reads the types as: "

_ENTITY = re.compile(r"(T[^\t ]+)\t(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*) *\t(.*)")
_RELATION = re.compile(r"R\S+\t(\S+) +(\S+?):(\S+) +(\S+?):(\S+)\s*")
_EQUIVALENCE = re.compile(r"\*\t(\S+)((?: +\S+)+)\s*")
_FORMS = {
    "T": (_ENTITY, "entity such as 'T1\\tPER 0 3\\tAna'"),
    "R": (_RELATION, "relation such as 'R1\\tknows Arg1:T1 Arg2:T2'"),
    "*": (_EQUIVALENCE, "equivalence such as '*\\tEquiv T1 T2'"),
}
_SAME_THING = {"equiv", "alias", "coref", CHAIN}
_COUNTS = (
    counting.code_points,
    counting.utf16,
    counting.single_line_ends,
    counting.with_byte_order_mark,
)

_Line = tuple[str, re.Match[str]]  # with its place


def parse_brat(annotations: str, path: Path, repairs: Counter[str]) -> Iterator[Labelled]:
    """brat does not record who has checked what, so only a change shows a person's work."""
    text = text_beside(path)
    bare = Document(text, id=path.stem, unlabelled=frozenset[Layer](["relations"]))
    sent = sent_document(path, text, repairs) or bare
    own = markup_of(sent)  # for files that were copied without their configuration
    labels = {type_name(label): label for *_, label in (*own.marks, *own.links)}
    labels |= stated_labels(path.parent)
    lines = _lines(annotations, path, repairs)
    marks = _marks(text, lines["T"], labels, repairs)
    links = list(_links(lines, marks, labels, repairs))
    markup = Markup(list(marks.values()), links)
    yield Labelled(assembled(sent, markup, str(path), repairs, finished=None), str(path))


def type_name(label: str) -> str:
    """brat stores only letters, digits, _ and -."""
    return re.sub(r"[^A-Za-z0-9_-]+", "_", label).strip("_-") or "type"


def text_beside(path: Path) -> str:
    """Decoding drops a byte-order mark, which may have been part of the text that was sent."""
    file, misfits = path.with_suffix(".txt"), Counter[str]()
    text = read_text(file)
    if file.read_bytes().startswith(BOM_UTF8):
        sent = sent_document(path, f"\ufeff{text}", misfits)
        return sent.text if sent and sent.entities and not misfits else text
    return text


def sent_document(path: Path, text: str, repairs: Counter[str]) -> Document | None:
    beside = path.with_suffix(f".{BAGGAGE}")
    return unpacked(read_text(beside), text, str(beside), repairs) if beside.is_file() else None


def stated_labels(folder: Path) -> dict[str, str]:
    """The label of each type, in a folder that spanwise wrote."""
    path = folder / CONFIGURATION
    for _, line in filled_lines(read_text(path) if path.is_file() else ""):
        if line.startswith(LABELS_COMMENT):
            for record in whole(parse_records(line.removeprefix(LABELS_COMMENT), str(path))):
                return record.parse(dict[str, str])
    return {}


def _lines(annotations: str, path: Path, repairs: Counter[str]) -> dict[str, list[_Line]]:
    lines: dict[str, list[_Line]] = {kind: [] for kind in _FORMS}
    for number, line in filled_lines(annotations.rstrip("\x1a")):
        place, line = f"{path}, line {number}", line.lstrip()
        if line[0] not in _FORMS:
            repairs["brat's events, attributes and notes, left out"] += 1
            continue
        pattern, example = _FORMS[line[0]]
        if not (match := pattern.fullmatch(line)):
            raise DataError(f"{place}: not a brat {example}.")
        lines[line[0]].append((place, match))
    return lines


def _marks(
    text: str, lines: list[_Line], labels: dict[str, str], repairs: Counter[str]
) -> dict[str, Mark]:
    convert, marks = _counting(text, lines), {}
    for place, match in lines:
        parts = sorted(_fragments(match, convert))
        gaps = "".join(text[a:b] for (_, a), (b, _) in pairwise(parts))
        repairs["entities in several parts, taken from first to last"] += bool(gaps.strip())
        if match[1] in marks:
            raise DataError(f"{place}: two entities have the id {match[1]}. Give each its own.")
        marks[match[1]] = Mark(parts[0][0], parts[-1][1], labels.get(match[2], match[2]))
    return marks


def _fragments(match: re.Match[str], convert: counting.Convert) -> list[tuple[int, int]]:
    pairs = (part.split() for part in match[3].split(";"))
    return [(convert(int(start)), convert(int(end))) for start, end in pairs]


def _counting(text: str, lines: list[_Line]) -> counting.Convert:
    """Other programs that write this format count otherwise. The quoted words tell."""
    wrong: list[_Line] = []
    for way in _COUNTS:
        convert = way(text)
        missed = [
            (place, match)
            for place, match in lines
            if " ".join(text[a:b] for a, b in _fragments(match, convert)).split()
            != match[4].split()
        ]
        if not missed:
            return convert
        wrong = wrong or missed
    place, match = wrong[0]
    raise DataError(
        f"{place}: the text at {match[3]} is not {match[4].strip()!r}. Was the .txt changed, or "
        "saved with other line ends?"
    )


def _links(
    lines: dict[str, list[_Line]],
    marks: dict[str, Mark],
    labels: dict[str, str],
    repairs: Counter[str],
) -> Iterator[Link]:
    def spans(place: str, names: list[str]) -> list[Mark]:
        if absent := [name for name in names if name.startswith("T") and name not in marks]:
            raise DataError(f"{place}: there is no entity {absent[0]}. Delete the line.")
        known = [marks[name] for name in names if name in marks]
        repairs["brat's relations of events, left out"] += len(known) < len(names)
        return known

    for place, match in lines["R"]:
        ends = [match[5], match[3]] if match[2] == "Arg2" else [match[3], match[5]]
        if len(pair := spans(place, ends)) == 2:
            yield Link(pair[0], pair[1], labels.get(match[1], match[1]))
    for place, match in lines["*"]:
        members = spans(place, match[2].split())
        if match[1].casefold() in _SAME_THING:
            yield from (Link(member, members[0], CHAIN) for member in members[1:])
        else:
            label = labels.get(match[1], match[1])
            yield from (Link(a, b, label) for a, b in combinations(members, 2))
