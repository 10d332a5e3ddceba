"""Own types for the names that the graph model leaves vague, by claims: "Orion is a product".

The span head favours common nouns, and misses most brands and titles that it has never seen.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from scipy.special import expit

from spanwise.decoding.matches import Match
from spanwise.document import Document
from spanwise.runtime.claims.predictor import ClaimPredictor
from spanwise.text.segmentation import Segmentation

_VAGUE_LABELS = ("misc", "entity")
_MOST_MENTIONS = 2  # of an entity, that are judged
_PRODUCT = "product"


def claimed_types(
    judge: ClaimPredictor, document: Document, words: Segmentation, types: Collection[str]
) -> dict[int, list[str]]:
    """The types of each such name, by its entity's id, with the likeliest first."""
    if not types:
        return {}
    owners = {
        run: entity.id
        for entity in document.entities
        if entity.label.lower() in _VAGUE_LABELS
        for mention in [m for m in entity.mentions if m.kind == "name"][:_MOST_MENTIONS]
        if (run := words.covering_words(mention.start, mention.end))
    }
    tried = [Match(*run, 0.0, 0.0, name) for run in owners for name in types]
    judged = zip(expit(judge.typing_logits(words, tried)).tolist(), tried, strict=True)
    found = defaultdict(list)
    for score, match in sorted(judged, key=lambda pair: (-pair[0], pair[1].label)):
        if score >= judge.settings.min_score:
            found[owners[match.first, match.last]].append(match.label)
    return dict(found)


def without_common_goods(
    found: Sequence[Match], document: Document, words: Segmentation, types: Mapping[str, str]
) -> list[Match]:
    """`product` is a type of names, as in OntoNotes, unless the schema describes it."""
    if types.get(_PRODUCT) != "":
        return list(found)
    names = {m.start for entity in document.entities for m in entity.mentions if m.kind == "name"}

    def is_of_a_name(word: int) -> bool:
        opens_sentence = word == words.sentence_starts[words.sentence[word]]
        telling = words.forms[word][1:] if opens_sentence else words.forms[word]
        return telling != telling.lower() or (opens_sentence and int(words.starts[word]) in names)

    return [
        match
        for match in found
        if match.label != _PRODUCT or any(map(is_of_a_name, range(match.first, match.last + 1)))
    ]


def with_claimed_labels(document: Document, types: Mapping[int, list[str]]) -> Document:
    """Such a claim holds too easily to label a name, unless a relation bears it out."""
    related = {
        entity
        for edge in document.relations
        if edge.property is None
        for entity in (edge.head, edge.tail, *(detail.entity for detail in edge.details.values()))
    }
    entities = [
        replace(e, label=types[e.id][0]) if e.id in related and e.id in types else e
        for e in document.entities
    ]
    return replace(document, entities=entities)
