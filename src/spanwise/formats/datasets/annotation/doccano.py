"""doccano's JSON Lines, also in the ZIP file that it exports. It counts UTF-16 units."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import msgspec

from spanwise.document import Document, Layer
from spanwise.errors import DataError
from spanwise.formats.datasets.annotation import counting
from spanwise.formats.datasets.annotation.assembly import assembled
from spanwise.formats.datasets.annotation.markup import BAGGAGE, Link, Mark, Markup, unpacked
from spanwise.formats.datasets.items import NO_GRAPH, Labelled
from spanwise.formats.files import Source
from spanwise.formats.records import Record, read_records, whole
from spanwise.formats.sources.office import open_archive

_Triple = tuple[int, int, str]
_OTHER_COUNTS = {"code points": counting.code_points, "grapheme clusters": counting.graphemes}


class _Span(msgspec.Struct):
    start_offset: int
    end_offset: int
    label: str
    id: int | None = None


class _Relation(msgspec.Struct):
    from_id: int
    to_id: int
    type: str


class _Example(msgspec.Struct):
    id: str | int | None = None
    text: str | None = None
    data: Any = None  # the text, in versions 1.3 to 1.5
    entities: list[_Span | _Triple] | None = None
    relations: list[_Relation] | None = None
    label: list[_Triple | str] | str | None = None
    labels: list[_Triple | str] | None = None
    spanwise: str | None = None


def is_example(fields: dict[str, Any]) -> bool:
    if "format" in fields or fields.keys().isdisjoint(("text", "data", "Comments")):
        return False
    lists = [own for k in ("entities", "label", "labels") if isinstance(own := fields.get(k), list)]
    spans = (span for own in lists for span in own[:1])
    has_offsets = any(
        isinstance(span, list) or (isinstance(span, dict) and "start_offset" in span)
        for span in spans
    )
    return has_offsets or bool(lists and (BAGGAGE in fields or fields.get("Comments") is not None))


def parse_archive(
    source: Source, max_unpacked_mb: int, repairs: Counter[str]
) -> Iterator[Labelled]:
    """Unless a project shares its annotations, it has a file for each member, with every text."""
    files: dict[str, list[Record]] = {}
    place = source.place
    with open_archive(source.read_whole(max_unpacked_mb), place, max_unpacked_mb) as archive:
        for name in archive.namelist():
            if name.endswith((".jsonl", ".json")) and not name.startswith("__MACOSX"):
                member = Source(io.BytesIO(archive.read(name)), f"{place}, {name}", None)
                files[name] = list(whole(read_records(member)))
    if not any(is_example(record.fields) for own in files.values() for record in own):
        raise DataError(f"{place}: this ZIP file is no export of doccano. Unpack it.")
    used = [name for name, own in files.items() if any(map(_has_labels, own))] or [*files][:1]
    if len(used) > 1:
        raise DataError(
            f"{place}: it has the labels of several people ({', '.join(used)}). Unpack it, and "
            "give the file of one."
        )
    return parse_examples(files[used[0]], repairs)


def _has_labels(record: Record) -> bool:
    return any(record.fields.get(key) for key in ("entities", "label", "labels"))


def parse_examples(records: Iterable[Record], repairs: Counter[str]) -> Iterator[Labelled]:
    """doccano does not export who has checked what, so only a change shows a person's work."""
    has_labels, emptied = False, None
    for record in records:
        example = record.parse(_Example)
        text = example.data if example.text is None else example.text
        if not isinstance(text, str):
            raise record.error("the record has no `text`.")
        sent = unpacked(example.spanwise, text, record.place, repairs)
        if sent and sent.relations and example.relations is None:
            raise record.error(
                "the project has lost the relations and chains. Import the file into a project "
                "with 'Use relation labeling'."
            )
        listed = [example.label] if isinstance(example.label, str) else example.label
        items = [*(example.entities or []), *(listed or example.labels or [])]
        spans = [_Span(*i) if isinstance(i, tuple) else i for i in items if not isinstance(i, str)]
        classes = [item for item in items if isinstance(item, str)]
        convert = counting.utf16(text) if sent else _counting(text, spans, repairs)
        markup = _markup(record, spans, example.relations or [], convert)
        has_labels |= bool(items)
        emptied = emptied or (record if sent and sent.entities and not spans else None)

        base = sent or _bare_document(record, example, text)
        document = assembled(base, markup, record.place, repairs, finished=None)
        if sent and document == sent and not sent.complete and sent.relations:
            repairs["unchanged texts, which count as unreviewed without `convert --reviewed`"] += 1
        if len(classes) == 1:
            unlabelled = document.unlabelled if spans or sent else NO_GRAPH
            document = replace(document, label=classes[0], unlabelled=unlabelled)
        repairs["texts with several classes, read without them"] += len(classes) > 1
        yield Labelled(document, record.place)
    if emptied and not has_labels:
        raise emptied.error(
            "the file has none of the labels that were sent. doccano exports a file for each "
            "member: give that of the one who imported them."
        )


def _bare_document(record: Record, example: _Example, text: str) -> Document:
    own = {*_Example.__struct_fields__, "Comments"} - (set() if example.text is None else {"data"})
    meta = {key: value for key, value in record.fields.items() if key not in own}
    meta |= {"Comments": record.fields["Comments"]} if record.fields.get("Comments") else {}
    unlabelled = frozenset[Layer](["relations"] if example.relations is None else [])
    return Document(text, id=example.id, meta=meta, unlabelled=unlabelled)


def _markup(
    record: Record, spans: list[_Span], relations: list[_Relation], convert: counting.Convert
) -> Markup:
    marks = [Mark(convert(s.start_offset), convert(s.end_offset), s.label) for s in spans]
    by_id = {span.id: mark for span, mark in zip(spans, marks, strict=True)}
    for r in relations:
        if missing := {r.from_id, r.to_id} - by_id.keys():
            raise record.error(
                f"relation {r.type!r} names span {min(missing)}, which is not there."
            )
    return Markup(marks, [Link(by_id[r.from_id], by_id[r.to_id], r.type) for r in relations])


def _counting(text: str, spans: list[_Span], repairs: Counter[str]) -> counting.Convert:
    """A project may count graphemes, and a script's labels code points. Whole words tell."""

    def cuts_word(offset: int) -> bool:
        return 0 < offset < len(text) and text[offset - 1 : offset + 1].isalnum()

    def places(convert: counting.Convert) -> list[tuple[int, int]]:
        return [(convert(span.start_offset), convert(span.end_offset)) for span in spans]

    def fits(convert: counting.Convert) -> bool:
        return all(
            0 <= a < b <= len(text)
            and text[a:b] == text[a:b].strip()
            and not (cuts_word(a) or cuts_word(b))
            for a, b in places(convert)
        )

    usual = counting.utf16(text)
    if not spans or (text.isascii() and "\r\n" not in text):  # all ways agree
        return usual
    for name, way in _OTHER_COUNTS.items():
        if places(other := way(text)) != places(usual) and fits(other):
            if not fits(usual):
                repairs[f"texts whose spans fit only as {name}, and are read so"] += 1
                return other
            repairs[f"texts read in UTF-16 units, whose spans would fit as {name} too"] += 1
            break
    return usual
