"""One left-to-right pass over a text: each window is encoded once and feeds all the heads."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from spanwise.arrays import Floats
from spanwise.decoding.layout import entity_groups, relation_inputs
from spanwise.decoding.relations import decode_relations
from spanwise.errors import ModelError
from spanwise.runtime.backend import Backend
from spanwise.runtime.graph_chains import ChainBuilder
from spanwise.runtime.graph_reading import Embedded, Reading
from spanwise.runtime.graph_settings import GraphSettings
from spanwise.runtime.windows import Progress, encoded_windows
from spanwise.text.pieces import PieceTokenizer
from spanwise.text.segmentation import segment
from spanwise.text.windows import Window


@dataclass(frozen=True, slots=True)
class GraphPass:
    """Holds no state of a text, so threads can share it."""

    settings: GraphSettings
    tokenizer: PieceTokenizer
    backend: Backend
    threads: int = 1
    name: str = "in training"

    def read(self, text: str, progress: Progress | None = None) -> Reading:
        settings, reading = self.settings, Reading(segment(text))
        chains = ChainBuilder(settings, self.backend, reading)
        for window, encoded in encoded_windows(
            reading.words, settings.windowing(self.tokenizer), self.backend, self.threads, progress
        ):
            expected = (settings.longest_span, 1 + len(settings.entity_labels))
            self._check_shape(encoded["span_logits"].shape[1:], expected)
            names, anaphors = chains.read(window, encoded)
            if settings.relation_types:
                self._relate(reading, window, encoded["states"], names, anaphors)
        return reading

    def _relate(
        self,
        reading: Reading,
        window: Window,
        states: Floats,
        names: list[Embedded],
        anaphors: list[Embedded],
    ) -> None:
        sentence = reading.words.sentence[window.start : window.end]
        # Only the window's part of a sentence, so that a text without stops is not cited whole.
        edges = (window.start + np.flatnonzero(np.diff(sentence, prepend=-1, append=-1))).tolist()
        sentences = [(first, end - 1) for first, end in pairwise(edges)]
        weakest: dict[int, float] = {}
        for name in names:
            entity = name.mention.entity
            weakest[entity] = min(name.mention.score, weakest.get(entity, 1.0))

        for group in entity_groups([name.mention.entity for name in names]):
            present = {name.mention.entity for name in names[group]}
            members = names[group] + [a for a in anaphors if a.mention.entity in present]
            order, layout = relation_inputs(
                [member.mention.phrase for member in members],
                [member.mention.entity for member in members],
                sentence,
                offset=window.start,
            )
            vectors = np.array([member.vector for member in members], dtype=np.float32)
            scores = self.backend.run("relate", {"states": states, "vectors": vectors, **layout})
            expected = (len(self.settings.relation_types),)
            self._check_shape(scores["relation_logits"].shape[2:], expected)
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
