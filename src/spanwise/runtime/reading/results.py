"""From a reader's matches, in words and logits, to results in characters and scores."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from spanwise.decoding.matches import Match
from spanwise.document import Answer, Classification, Document, Entity, Mention, best_name
from spanwise.runtime.reading.settings import ReaderSettings
from spanwise.runtime.reading.span_predictor import Passage, SpanPredictor

_DIGITS = 4


def as_answer(source: Document, passage: Passage, match: Match, settings: ReaderSettings) -> Answer:
    span = passage.words.characters(match.first, match.last)
    score = round(settings.probability(match.logit), _DIGITS)
    places = (passage.words.characters(part.first, part.last) for part in match.parts)
    parts = tuple(Answer(p.start, p.end, source.text[p.start : p.end]) for p in places)
    return Answer(span.start, span.end, source.text[span.start : span.end], score, source.id, parts)


def with_entities(
    source: Document, passage: Passage, matches: Sequence[Match], settings: ReaderSettings
) -> Document:
    """Spans of one label and wording are one entity."""
    groups: defaultdict[tuple[str, tuple[str, ...]], list[Mention]] = defaultdict(list)
    for match in matches:
        found = as_answer(source, passage, match, settings)
        mention = Mention(found.start, found.end, found.text, score=found.score)
        groups[match.label, passage.wording(match)].append(mention)
    entities = [
        Entity(index, best_name(mentions), label, mentions)
        for index, ((label, _), mentions) in enumerate(groups.items())
    ]
    return replace(source, entities=entities)


def classified(
    reader: SpanPredictor, source: Document, passage: Passage, labels: Mapping[str, str]
) -> Classification:
    if not len(passage.words):
        return Classification(source.id, None, {}, None, source.meta)
    readings = reader.class_logits(passage, labels)
    ranking = sorted(labels, key=lambda name: (-readings[name][0], name))
    top, match = readings[ranking[0]]
    weights = {name: math.exp(readings[name][0] - top) for name in ranking}
    total = math.fsum(weights.values())
    scores = {name: round(weight / total, _DIGITS) for name, weight in weights.items()}
    rationale = as_answer(source, passage, match, reader.settings) if match else None
    return Classification(source.id, ranking[0], scores, rationale, source.meta)
