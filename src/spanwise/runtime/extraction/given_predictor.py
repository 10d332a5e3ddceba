"""Runs a `relations` model, which relates given entities as CorefBERT or ATLOP does."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from spanwise.arrays import Arrays
from spanwise.decoding.layout import entity_groups, membership
from spanwise.decoding.phrases import Phrase
from spanwise.document import Document
from spanwise.runtime.extraction.findings import Findings
from spanwise.runtime.extraction.given_entities import given_findings, within
from spanwise.runtime.extraction.graph_settings import GraphSettings
from spanwise.runtime.extraction.relation_predictor import RelationPredictor
from spanwise.runtime.extraction.windows import Progress
from spanwise.runtime.threads import ordered_map
from spanwise.text.segmentation import Segmentation
from spanwise.text.subwords import Subwords, SubwordTokenizer
from spanwise.text.windows import Window

Head = Literal["atlop", "corefbert"]

DISTANCE_BUCKETS = 20


class GivenSettings(GraphSettings, frozen=True, kw_only=True):
    head: Head

    @property
    def stages(self) -> list[str]:
        return ["encode", "relate"]

    def subwords(
        self, tokenizer: SubwordTokenizer, words: Segmentation, names: Sequence[Phrase]
    ) -> Subwords:
        """ATLOP puts a star before and after each mention."""
        spans = [(name.first, name.last) for name in names if self.head == "atlop"]
        return tokenizer.split(words).marked(spans, tokenizer.star_id)


class GivenPredictor(RelationPredictor[GivenSettings]):
    def read_given(self, document: Document, progress: Progress | None = None) -> Findings:
        findings, windowing = (
            given_findings(document, self.settings),
            self.settings.windowing(self.tokenizer),
        )
        subwords = self.settings.subwords(
            self.tokenizer, findings.words, [m.phrase for m in findings.names]
        )
        windows = [
            w for w in windowing.plan(findings.words, subwords) if within(w, findings.names)[1:]
        ]

        def encode(window: Window) -> Arrays:
            inputs = windowing.inputs(subwords, window)
            phrases = [name.phrase for name in within(window, findings.names)]
            inputs |= mention_subwords(phrases, inputs, offset=window.start)
            return inputs | self.backend.run("encode", inputs)

        threads = self.threads if len(windows) > 1 else 1
        for window, encoded in zip(
            windows, ordered_map(encode, windows, threads=threads), strict=True
        ):
            names = within(window, findings.names)
            for group in entity_groups([name.entity for name in names]):
                order, layout = entity_inputs([name.entity for name in names], encoded, group)
                logits = self.backend.run("relate", encoded | layout)["relation_logits"]
                self.record(findings, window, names[group], order, logits)
        if progress:
            progress(len(document.text))
        return findings


def mention_subwords(names: Sequence[Phrase], inputs: Arrays, *, offset: int) -> Arrays:
    return {
        "mention_starts": inputs["first_pieces"][[name.first - offset for name in names]],
        "mention_ends": inputs["last_pieces"][[name.last - offset for name in names]],
    }


def entity_inputs(
    entities: Sequence[int], subwords: Arrays, group: slice
) -> tuple[list[int], Arrays]:
    """The entities of a group of the window's mentions, and the arrays that describe them.

    The distance is CorefBERT's: the signed logarithm of the subwords between the first mentions.
    """
    order, own = membership(entities[group])
    member = np.zeros((len(order), len(entities)), dtype=np.float32)
    member[:, group] = own
    starts = subwords["mention_starts"][member.argmax(axis=1)]
    gaps = starts[:, None] - starts
    buckets = np.sign(gaps) * np.minimum(np.frexp(abs(gaps))[1], DISTANCE_BUCKETS // 2 - 1)
    return order, {"membership": member, "distances": DISTANCE_BUCKETS // 2 + buckets}
