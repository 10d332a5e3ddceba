"""One left-to-right pass over a text: each window is encoded once and feeds all three heads."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from spanwise.arrays import Arrays, Floats
from spanwise.decoding.chains import EntityMemory
from spanwise.decoding.layout import entity_groups, relation_inputs
from spanwise.decoding.mentions import MentionDecoder, ScoredSpan, candidate_spans
from spanwise.decoding.names import Name, link_inputs, mention_inputs
from spanwise.decoding.relations import RelationCandidate, decode_relations
from spanwise.errors import ModelError
from spanwise.runtime.backend import Backend
from spanwise.runtime.graph_settings import GraphSettings
from spanwise.runtime.threads import ordered_map
from spanwise.text.pieces import PieceTokenizer
from spanwise.text.segmentation import Segmentation, segment
from spanwise.text.windows import Window

Progress = Callable[[int], None]  # told how many more characters have been read


@dataclass(frozen=True, slots=True)
class FoundMention:
    span: ScoredSpan
    name: Name
    entity: int


@dataclass(slots=True)
class Reading:
    """What a model found in a text, in words, before any relation is calibrated or cut."""

    words: Segmentation
    mentions: list[FoundMention] = field(default_factory=list)  # in text order
    candidates: dict[tuple[int, int, int], RelationCandidate] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class GraphPass:
    """Holds no state of a text, so threads can share it."""

    settings: GraphSettings
    tokenizer: PieceTokenizer
    backend: Backend
    threads: int = 1
    name: str = "in training"

    def read(self, text: str, progress: Progress | None = None) -> Reading:
        reading, memory = Reading(segment(text)), EntityMemory()
        settings = self.settings
        decoder = MentionDecoder(
            reading.words.forms, settings.mention_threshold, settings.repeat_threshold
        )
        done = 0
        for window, encoded in self._encode(reading.words):
            if spans := self._find_spans(reading, decoder, window, encoded["span_logits"]):
                self._read_spans(reading, memory, window, spans, encoded["states"])
            if progress and window.own_end < len(reading.words):
                reached = int(reading.words.starts[window.own_end])
                progress(reached - done)
                done = reached
        if progress:
            progress(len(text) - done)
        return reading

    def _encode(self, words: Segmentation) -> Iterable[tuple[Window, Arrays]]:
        pieces = self.tokenizer.split(words)
        windowing = self.settings.windowing(self.tokenizer)
        windows = list(windowing.plan(words, pieces))
        return ordered_map(
            lambda window: (window, self.backend.run("encode", windowing.inputs(pieces, window))),
            windows,
            threads=self.threads if len(windows) > 1 else 1,
        )

    def _read_spans(
        self,
        reading: Reading,
        memory: EntityMemory,
        window: Window,
        spans: list[ScoredSpan],
        states: Floats,
    ) -> None:
        new = [
            Name.at(reading.words, s.first, s.last, int(s.probabilities.argmax())) for s in spans
        ]
        recent = reading.mentions[-(window.end - window.start) :]
        context = [m for m in recent if window.start <= m.span.first and m.span.last < window.end]
        names = [mention.name for mention in context] + new
        inputs = {"states": states, **mention_inputs(names, offset=window.start)}
        vectors = self.backend.run("embed", inputs)["vectors"]

        entities = self._link(memory, names, [m.entity for m in context], vectors, window)
        for name, entity, vector in zip(new, entities, vectors[len(context) :], strict=True):
            memory.remember(name, entity, vector)
        found = list(map(FoundMention, spans, new, entities))
        reading.mentions += found
        if self.settings.relation_types:
            self._relate(reading, window, context + found, states, vectors)

    def _find_spans(
        self, reading: Reading, decoder: MentionDecoder, window: Window, logits: Floats
    ) -> list[ScoredSpan]:
        labels = self.settings.entity_labels
        self._check_shape(logits.shape[1:], (self.settings.longest_span, 1 + len(labels)))
        sentence = reading.words.sentence[window.start : window.end]
        candidates = candidate_spans(sentence, self.settings.longest_span)
        # The last window's final mention may reach into this window's own words.
        free = max(window.own_start, reading.mentions[-1].span.last + 1 if reading.mentions else 0)
        candidates[: free - window.start] = False
        spans = decoder.decode(logits, candidates, offset=window.start)
        return [span for span in spans if span.first < window.own_end]

    def _link(
        self,
        memory: EntityMemory,
        names: list[Name],
        context_entities: list[int],
        vectors: Floats,
        window: Window,
    ) -> list[int]:
        recalled = memory.recall(names[len(context_entities) :], before=window.start)
        names = [mention.name for mention in recalled] + names
        known = [mention.entity for mention in recalled] + context_entities
        logits = np.zeros((len(names), len(names)), dtype=np.float32)
        if len(names) > 1:
            pairs = link_inputs(names, first_new=len(known))
            vectors = np.vstack([*(mention.vector for mention in recalled), vectors])
            scores = self.backend.run("link", {"vectors": vectors, **pairs})["link_logits"]
            logits[pairs["later"], pairs["earlier"]] = scores
        return memory.assign(names, known, logits)

    def _relate(
        self,
        reading: Reading,
        window: Window,
        mentions: list[FoundMention],
        states: Floats,
        vectors: Floats,
    ) -> None:
        sentence = reading.words.sentence[window.start : window.end]
        names, entities = [m.name for m in mentions], [m.entity for m in mentions]
        # Only the window's part of a sentence, so that a text without stops is not cited whole.
        edges = (window.start + np.flatnonzero(np.diff(sentence, prepend=-1, append=-1))).tolist()
        sentences = [(first, end - 1) for first, end in pairwise(edges)]
        weakest: dict[int, float] = {}
        for mention in mentions:
            weakest[mention.entity] = min(mention.span.score, weakest.get(mention.entity, 1.0))

        for group in entity_groups(entities):
            order, layout = relation_inputs(
                names[group], entities[group], sentence, offset=window.start
            )
            scores = self.backend.run(
                "relate", {"states": states, "vectors": vectors[group], **layout}
            )
            n_relations = len(self.settings.relation_types)
            self._check_shape(scores["relation_logits"].shape[2:], (n_relations,))
            for candidate in decode_relations(
                scores["relation_logits"],
                scores["evidence_logits"],
                entities=order,
                confidences=[weakest[entity] for entity in order],
                sentences=sentences,
            ):
                # Of the windows in which two entities meet, the surest speaks for the document.
                key = (candidate.head, candidate.tail, candidate.relation)
                if key not in reading.candidates or candidate.logit > reading.candidates[key].logit:
                    reading.candidates[key] = candidate

    def _check_shape(self, found: tuple[int, ...], expected: tuple[int, ...]) -> None:
        if found != expected:
            raise ModelError(
                f"The model {self.name} is damaged: the labels in its manifest do not fit its "
                "weights. Undo any edit of them."
            )
