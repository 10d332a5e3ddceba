"""DyGIE's JSON Lines, as SciERC comes. Offsets count a document's tokens, with ends inclusive."""

from collections import Counter, defaultdict
from itertools import chain

import msgspec

from spanwise.document import UNTYPED, Document, Entity, Mention, Relation, Span, best_name
from spanwise.formats.records import Record
from spanwise.text.prose import tokens_to_prose, without_escapes

_Tokens = tuple[int, int]


class _Abstract(msgspec.Struct):
    sentences: list[list[str]]
    ner: list[list[tuple[int, int, str]]] | None = None
    relations: list[list[tuple[int, int, int, int, str]]] | None = None
    clusters: list[list[_Tokens]] = []
    doc_key: str | int | None = None


def parse_dygie(record: Record, repairs: Counter[str]) -> Document:
    """Relations between mentions become relations between their entities, citing the sentence.

    Every labelled span is read as a name, since the data gives "it" and "this method" a type too.
    """
    abstract = record.parse(_Abstract)
    text, rows = tokens_to_prose([without_escapes(tokens) for tokens in abstract.sentences])
    places = list(chain(*rows))
    sentences = [Span(row[0].start, row[-1].end) for row in rows for _ in row]  # of each token
    types = {(first, last): label for first, last, label in chain(*abstract.ner or [])}
    links = [((a, b), (c, d), label) for a, b, c, d, label in chain(*abstract.relations or [])]

    owners: dict[_Tokens, int] = {}
    for number, cluster in enumerate(abstract.clusters):
        for span in cluster:
            shared = owners.setdefault(span, number) != number
            repairs["mentions in two entities, kept in the first"] += shared
    for span in [*types, *(side for link in links for side in link[:2])]:
        owners.setdefault(span, len(abstract.clusters) + len(owners))
    chains = defaultdict(list)
    for first, last in sorted(owners):
        if not 0 <= first <= last < len(places):
            raise record.error(
                f"the span [{first}, {last}] is not inside the {len(places)} tokens. Offsets count "
                "the whole document's tokens, and ends are inclusive."
            )
        chains[owners[first, last]].append((first, last))

    entities = []
    for index, spans in enumerate(chains.values()):
        ends = [(places[first].start, places[last].end) for first, last in spans]
        mentions = [Mention(start, end, text[start:end]) for start, end in ends]
        entities.append(Entity(index, best_name(mentions), _type(spans, types), mentions))
    ids = {span: index for index, spans in enumerate(chains.values()) for span in spans}
    evidence: dict[tuple[int, int, str], dict[Span, None]] = defaultdict(dict)
    for head, tail, label in links:
        if ids[head] == ids[tail]:
            repairs["triples from an entity to itself, left out"] += 1
        else:
            evidence[ids[head], ids[tail], label][sentences[head[0]]] = None
    layers = {"entities": abstract.ner, "relations": abstract.relations}
    return Document(
        text,
        id=abstract.doc_key,
        entities=entities,
        relations=[Relation(*triple, evidence=list(cited)) for triple, cited in evidence.items()],
        unlabelled=frozenset(layer for layer in ("entities", "relations") if layers[layer] is None),
        annotated=("name",),
    )


def _type(spans: list[_Tokens], types: dict[_Tokens, str]) -> str:
    """The commonest, where SciERC's "Generic" of a word like "it" yields to any other."""
    votes = Counter(types[span] for span in spans if span in types)
    return max(votes, key=lambda label: (label != "Generic", votes[label]), default=UNTYPED)
