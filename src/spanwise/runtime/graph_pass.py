"""One left-to-right pass over a text: each window is encoded once and feeds all the heads."""

from dataclasses import replace

import numpy as np

from spanwise.arrays import Arrays, Floats
from spanwise.decoding.layout import entity_groups, relation_inputs
from spanwise.decoding.phrases import mention_inputs
from spanwise.document import Document
from spanwise.runtime.given import UNKNOWN_LABEL, given_reading, within
from spanwise.runtime.graph_chains import ChainBuilder
from spanwise.runtime.graph_reading import Embedded, FoundMention, Reading
from spanwise.runtime.graph_settings import GraphSettings
from spanwise.runtime.relating import RelatingPass
from spanwise.runtime.windows import Progress, encoded_windows
from spanwise.text.segmentation import segment
from spanwise.text.windows import Window


class GraphPass(RelatingPass[GraphSettings]):
    """The design of the bundled model."""

    def read(self, text: str, progress: Progress | None = None) -> Reading:
        settings, reading = self.settings, Reading(segment(text))
        chains = ChainBuilder(settings, self.backend, reading)
        for window, encoded in encoded_windows(
            reading.words, settings.windowing(self.tokenizer), self.backend, self.threads, progress
        ):
            expected = (settings.longest_span, 1 + len(settings.entity_labels))
            self.check_shape(encoded["span_logits"].shape[1:], expected)
            names, anaphors = chains.read(window, encoded)
            if settings.relation_types:
                self._relate(reading, window, encoded["states"], names, anaphors)
        return reading

    def read_given(self, document: Document, progress: Progress | None = None) -> Reading:
        """A mention whose label the model does not know gets the one that it would give."""
        settings, reading = self.settings, given_reading(document, self.settings)
        for window, encoded in encoded_windows(
            reading.words, settings.windowing(self.tokenizer), self.backend, self.threads, progress
        ):
            names = [_labelled(m, window, encoded) for m in within(window, reading.names)]
            anaphors = within(window, reading.anaphors) if settings.anaphors else []
            if len(names) > 1:
                mentions = names + anaphors
                phrases = [replace(m.phrase, label=max(m.phrase.label, 0)) for m in mentions]
                inputs = {
                    "states": encoded["states"],
                    **mention_inputs(phrases, offset=window.start),
                }
                seen = list(map(Embedded, mentions, self.backend.run("embed", inputs)["vectors"]))
                self._relate(
                    reading, window, encoded["states"], seen[: len(names)], seen[len(names) :]
                )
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
            self.record(
                reading,
                window,
                [name.mention for name in names],
                order,
                scores["relation_logits"],
                scores["evidence_logits"],
            )


def _labelled(mention: FoundMention, window: Window, encoded: Arrays) -> FoundMention:
    phrase, logits = mention.phrase, encoded["span_logits"]
    if phrase.label != UNKNOWN_LABEL:
        return mention
    width = min(phrase.last - phrase.first, logits.shape[1] - 1)
    label = int(logits[phrase.first - window.start, width, 1:].argmax())
    return replace(mention, phrase=replace(phrase, label=label))
