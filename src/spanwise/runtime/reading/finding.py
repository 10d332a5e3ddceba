"""The spans of labels: by a pattern where one tells them, and otherwise by a model."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace

import msgspec
from scipy.special import expit

from spanwise.decoding.matches import Match, resolve_labels
from spanwise.decoding.mentions import words_but_emoji
from spanwise.document import Document
from spanwise.runtime.claims.reader import ClaimReader
from spanwise.runtime.reading.passage import Passage
from spanwise.runtime.reading.predictor import ReadingPredictor
from spanwise.runtime.reading.results import with_entities
from spanwise.text.patterns import Finder, own_finder, usual_finder
from spanwise.text.segmentation import Segmentation

_CERTAIN = 30.0  # the logit of a pattern's match


def finders_of(labels: Iterable[str], patterns: Mapping[str, str]) -> dict[str, Finder]:
    """For those labels that have one of the user's `patterns`, or a usual one."""
    finders = {
        name: own_finder(name, patterns[name]) if name in patterns else usual_finder(name)
        for name in labels
    }
    return {name: finder for name, finder in finders.items() if finder}


def pattern_matches(words: Segmentation, finders: Mapping[str, Finder]) -> list[Match]:
    """They outrank a model's matches, and the longer of two outranks the other."""
    return [
        Match(*covered, _CERTAIN + covered[1] - covered[0], 0, name)
        for name, finder in finders.items()
        for span in finder(words)
        if (covered := words.covering_words(span.start, span.end))
    ]


@dataclass(frozen=True, slots=True)
class Finding:
    """With `claims`, that model finds the `labels`, in one pass for all of them."""

    predictor: ReadingPredictor
    claims: ClaimReader | None
    labels: Mapping[str, str]
    finders: Mapping[str, Finder]
    nested: bool
    min_score: float | None
    joins_labels: bool  # whether equal spans join as in `extract`, even if their labels differ

    def document(self, passage: Passage) -> Document:
        settings = self.predictor.settings
        broad = {name for name in self.labels if name.casefold() in settings.broad_labels}
        found = self._by_model(passage)
        if self.joins_labels:
            found = [_without_emoji(match, passage.words) for match in found]
        matches = [*pattern_matches(passage.words, self.finders), *found]
        matches = resolve_labels(matches, nested=self.nested, broad=broad)
        if self.joins_labels:
            matches = _with_one_label(passage, matches, broad)
        return with_entities(passage, matches, settings, by_title=self.joins_labels)

    def _by_model(self, passage: Passage) -> list[Match]:
        if not self.claims or not self.labels:
            return self.predictor.entities(
                passage, self.labels, nested=self.nested, min_score=self.min_score
            )
        judge = self.claims.judge
        if self.min_score is not None:
            threshold = min(max(self.min_score, 1e-4), 1 - 1e-9)
            settings = msgspec.structs.replace(judge.settings, span_threshold=threshold)
            judge = replace(judge, settings=settings)
        return judge.find(passage.words, self.labels)


def _without_emoji(match: Match, words: Segmentation) -> Match:
    """Unlike a name, a span of the user's label may be an emoji alone."""
    kept = words_but_emoji(match.first, match.last, words.forms)
    return replace(match, first=kept[0], last=kept[-1]) if kept else match


def _with_one_label(passage: Passage, matches: list[Match], broad: Container[str]) -> list[Match]:
    """Spans with the same words are one entity, so all get the label with the most support."""
    support: defaultdict[tuple[str, ...], dict[str, float]] = defaultdict(
        lambda: defaultdict(float)
    )
    for match in matches:
        support[passage.wording(match)][match.label] += float(expit(match.logit))
    best = {
        wording: min((label in broad, -score, label) for label, score in own.items())[2]
        for wording, own in support.items()
    }
    return [replace(match, label=best[passage.wording(match)]) for match in matches]
