"""From a reader's matches, in words and logits, to results in characters and scores."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from spanwise.decoding.matches import Match
from spanwise.document import Answer, Classification, Document, Entity, Evidence, Mention, best_name
from spanwise.runtime.claims.predictor import ClaimPredictor
from spanwise.runtime.reading.entailment import entailed_classes
from spanwise.runtime.reading.passage import Passage
from spanwise.runtime.reading.predictor import ReadingPredictor
from spanwise.runtime.reading.settings import ReaderSettings
from spanwise.text.english.pronouns import title_at, titles_clash

_DIGITS = 4
_LONGEST_CONTEXT = 200  # words on either side of an answer, in a text with no sentence breaks


def as_answer(passage: Passage, match: Match, settings: ReaderSettings) -> Answer:
    return replace(
        _quoted(passage, match),
        score=round(settings.probability(match.logit), _DIGITS),
        source=passage.source.id,
        parts=tuple(_quoted(passage, part) for part in match.parts),
    )


def with_evidence(answer: Answer, passage: Passage) -> Answer:
    """With its page, and the sentences from its first span to its last."""
    words, end = passage.words, max(span.end for span in (answer, *answer.parts))
    covered = words.covering_words(answer.start - passage.offset, end - passage.offset)
    first, last = covered or (0, 0)
    span = words.characters(
        max(words.sentence_starts[words.sentence[first]], first - _LONGEST_CONTEXT),
        min(words.sentence_starts[words.sentence[last] + 1] - 1, last + _LONGEST_CONTEXT),
    )
    text = words.text[span.start : span.end]
    evidence = Evidence(passage.offset + span.start, passage.offset + span.end, text)
    return replace(answer, evidence=evidence, page=passage.source.page_at(answer.start))


def _quoted(passage: Passage, match: Match) -> Answer:
    span = passage.words.characters(match.first, match.last)
    text = passage.source.text[span.start : span.end]
    return Answer(passage.offset + span.start, passage.offset + span.end, text)


def with_entities(
    passage: Passage, matches: Sequence[Match], settings: ReaderSettings, *, by_title: bool = False
) -> Document:
    """Spans of one label and wording are one entity. `by_title` parts Mr. Lund from Mrs. Lund."""
    groups: defaultdict[tuple[str, tuple[str, ...], int], list[Mention]] = defaultdict(list)
    titles: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for match in matches:
        wording, bearer = passage.wording(match), 0
        if by_title and (place := title_at(passage.words.forms, match.first)) is not None:
            title, seen = passage.words.forms[place].lower(), titles[wording]
            bearer = next((n for n, t in enumerate(seen) if not titles_clash(t, title)), len(seen))
            seen += [title] * (bearer == len(seen))
        found = as_answer(passage, match, settings)
        mention = Mention(found.start, found.end, found.text, score=found.score)
        groups[match.label, wording, bearer].append(mention)
    entities = [
        Entity(index, best_name(mentions), label, mentions)
        for index, ((label, *_), mentions) in enumerate(groups.items())
    ]
    return replace(passage.source, entities=entities)


def classified(
    reader: ReadingPredictor,
    passage: Passage,
    labels: Mapping[str, str],
    judge: ClaimPredictor | None = None,
) -> Classification:
    """With a `judge` the class is found by entailment, and the reader only gives the rationale."""
    source = passage.source
    if not len(passage.words):
        return Classification(source.id, None, {}, None, source.meta, source.text)
    readings = {} if judge else reader.class_logits(passage, labels)
    logits = (
        entailed_classes(judge, passage.words, labels)
        if judge
        else {name: logit for name, (logit, _) in readings.items()}
    )
    best, *_ = ranking = sorted(labels, key=lambda name: (-logits[name], name))
    _, match = (readings or reader.class_logits(passage, {best: labels[best]}))[best]
    weights = {name: math.exp(logits[name] - logits[best]) for name in ranking}
    total = math.fsum(weights.values())
    scores = {name: round(weight / total, _DIGITS) for name, weight in weights.items()}
    rationale = as_answer(passage, match, reader.settings) if match else None
    return Classification(source.id, best, scores, rationale, source.meta, source.text)
