"""A document's sentences as passages in which every entity goes by a name."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from spanwise.document import Document, Entity, Mention, Span
from spanwise.text.english.grammar import her_is_possessive
from spanwise.text.english.pronouns import PRONOUNS
from spanwise.text.segmentation import Segmentation, segment
from spanwise.text.subwords import SubwordTokenizer
from spanwise.text.windows import Windowing

_LONGEST_SENTENCE = 100  # words; a longer one is read in overlapping parts
_PART, _PART_OVERLAP = 96, 40  # subword tokens
_LONGEST_NAME = 100  # characters of a name in a claim


@dataclass(frozen=True, slots=True)
class Passage:
    """`names` gives each entity, by id, as `text` calls it. `spans` are its sentences."""

    text: str
    names: dict[int, str]
    spans: tuple[Span, ...]


class Sentences:
    """The sentences of a document by number, and the entities that each mentions."""

    def __init__(
        self, document: Document, words: Segmentation, tokenizer: SubwordTokenizer
    ) -> None:
        self._text, self._words = document.text, words
        self.spans = list(_sentence_spans(words, tokenizer))
        self._starts = np.array([span.start for span in self.spans], dtype=np.int64)
        self._ends = np.array([span.end for span in self.spans], dtype=np.int64)
        self._mentions: list[list[tuple[Mention, Entity]]] = [[] for _ in self.spans]
        self.of_entity: dict[int, list[int]] = {}  # the sentences that mention it, in order
        for entity in document.entities:
            numbers = set()
            for mention in entity.mentions:
                for number in self.touching(mention.start, mention.end):
                    if self._starts[number] <= mention.start and mention.end <= self._ends[number]:
                        self._mentions[number].append((mention, entity))
                        numbers.add(number)
            self.of_entity[entity.id] = sorted(numbers)

    def __len__(self) -> int:
        return len(self.spans)

    def touching(self, start: int, end: int) -> range:
        first = np.searchsorted(self._ends, start, side="right")
        return range(int(first), int(np.searchsorted(self._starts, end)))

    def entities(self, number: int) -> set[int]:
        return {entity.id for _, entity in self._mentions[number]}

    def passage(self, numbers: Sequence[int]) -> Passage:
        """Where these sentences only say "she" or "the firm", the first such place is named."""
        mentions = sorted(
            {(m.start, m.end): (m, e) for n in numbers for m, e in self._mentions[n]}.values(),
            key=lambda pair: (pair[0].start, pair[0].end),
        )
        names: dict[int, str] = {}
        for mention, entity in mentions:
            if mention.kind == "name" and len(mention.text) > len(names.get(entity.id, "")):
                names[entity.id] = mention.text
        renamed: dict[Mention, str] = {}
        for mention, entity in mentions:
            if entity.id not in names:
                names[entity.id] = entity.name
                renamed[mention] = self._named(mention, entity.name)
        spans = tuple(self.spans[number] for number in numbers)
        text = "\n\n".join(_rewritten(self._text, run, renamed) for run in _runs(spans))
        short = {key: " ".join(name[:_LONGEST_NAME].split()) for key, name in names.items()}
        return Passage(text, short, spans)

    def _named(self, mention: Mention, name: str) -> str:
        if mention.kind == "nominal":  # it may state facts of its own, as "the Dutch brewer" does
            return mention.text if mention.text == name else f"{mention.text} {name}"
        pronoun = PRONOUNS.get(mention.text.lower())
        owns = pronoun is not None and pronoun.role == "possessive"
        if pronoun and pronoun.role == "her":
            word = int(np.searchsorted(self._words.starts, mention.start))
            before = "".join(self._words.forms[word - 1 : word]).lower()
            after = [form.lower() for form in self._words.forms[word + 1 : word + 4]]
            owns = her_is_possessive(before, after) is not False
        return f"{name}'s" if owns else name


def fitting(
    entities: Iterable[int], slot: Collection[str], types: Mapping[int, set[str]]
) -> list[int]:
    """Those of the entities that may fill the slot."""
    return [entity for entity in entities if not types[entity].isdisjoint(slot)]


def _sentence_spans(words: Segmentation, tokenizer: SubwordTokenizer) -> Iterator[Span]:
    windowing = Windowing(tokenizer, _PART, _PART_OVERLAP, longest_span=1)
    for number, length in enumerate(np.diff(words.sentence_starts).tolist()):
        whole = words.sentence_span(number)
        if length <= _LONGEST_SENTENCE:
            yield whole
            continue
        own = segment(words.text[whole.start : whole.end])
        for window in windowing.plan(own, tokenizer.split(own)):
            part = own.characters(window.start, window.end - 1)
            yield Span(whole.start + part.start, whole.start + part.end)


def _runs(spans: Sequence[Span]) -> list[Span]:
    """The spans, with those joined that overlap."""
    runs = list(spans[:1])
    for span in spans[1:]:
        if span.start < runs[-1].end:
            runs[-1] = Span(runs[-1].start, span.end)
        else:
            runs.append(span)
    return runs


def _rewritten(text: str, span: Span, renamed: Mapping[Mention, str]) -> str:
    parts, done = [], span.start
    for mention, written in renamed.items():
        if done <= mention.start and mention.end <= span.end:
            parts += [text[done : mention.start], written]
            done = mention.end
    return "".join([*parts, text[done : span.end]])
