"""A document's fields: retrieve a few passages for each, and choose among the spans of its type."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from scipy.special import expit

from spanwise.decoding.matches import Match
from spanwise.document import Answer, Document, Record, Span
from spanwise.runtime.claims.reader import ClaimReader
from spanwise.runtime.fields.candidates import Typed, TypeFinder
from spanwise.runtime.fields.cues import asks_of_the_preamble, cue_words, cues
from spanwise.runtime.reading.answering import Answering, claim_logit
from spanwise.runtime.reading.passage import Passage
from spanwise.runtime.reading.predictor import ReadingPredictor
from spanwise.runtime.reading.results import with_evidence
from spanwise.runtime.reading.sources import Source
from spanwise.runtime.retrieval.index import Index
from spanwise.runtime.retrieval.store import heading
from spanwise.schema import Field, Schema
from spanwise.text.english.legal import bare_name
from spanwise.text.excerpts import excerpt_spans
from spanwise.text.segmentation import segment

_READ, _RANKED = 3, 30  # passages of a field, beside the opening ones
_OPENING_CHARACTERS = 10_000  # within which a title page and a table of contents end
_PROPOSED, _UNPROPOSED_LOGIT = 5, -8.0
_CHECKED, _CHECKED_OF_MANY = 4, 12
# Logistic regressions for one value and for many, fitted by `benchmarks/field_scores.py --fit`.
_WEIGHTS = {
    "span": (0.11, 0.21),  # the reader's logit for it as an answer
    "relevance": (0.11, 0.0),  # and for its passage
    "retrieval": (0.44, 0.8),
    "certainty": (0.0, 4.03),
    "introduced": (0.0, 1.41),
    "unrivalled": (1.22, 1.17),  # it is in the preamble, or the preamble introduces no other
    "labelled": (1.54, 0.0),
    "cued": (2.84, 1.5),
    "claim": (0.42, 0.2),
    "bias": (-3.35, -5.24),
}
_MIN_SCORE = {False: 0.25, True: 0.5}


class Candidate(NamedTuple):
    source: Source
    typed: Typed
    features: dict[str, float]

    @property
    def text(self) -> str:
        return self.source.passage.source.text[self.typed.span.start : self.typed.span.end]


@dataclass(slots=True)
class Filling:
    """The work on one document."""

    predictor: ReadingPredictor
    claims: ClaimReader | None
    schema: Schema
    document: Document
    _passages: dict[Span, Passage] = field(default_factory=dict)

    def record(self) -> Record:
        with Index.of([replace(self.document, id=None)]) as index:
            fields = {
                own.name: self._typed(own, index) if own.types else self._untyped(own, index)
                for own in self.schema.fields
            }
        return Record(self.document.id, fields, self.document.meta)

    def candidates(self, own: Field, index: Index) -> list[Candidate]:
        """The few that are worth a check, with all their features."""
        finder = TypeFinder(own.types, self.schema, self.predictor, self.document.text)
        found, of_the_preamble = [], asks_of_the_preamble(own.ask)
        for source, is_opening in self._sources(own, index, finder):
            answers = self.predictor.answers(source.passage, own.ask, top=_PROPOSED)
            text, spans = source.passage.source.text, finder.in_passage(source.passage, answers)
            sure = [typed.span for typed in spans if typed.certainty == 1]
            for typed in spans:
                features = {
                    "span": _span_logit(source.passage, typed.span, answers),
                    "relevance": answers[0].relevance if answers else 0.0,
                    "retrieval": source.retrieval,
                    "certainty": typed.certainty,
                    "unrivalled": float(of_the_preamble and is_opening),
                    "bias": 1.0,
                } | cues(
                    text, typed.span, sure, own.ask, in_preamble=of_the_preamble and is_opening
                )
                features["cued"] *= typed.certainty
                found.append(Candidate(source, typed, features))
        if not any(c.features["introduced"] and c.typed.certainty > 0.5 for c in found):
            for candidate in found:
                candidate.features["unrivalled"] = 1.0
        found.sort(key=lambda candidate: -_logit(candidate.features, own))
        found = list(islice(_distinct(found, 2), _CHECKED_OF_MANY if own.many else _CHECKED))
        if self.claims:
            for source, (span, _, _), features in found:
                covered = source.passage.words.covering_words(span.start, span.end) or (0, 0)
                features["claim"] = claim_logit(self.claims, own.ask, source, *covered)
        return found

    def _typed(self, own: Field, index: Index) -> list[Answer]:
        settings, scored = self.predictor.settings, []
        for candidate in self.candidates(own, index):
            features = candidate.features
            if self.claims:
                score = float(expit(_logit(features, own)))
                scored += [(score, candidate)] * (score >= _MIN_SCORE[own.many])
            elif features["span"] + features["relevance"] > settings.min_margin:
                is_proposed = features["span"] > _UNPROPOSED_LOGIT
                scored += [(settings.probability(features["span"]), candidate)] * is_proposed
        scored.sort(key=lambda pair: -pair[0])
        kept = {id(candidate) for candidate in _distinct([pair[1] for pair in scored], 1)}
        answers = [_answer(found, score) for score, found in scored if id(found) in kept]
        return sorted(answers, key=lambda answer: answer.start) if own.many else answers[:1]

    def _untyped(self, own: Field, index: Index) -> list[Answer]:
        """As `ask` answers. A list is several values, or one span if the field has room for one."""
        sources = [source for source, _ in self._sources(own, index, None)]
        top = _PROPOSED if own.many else 1
        answering = Answering(self.predictor, self.claims, own.ask, top, wants_list=own.many)
        values: dict[str, Answer] = {}
        for answer in answering.answers(sources):
            if not own.many:
                end = (answer, *answer.parts)[-1].end
                text = self.document.text[answer.start : end]
                return [replace(answer, end=end, text=text, parts=())]
            if values and (answer.score or 0) < 0.5:
                break
            for part in (answer, *answer.parts):
                value = replace(answer, start=part.start, end=part.end, text=part.text, parts=())
                value = replace(value, page=self.document.page_at(part.start))
                values.setdefault(part.text.casefold(), value)
        return sorted(values.values(), key=lambda answer: answer.start)

    def _sources(
        self, own: Field, index: Index, finder: TypeFinder | None
    ) -> Iterator[tuple[Source, bool]]:
        """The best passages that can hold a value, and whether each is among the first that can.

        A paper's own date and parties are there, whatever the question's words.
        """
        text = self.document.text

        def has_pattern(span: Span) -> bool:
            return bool(finder and finder.by_pattern(segment(text[span.start : span.end])))

        needs_pattern = finder is not None and not finder.worded
        hits = index.search(" ".join(cue_words(own.ask)) or own.ask, top=_RANKED)
        shares = {Span(hit.start, hit.end): hit.score / hits[0].score for hit in hits}
        best = list(islice(filter(has_pattern, shares) if needs_pattern else shares, _READ))
        early = list(excerpt_spans(segment(text[:_OPENING_CHARACTERS])))
        early = early[:-1] if len(text) > _OPENING_CHARACTERS else early  # that one is cut
        opening = list(islice(filter(has_pattern, early), 1 + asks_of_the_preamble(own.ask)))
        opening += [] if needs_pattern else early[:1]
        for span in dict.fromkeys([*best, *opening]):
            if span not in self._passages:
                excerpt = replace(self.document, text=text[span.start : span.end])
                tokenizer = self.predictor.tokenizer
                self._passages[span] = Passage.of(excerpt, tokenizer, offset=span.start)
            source = Source(self._passages[span], heading(text), retrieval=shares.get(span, 0.0))
            yield source, span in opening


def _logit(features: Mapping[str, float], own: Field) -> float:
    return sum(_WEIGHTS[name][own.many] * value for name, value in features.items())


def _span_logit(passage: Passage, span: Span, answers: list[Match]) -> float:
    """That of the reader's best answer that touches the span."""
    first, last = passage.words.covering_words(span.start, span.end) or (0, 0)
    runs = ((answer.logit, part) for answer in answers for part in (answer, *answer.parts))
    logits = (logit for logit, part in runs if part.first <= last and first <= part.last)
    return max([_UNPROPOSED_LOGIT, *logits])


def _distinct(ranked: list[Candidate], most: int) -> Iterator[Candidate]:
    """At `most` so many of each value, and of each name with its shorter forms."""
    kept: list[Candidate] = []
    for candidate in ranked:
        if sum(_is_same(candidate, other) for other in kept) < most:
            kept.append(candidate)
            yield candidate


def _is_same(later: Candidate, earlier: Candidate) -> bool:
    if later.typed.value is not None:
        return later.typed.value == earlier.typed.value
    ours, theirs = bare_name(later.text), bare_name(earlier.text)
    is_short = later.typed.certainty < 1 and ours < theirs
    return ours == theirs or is_short


def _answer(candidate: Candidate, score: float) -> Answer:
    passage, (span, _, value) = candidate.source.passage, candidate.typed
    place = passage.offset + span.start, passage.offset + span.end
    answer = Answer(*place, candidate.text, round(score, 4), passage.source.id, value=value)
    return with_evidence(answer, passage)
