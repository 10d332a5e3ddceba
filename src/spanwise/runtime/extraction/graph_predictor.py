"""One left-to-right pass over a text: each window is encoded once and feeds all the heads."""

from dataclasses import replace

import numpy as np

from spanwise.arrays import Arrays, Floats
from spanwise.decoding.layout import entity_groups, relation_inputs
from spanwise.decoding.phrases import mention_inputs
from spanwise.document import Document
from spanwise.runtime.backend import Backend
from spanwise.runtime.extraction.chains import ChainBuilder
from spanwise.runtime.extraction.findings import Embedded, Findings, FoundMention
from spanwise.runtime.extraction.given_entities import UNKNOWN_LABEL, given_findings, within
from spanwise.runtime.extraction.graph_settings import GraphSettings
from spanwise.runtime.extraction.joint_predictor import JointPredictor
from spanwise.runtime.extraction.relation_predictor import RelationPredictor
from spanwise.runtime.extraction.windows import Progress, encoded_windows
from spanwise.text.subwords import SubwordTokenizer
from spanwise.text.windows import Window


def graph_predictor(
    settings: GraphSettings,
    tokenizer: SubwordTokenizer,
    backend: Backend,
    threads: int = 1,
    name: str = "in training",
) -> RelationPredictor[GraphSettings]:
    """The task `graph` has two designs: its own, and that of the joint paper."""
    design = JointPredictor if settings.joint else GraphPredictor
    return design(settings, tokenizer, backend, threads, name)


class GraphPredictor(RelationPredictor[GraphSettings]):
    """The design of the bundled model."""

    def read(self, text: str, progress: Progress | None = None) -> Findings:
        settings, findings = self.settings, Findings(self.settings.words(text))
        chains = ChainBuilder(settings, self.backend, findings)
        for window, encoded in encoded_windows(
            findings.words, settings.windowing(self.tokenizer), self.backend, self.threads, progress
        ):
            expected = (settings.longest_span, 1 + len(settings.entity_labels))
            self.check_shape(encoded["span_logits"].shape[1:], expected)
            names, anaphors = chains.read(window, encoded)
            if settings.relation_types:
                self._relate(findings, window, encoded["states"], names, anaphors)
        return findings

    def read_given(self, document: Document, progress: Progress | None = None) -> Findings:
        """A mention whose label the model does not know gets the one that it would give."""
        settings, findings = self.settings, given_findings(document, self.settings)
        for window, encoded in encoded_windows(
            findings.words, settings.windowing(self.tokenizer), self.backend, self.threads, progress
        ):
            names = [_labelled(m, window, encoded) for m in within(window, findings.names)]
            anaphors = within(window, findings.anaphors) if settings.anaphors else []
            if len(names) > 1:
                mentions = names + anaphors
                phrases = [replace(m.phrase, label=max(m.phrase.label, 0)) for m in mentions]
                inputs = {
                    "states": encoded["states"],
                    **mention_inputs(phrases, offset=window.start),
                }
                seen = list(map(Embedded, mentions, self.backend.run("embed", inputs)["vectors"]))
                self._relate(
                    findings, window, encoded["states"], seen[: len(names)], seen[len(names) :]
                )
        return findings

    def _relate(
        self,
        findings: Findings,
        window: Window,
        states: Floats,
        names: list[Embedded],
        anaphors: list[Embedded],
    ) -> None:
        sentence = findings.words.sentence[window.start : window.end]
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
                findings,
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
