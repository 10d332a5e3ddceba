"""The spans of a passage that have a field's type, and their normalised values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from spanwise.decoding.matches import Match
from spanwise.document import Span, Value
from spanwise.runtime.reading.finding import finders_of
from spanwise.runtime.reading.passage import Passage
from spanwise.runtime.reading.predictor import ReadingPredictor
from spanwise.schema import Schema, Slot
from spanwise.text.english.amounts import money_spans
from spanwise.text.english.dates import date_spans, iso_date
from spanwise.text.english.kinds import guess_kind
from spanwise.text.english.legal import (
    company_spans,
    definitions,
    introduced_spans,
    jurisdiction_spans,
)
from spanwise.text.english.numbers import money_value, number_spans, number_value
from spanwise.text.patterns import Finder
from spanwise.text.segmentation import Segmentation

NAME_TYPES = ("person", "organization", "location")
_VALUE_TYPES = {"date": date_spans, "money": money_spans, "number": number_spans}
# Figures or marks alone, a section's number, or a span that runs over a paragraph or a bracket.
_NO_NAME = re.compile(
    r"^[\W\d]*$|^\W|\d[.-]\d|^(?i:section|article|party)\b|\n\s*\n|[\"()\u201c\u201d]"
)
_MIN_ENTITY_SCORE = 0.15  # low, since the question decides


class Typed(NamedTuple):
    """`certainty` says how surely the span, in the passage's characters, is a whole one."""

    span: Span
    certainty: float
    value: Value | None = None


@dataclass(frozen=True)
class TypeFinder:
    """Finds the spans of `types` in the passages of the document `text`."""

    types: Slot
    schema: Schema
    predictor: ReadingPredictor
    text: str

    @property
    def worded(self) -> list[str]:
        """The types that no pattern tells."""
        return [name for name in self.types if name not in {*_VALUE_TYPES, *self._finders}]

    def by_pattern(self, words: Segmentation) -> list[Typed]:
        found: list[Typed] = []
        for name in self.types:
            if name in self._finders:
                found += (Typed(span, 1.0) for span in self._finders[name](words))
            elif name in _VALUE_TYPES:
                found += self._values(name, words.text)
            elif name == "organization":
                found += (Typed(span, 1.0) for span in company_spans(words.text))
            elif name == "location":
                found += (Typed(span, 1.0) for span in jurisdiction_spans(words.text))
        return _flat(found)

    def in_passage(self, passage: Passage, answers: list[Match]) -> list[Typed]:
        """A pattern knows a span's edges best, then the reader as a tagger, then its `answers`."""
        words, settings = passage.words, self.predictor.settings
        found = self.by_pattern(words)
        if not self.worded:
            return found
        if {"person", "organization"} <= {*self.types}:
            found += (Typed(span, 0.7) for span in introduced_spans(words.text))
        scored = [(match, 0.0) for match in answers]
        if "find" in settings.abilities:
            described = {name: dict(self.schema.entities).get(name, "") for name in self.worded}
            tagged = self.predictor.entities(
                passage, described, nested=False, min_score=_MIN_ENTITY_SCORE
            )
            scored[:0] = [(match, settings.probability(match.logit)) for match in tagged]
        needs_a_name = all(name in NAME_TYPES for name in self.worded)
        companies = list(company_spans(words.text)) if needs_a_name else []
        for match, certainty in scored:
            span = words.characters(match.first, match.last)
            written = words.text[span.start : span.end]
            is_name = guess_kind(written) == "name" and not _NO_NAME.search(written)
            is_name = is_name and not any(_overlap(span, company) for company in companies)
            if is_name or not needs_a_name or (certainty > 0.5 and words.text.islower()):
                found.append(Typed(span, certainty))

        def is_alias(typed: Typed) -> bool:
            """A term such as "Supplier" only stands for a name that the text gives in full."""
            written = words.text[typed.span.start : typed.span.end].casefold().removeprefix("the ")
            return typed.certainty < 1 and written in self._defined_terms

        return _flat([typed for typed in found if not is_alias(typed)])

    @cached_property
    def _finders(self) -> dict[str, Finder]:
        return finders_of(self.types, dict(self.schema.patterns))

    @cached_property
    def _defined_terms(self) -> set[str]:
        terms = {term.casefold().removeprefix("the ") for _, term in definitions(self.text)}
        return terms | {"party", "parties", "company", "agreement"}

    def _values(self, name: str, text: str) -> Iterator[Typed]:
        dates = list(date_spans(text)) if name == "number" else []
        for span in _VALUE_TYPES[name](text):
            written, value = text[span.start : span.end], None
            if name == "date":
                value = iso_date(written)
                yield Typed(
                    span, 1.0 if value or not any(map(str.isalpha, written)) else 0.5, value
                )
            elif name == "money":
                yield Typed(span, 1.0, money_value(written, self.text))
            elif not any(_overlap(span, date) and date != span for date in dates):
                yield Typed(span, 1.0, number_value(written))


def _flat(found: list[Typed]) -> list[Typed]:
    """Of spans that overlap, the earlier in the list."""
    kept: list[Typed] = []
    for typed in found:
        if not any(_overlap(typed.span, other.span) for other in kept):
            kept.append(typed)
    return kept


def _overlap(a: Span, b: Span) -> bool:
    return a.start < b.end and b.start < a.end
