"""Sentences with one marked pair: TACRED's JSON and the text of SemEval-2010 task 8.

Each becomes a document whose entity 0 is the subject and whose entity 1 is the object.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from spanwise.document import UNTYPED, Document, Entity, Mention, Relation, Span
from spanwise.errors import DataError
from spanwise.formats.datasets.items import Labelled, filled_lines, split_lines
from spanwise.formats.records import Record
from spanwise.metrics.labels import Directed
from spanwise.text.prose import tokens_to_prose, without_escapes

NEGATIVE_LABELS = ("no_relation", "Other", "NA")
WRITTEN_LABEL = "relation"  # the key in `meta` of the label as the file has it

_SENTENCE = re.compile(r'\s*(\d+)\s+"(.*<e[12]>.*)"\s*')
_TAG = re.compile(r"</?e[12]>")
_DIRECTED = re.compile(r"(.+?)\s*\(e([12]),\s*e[12]\)")


class _Tacred(msgspec.Struct):
    token: list[str]
    subj_start: int
    subj_end: int  # inclusive
    obj_start: int
    obj_end: int
    subj_type: str = UNTYPED
    obj_type: str = UNTYPED
    relation: str | None = None
    id: str | int | None = None


def parse_label(written: str, negative: str | None = None) -> Directed | None:
    """The relation of a label such as "per:title" or "Cause-Effect(e2,e1)"; None for none."""
    match = _DIRECTED.fullmatch(written)
    relation = (match[1], match[2] == "2") if match else (written, False)
    return None if relation[0] in (*NEGATIVE_LABELS, negative) else relation


def pair_relation(document: Document, negative: str | None = None) -> Directed | None:
    subject = document.entities[0].id
    return next(
        ((r.label, r.head != subject) for r in document.relations if r.label != negative), None
    )


def parse_tacred(record: Record, _: Counter[str]) -> Document:
    item = record.parse(_Tacred)
    text, [places] = tokens_to_prose([without_escapes(item.token)])
    spans = []
    for first, last in ((item.subj_start, item.subj_end), (item.obj_start, item.obj_end)):
        if not 0 <= first <= last < len(places):
            raise record.error(
                f"the span [{first}, {last}] is not inside the {len(places)} tokens. Its end is "
                "inclusive."
            )
        spans.append(Span(places[first].start, places[last].end))
    return _document(text, item.id, spans, (item.subj_type, item.obj_type), item.relation)


def looks_like_semeval(sample: str) -> bool:
    return bool(_SENTENCE.fullmatch(split_lines(sample.lstrip())[0]))


def parse_semeval(content: str, path: Path, _: Counter[str]) -> Iterator[Labelled]:
    """A sentence's line may be followed by its label and a comment."""
    lines = [(n, line) for n, line in filled_lines(content) if not line.startswith("Comment")]
    index = 0
    while index < len(lines):
        place, match = f"{path}, line {lines[index][0]}", _SENTENCE.fullmatch(lines[index][1])
        tags = list(_TAG.finditer(match[2])) if match else []
        if not match or sorted(tag[0] for tag in tags) != ["</e1>", "</e2>", "<e1>", "<e2>"]:
            raise DataError(
                f'{place}: expected a number and a quoted sentence, as 1 "A <e1>cup</e1> of '
                '<e2>tea</e2>."'
            )
        edges, removed = {}, 0
        for tag in tags:
            edges[tag[0]] = tag.start() - removed
            removed += len(tag[0])
        text, spans = (
            _TAG.sub("", match[2]),
            [Span(edges[f"<e{n}>"], edges[f"</e{n}>"]) for n in "12"],
        )
        if not all(text[span.start : span.end].strip() for span in spans):
            raise DataError(f"{place}: an entity's tags have no words between them.")
        following = lines[index + 1][1].strip() if index + 1 < len(lines) else ""
        label = following if following and not _TAG.search(following) else None
        index += 1 if label is None else 2
        yield Labelled(_document(text, int(match[1]), spans, (UNTYPED, UNTYPED), label), place)


def _document(
    text: str,
    name: str | int | None,
    spans: Sequence[Span],
    types: Sequence[str],
    label: str | None,
) -> Document:
    mentions = [Mention(span.start, span.end, text[span.start : span.end]) for span in spans]
    entities = [Entity(n, m.text, types[n], [m]) for n, m in enumerate(mentions)]
    relation = parse_label(label) if label else None
    return Document(
        text,
        id=name,
        entities=entities,
        relations=[Relation(int(relation[1]), int(not relation[1]), relation[0])]
        if relation
        else [],
        meta={} if label is None else {WRITTEN_LABEL: label},
        unlabelled=frozenset(["relations"] if label is None else []),
    )
