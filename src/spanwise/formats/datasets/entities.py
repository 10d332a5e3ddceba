"""Entities as offsets: mrc-ner and lists of spans."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

import msgspec

from spanwise.formats.datasets.items import Labelled, tagged_text, tagged_tokens
from spanwise.formats.records import Record


class _Query(msgspec.Struct):
    context: str
    entity_label: str
    query: str
    start_position: list[int]
    end_position: list[int]  # inclusive
    qas_id: str = ""


class _TokenSpan(msgspec.Struct):
    start: int
    end: int
    entity_type: str


class _Tokens(msgspec.Struct):
    tokens: list[str]
    entity_mentions: list[_TokenSpan]


class _CharacterSpan(msgspec.Struct):
    pos: tuple[int, int]
    type: str


class _Sentence(msgspec.Struct):
    sentence: str
    entities: list[_CharacterSpan]


def parse_mrc_ner(records: Iterable[Record], _: Counter[str]) -> Iterator[Labelled]:
    """A sentence has a record for each label, and those become one document."""
    queries = ((record, record.parse(_Query)) for record in records)
    for (context, _id), group in groupby(
        queries, lambda q: (q[1].context, q[1].qas_id.split(".")[0])
    ):
        spans, descriptions = [], {}
        for record, query in group:
            if len(query.start_position) != len(query.end_position):
                raise record.error("`start_position` and `end_position` differ in length.")
            pairs = zip(query.start_position, query.end_position, strict=True)
            spans += [(first, last + 1, query.entity_label) for first, last in pairs]
            descriptions[query.entity_label] = query.query
        document = tagged_tokens(context.split(" "), spans, record.place)
        yield Labelled(document, record.place, descriptions)


def parse_spans(records: Iterable[Record], _: Counter[str]) -> Iterator[Labelled]:
    """GENIA's `tokens` with `entity_mentions`, or a `sentence` with `entities` at characters."""
    for record in records:
        if "tokens" in record.fields:
            item = record.parse(_Tokens)
            spans = [(m.start, m.end, m.entity_type) for m in item.entity_mentions]
            yield Labelled(tagged_tokens(item.tokens, spans, record.place), record.place)
        else:
            sentence = record.parse(_Sentence)
            spans = [(*entity.pos, entity.type) for entity in sentence.entities]
            yield Labelled(tagged_text(sentence.sentence, spans, record.place), record.place)
