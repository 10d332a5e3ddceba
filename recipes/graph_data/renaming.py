"""Articles with other names, so that a model has to read the sentence and cannot recall them."""

import re
from bisect import bisect_right
from collections.abc import Collection
from dataclasses import replace
from itertools import accumulate
from random import Random
from string import ascii_uppercase

from lexicon import WORD, Lexicon

from spanwise import Document, Entity, Span
from spanwise.document import best_name

_NO_NAMES = re.compile(
    r"[IVX]+|The|Of|De|Van|Von|Al|Jr|Sr|St|Saint|Sir|Lord|Lady|King|Queen|Prince|Princess|Duke|"
    r"Earl|Count|Baron|Pope|Emperor|Empress|Captain|Doctor|Dr|Mr|Mrs"
)


def renamed(
    document: Document,
    lexicon: Lexicon,
    random: Random,
    *,
    labels: Collection[str],
    real: float = 0.0,
    every: bool = False,
) -> Document:
    """One new word for each old one in the names with these labels, so that short forms still fit.

    `real` is the share of new words that are real names. An organisation with only common words,
    such as "Royal Navy", keeps them unless `every` is set.
    """
    chosen = [entity for entity in document.entities if entity.label in labels]
    shared: dict[str, str] = {}
    for entity in chosen:
        for name in sorted(_names(entity), key=len, reverse=True):
            for place, word in enumerate(name):
                is_person = entity.label == "PER"
                if (
                    word in shared
                    or not _is_name(word)
                    or (word in lexicon.common and not is_person)
                ):
                    continue
                if is_person and place < len(name) - 1:
                    shared[word] = lexicon.given_name(random, real, lexicon.genders.get(word))
                else:
                    shared[word] = lexicon.surname(random, real)

    # A rare word changes wherever it stands, as in a firm or a prize that is named after a person.
    edits = {
        match.span(): shared[match[0]]
        for match in WORD.finditer(document.text)
        if match[0] in shared and match[0] not in lexicon.common
    }
    for entity in chosen:
        own = _own_words(entity, shared, lexicon, random, every=every)
        for mention in entity.mentions:
            for match in WORD.finditer(document.text, mention.start, mention.end):
                if match[0] in own:
                    edits[match.span()] = own[match[0]]
    return _edited(document, edits)


def _own_words(
    entity: Entity, shared: dict[str, str], lexicon: Lexicon, random: Random, *, every: bool
) -> dict[str, str]:
    names = _names(entity)
    words = {word for name in names for word in name}
    own = {
        word: shared[word]
        for word in words & shared.keys()
        if entity.label == "PER" or word not in lexicon.common
    }
    if every:
        for name in sorted(names, key=len):
            spelled = [word for word in name if not word.isupper() and word.lower() != "the"]
            if spelled and own.keys().isdisjoint(name):
                own[spelled[0]] = lexicon.invented(random)

    initials = {_initials(name): _initials([own.get(w, w) for w in name]) for name in names}
    for word in sorted(words):
        if word.isupper() and not _NO_NAMES.fullmatch(word) and (own or every):
            drawn = "".join(random.choices(ascii_uppercase, k=len(word)))
            own[word] = initials.get(word, drawn) if len(word) > 1 else drawn
    return own


def _names(entity: Entity) -> list[list[str]]:
    return [WORD.findall(mention.text) for mention in entity.mentions]


def _is_name(word: str) -> bool:
    return word[0].isupper() and not word.isupper() and not _NO_NAMES.fullmatch(word)


def _initials(name: list[str]) -> str:
    return "".join(word[0] for word in name if word[0].isupper()) if len(name) > 1 else ""


def _edited(document: Document, edits: dict[tuple[int, int], str]) -> Document:
    """The document with each span replaced, and all offsets moved. No edit may cross an offset."""
    mentions = [mention for entity in document.entities for mention in entity.mentions]
    edges = {edge for mention in mentions for edge in (mention.start, mention.end)}
    spans = sorted(span for span in edits if edges.isdisjoint(range(span[0] + 1, span[1])))
    ends = [0, *(end for _, end in spans)]
    growth = [0, *accumulate(len(edits[span]) - (span[1] - span[0]) for span in spans)]
    parts = (
        document.text[at : span[0]] + edits[span] for at, span in zip(ends, spans, strict=False)
    )
    text = "".join(parts) + document.text[ends[-1] :]

    def moved(old) -> Span:
        return Span(*(at + growth[bisect_right(ends, at) - 1] for at in (old.start, old.end)))

    entities = []
    for entity in document.entities:
        places = zip(entity.mentions, map(moved, entity.mentions), strict=True)
        new = [replace(m, start=s.start, end=s.end, text=text[s.start : s.end]) for m, s in places]
        entities.append(replace(entity, name=best_name(new), mentions=new))
    relations = [replace(r, evidence=list(map(moved, r.evidence))) for r in document.relations]
    return replace(document, text=text, entities=entities, relations=relations, meta={})
