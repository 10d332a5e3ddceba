"""From a model's reading, in words and logits, to a document, in characters and scores."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from spanwise.document import Document, Entity, Mention, Relation
from spanwise.formats.documents import best_name
from spanwise.runtime.graph_pass import FoundMention, Reading
from spanwise.runtime.graph_settings import GraphSettings
from spanwise.text.segmentation import Segmentation

_DIGITS = 4


def build_document(
    source: Document,
    reading: Reading,
    settings: GraphSettings,
    *,
    min_score: float | None = None,
    only: Collection[int] | None = None,
) -> Document:
    """Entities come in order of first mention, and relations from the surest down.

    The text, id and meta are the source's. `only` holds indices of relation types to keep.
    """
    chains: defaultdict[int, list[FoundMention]] = defaultdict(list)
    for mention in reading.mentions:
        chains[mention.entity].append(mention)
    entities = [_entity(i, chain, reading.words, settings) for i, chain in chains.items()]

    cut = settings.calibration.min_score if min_score is None else min_score
    candidates = [c for c in reading.candidates.values() if only is None or c.relation in only]
    scores = np.round(settings.calibration.scores(candidates), _DIGITS).tolist()
    relations = [
        Relation(
            head=candidate.head,
            tail=candidate.tail,
            label=settings.relation_types[candidate.relation].label,
            property=settings.relation_types[candidate.relation].property,
            score=score,
            evidence=[reading.words.characters(*cited) for cited in candidate.evidence],
        )
        for candidate, score in zip(candidates, scores, strict=True)
        if score >= cut
    ]
    relations.sort(key=lambda r: (-(r.score or 0), r.head, r.tail, r.label))
    return replace(
        source, entities=entities, relations=relations, unlabelled=frozenset(), annotated=None
    )


def _entity(
    entity_id: int, chain: list[FoundMention], words: Segmentation, settings: GraphSettings
) -> Entity:
    mentions = []
    for found in chain:
        span = words.characters(found.span.first, found.span.last)
        text = words.text[span.start : span.end]
        mentions.append(Mention(span.start, span.end, text, score=round(found.span.score, _DIGITS)))
    votes = np.sum([found.span.probabilities for found in chain], axis=0)
    return Entity(entity_id, best_name(mentions), settings.entity_labels[votes.argmax()], mentions)
