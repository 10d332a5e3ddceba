"""Fine types for DocRED's entities, by the rules of kinds.toml: the tail of P264 is a label."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from records import Tagged, sentence_spans
from sources import definition
from vocabulary import KINDS, Kind

from spanwise import Document, Entity, Mention

_ROOTS = {next(iter(k.coarse)): k.name for k in KINDS.values() if len(k.lineage) == 1}
_CUE = re.compile(r'\b([A-Za-z]+?)(?:,| of| called| titled)? ["\u201c]?$')
_DEMONYM = re.compile(r"(ans?|ish|ese|ic|i|ch|Swiss|Greek|Soviet|Welsh|Argentine|Philippine)$")
_NO_DEMONYM = re.compile(
    r"(stan|Japan|Iran|Sudan|Jordan|Taiwan|Oman|Bhutan|baijan|Republic|Reich)$"
)
_ENDS_IN_I = {"Haiti", "Fiji", "Mali", "Djibouti", "Burundi", "Malawi", "Brunei", "Kiribati"}


def typed_sentences(documents: Sequence[Document]) -> Iterator[Tagged]:
    found = [{e.id: _own_kinds(d, e) for e in d.entities} for d in documents]
    known = _kinds_by_name(documents, found)
    for document, kinds in zip(documents, found, strict=True):
        mentions = [
            (mention, entity.label, _of_mention(mention, entity, kinds[entity.id], known))
            for entity in document.entities
            for mention in entity.mentions
        ]
        for start, end in sentence_spans(document.text):
            inside = [row for row in mentions if start <= row[0].start and row[0].end <= end]
            if inside and end - start <= 240:
                yield _tagged(document.text[start:end], start, inside)


def _own_kinds(document: Document, entity: Entity) -> set[str]:
    cues = set()
    for mention in entity.mentions:
        before = document.text[max(mention.start - 30, 0) : mention.start]
        possessive = document.text.startswith(("'s", "\u2019s"), mention.end)
        # "The mayor of Oslo" says nothing of Oslo, but "the city of Oslo" does.
        cue = _CUE.search(before)
        if cue and not possessive and (entity.label == "LOC") == before.endswith(" of "):
            cues.add(cue[1].lower())
    if entity.mentions[0].start < 5 and (defined := definition(document.text[:300])):
        cues.add(defined.noun)
    heads = {r.property for r in document.relations if r.head == entity.id}
    tails = {r.property for r in document.relations if r.tail == entity.id}
    if entity.label == "ORG" and ("P264" in heads or "P175" in tails):
        cues.add("band")
    return {
        kind.name
        for kind in KINDS.values()
        if entity.label in kind.coarse
        and (
            kind.cues & cues
            or kind.heads & heads
            or kind.tails & tails
            or (kind.pattern and kind.pattern.search(entity.name))
        )
    }


def _kinds_by_name(
    documents: Sequence[Document], found: Sequence[dict[int, set[str]]]
) -> dict[tuple[str, str], set[str]]:
    """What most articles that say anything of a name say of it."""
    votes: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for document, kinds in zip(documents, found, strict=True):
        for entity in document.entities:
            if " " in entity.name or entity.label in ("LOC", "ORG"):
                votes[entity.label, entity.name].update(
                    name for name in kinds[entity.id] if not KINDS[name].local
                )
    return {
        key: {name for name, times in counts.items() if 2 * times > max(counts.values())}
        for key, counts in votes.items()
        if counts
    }


def _of_mention(
    mention: Mention, entity: Entity, own: set[str], known: dict[tuple[str, str], set[str]]
) -> set[str]:
    names = known.get((entity.label, entity.name), own) | {n for n in own if KINDS[n].local}
    adjective = _DEMONYM.search(mention.text) and not _NO_DEMONYM.search(mention.text)
    if "language" in names:
        names = {"language"}
    elif adjective and names & {"country", "continent"} and mention.text not in _ENDS_IN_I:
        names = {"nationality"}
    return {wider for name in names or [_ROOTS[entity.label]] for wider in KINDS[name].lineage}


def _tagged(text: str, offset: int, mentions: list[tuple[Mention, str, set[str]]]) -> Tagged:
    spans, near, far = {}, [], []
    for kind in KINDS.values():
        if kind.name == "other" or any(_may_be(kind, *row[1:]) for row in mentions):
            continue
        places = [(m.start - offset, m.end - offset) for m, _, has in mentions if kind.name in has]
        if places:
            spans[kind.name] = places
        else:
            (near if any(coarse in kind.coarse for _, coarse, _ in mentions) else far).append(kind)
    # A type that is close to one in the sentence teaches more by its absence.
    roots = [kind for kind in far if len(kind.lineage) == 1]
    return Tagged(text, spans, [kind.name for kind in near * 4 + roots * 4 + far])


def _may_be(kind: Kind, coarse: str, has: set[str]) -> bool:
    """Whether all that is known of a mention leaves the type open."""
    if kind.name in has or coarse not in kind.coarse:
        return False
    return has <= {*kind.lineage, _ROOTS[coarse]} if len(kind.lineage) > 1 else False
