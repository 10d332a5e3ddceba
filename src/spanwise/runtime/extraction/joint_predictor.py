"""The five settings of Xu and Choi 2022, from left to right over a text's windows."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from spanwise.arrays import Arrays, Floats, Ints
from spanwise.decoding.candidates import join_candidates, keep_candidates, mention_logits
from spanwise.decoding.compatibility import graph_distances, neighbours
from spanwise.decoding.layout import entity_groups, membership
from spanwise.decoding.mentions import candidate_spans
from spanwise.decoding.phrases import Phrase
from spanwise.document import Document
from spanwise.runtime.extraction.findings import Findings, FoundMention, inside
from spanwise.runtime.extraction.given_entities import given_findings, within
from spanwise.runtime.extraction.graph_settings import GraphSettings, JointSettings
from spanwise.runtime.extraction.relation_predictor import RelationPredictor
from spanwise.runtime.extraction.windows import Progress, encoded_windows
from spanwise.text.windows import Window

_REACH = 512  # the mentions of earlier windows that a candidate can link to
_LEAST_SCORE = 1e-4  # a link can make a mention of a span that is scored as none


@dataclass(frozen=True, slots=True)
class _Antecedent:
    entity: int
    logit: float
    vector: Floats


class JointPredictor(RelationPredictor[GraphSettings]):
    """A window's nodes are the mentions of its context, and then its own candidates."""

    @property
    def _joint(self) -> JointSettings:
        assert self.settings.joint
        return self.settings.joint

    def read(self, text: str, progress: Progress | None = None) -> Findings:
        findings, n_entities = Findings(self.settings.words(text)), 0
        recent: deque[_Antecedent] = deque(maxlen=_REACH)  # one for each of the latest names
        for window, states in self._windows(findings, progress):
            old = inside(window, findings.names)
            spans, span_logits = self._candidates(findings, window, states)
            nodes = np.concatenate([word_spans(old, window), spans])
            logits, embedded = mention_logits(span_logits), self._embed(states, nodes)
            vectors = embedded["vectors"][len(old) :]
            links = self._links(recent, vectors, logits)
            if self._joint.setting == "gc" and "mention_margins" in embedded:
                self._subtract_distances(links[:, -len(nodes) :], embedded)

            known = [antecedent.entity for antecedent in recent]
            entities = join_candidates(known, logits, links, n_entities=n_entities)
            n_entities = max([n_entities, *(entity + 1 for entity in entities.values())])
            new = []
            for index, entity in entities.items():
                recent.append(_Antecedent(entity, logits[index], vectors[index].copy()))
                span = spans[index] + window.start
                new.append(_found(findings, span, span_logits[index], entity))
            findings.names += new
            rows = [*range(len(old)), *(len(old) + index for index in entities)]
            self._relate(findings, window, states, old + new, embedded, np.array(rows, np.int64))
        return findings

    def read_given(self, document: Document, progress: Progress | None = None) -> Findings:
        findings = given_findings(document, self.settings)
        for window, states in self._windows(findings, progress):
            if names := within(window, findings.names):
                embedded = self._embed(states, word_spans(names, window))
                self._relate(findings, window, states, names, embedded, np.arange(len(names)))
        return findings

    def _windows(
        self, findings: Findings, progress: Progress | None
    ) -> Iterator[tuple[Window, Floats]]:
        windowing, segment = self.settings.windowing(self.tokenizer), self._joint.segment
        for window, encoded in encoded_windows(
            findings.words, windowing, self.backend, self.threads, progress, segment=segment
        ):
            yield window, encoded["states"]

    def _candidates(
        self, findings: Findings, window: Window, states: Floats
    ) -> tuple[Ints, Floats]:
        """The kept spans, in the window's words, and their logits of none and of each label."""
        settings, logits = (
            self.settings,
            self.backend.run("detect", {"states": states})["span_logits"],
        )
        self.check_shape(logits.shape[1:], (settings.longest_span, 1 + len(settings.entity_labels)))
        allowed = candidate_spans(
            findings.words.cell[window.start : window.end], settings.longest_span
        )
        allowed[: window.own_start - window.start] = allowed[window.own_end - window.start :] = (
            False
        )
        taken = word_spans(findings.names[-(settings.longest_span**2) :], window)
        spans = keep_candidates(logits, allowed, per_word=self._joint.spans_per_word, taken=taken)
        return spans, logits[spans[:, 0], spans[:, 1] - spans[:, 0]]

    def _embed(self, states: Floats, spans: Ints) -> Arrays:
        return self.backend.run("embed", {"states": states, **span_words(spans)})

    def _links(self, recent: Sequence[_Antecedent], vectors: Floats, logits: Floats) -> Floats:
        """(new, recent + new)"""
        inputs = {
            "vectors": np.vstack([*(earlier.vector for earlier in recent), vectors]),
            "mention_logits": np.r_[[earlier.logit for earlier in recent], logits].astype(
                np.float32
            ),
        }
        return self.backend.run("link", inputs)["link_logits"][len(recent) :]

    def _subtract_distances(self, links: Floats, embedded: Arrays) -> None:
        """`links` is (new, node). A distance only lowers a score, so those below zero need none."""
        joint, margins = self._joint, embedded["mention_margins"]
        random = np.random.default_rng(len(margins))  # the same text must give the same result
        chosen = neighbours(margins, joint.neighbour_count(len(margins)), joint.pruning, random)
        pairs = np.argwhere(links > 0)
        nodes = pairs + len(margins) - np.array(links.shape)
        distances = graph_distances(margins[:, chosen] * embedded["relation_weights"], nodes)
        links[pairs[:, 0], pairs[:, 1]] -= joint.compatibility_scale * distances

    def _relate(
        self,
        findings: Findings,
        window: Window,
        states: Floats,
        names: list[FoundMention],
        embedded: Arrays,
        rows: Ints,
    ) -> None:
        """`rows` are the names' places among the nodes that were embedded."""
        if not self.settings.relation_types:
            return
        for group in entity_groups([name.entity for name in names]):
            order, member = membership([name.entity for name in names[group]])
            if self._joint.scores_mentions:
                means = (member / member.sum(axis=1, keepdims=True)).astype(np.float32)
                margins = embedded["mention_margins"][np.ix_(rows[group], rows[group])]
                logits = means @ np.tensordot(means, margins, axes=1)
            else:
                spans = span_words(word_spans(names[group], window))
                inputs = {"states": states, "membership": member.astype(np.float32), **spans}
                logits = self.backend.run("relate", inputs)["relation_logits"]
            self.record(findings, window, names[group], order, logits)


def word_spans(mentions: Sequence[FoundMention], window: Window) -> Ints:
    spans = [(mention.phrase.first, mention.phrase.last) for mention in mentions]
    return np.array(spans, dtype=np.int64).reshape(-1, 2) - window.start


def span_words(spans: Ints) -> Arrays:
    return {"first_words": spans[:, 0].copy(), "last_words": spans[:, 1].copy()}


def _found(findings: Findings, span: Ints, logits: Floats, entity: int) -> FoundMention:
    probabilities = np.exp(logits - np.logaddexp.reduce(logits))[1:]
    score = float(np.clip(probabilities.sum(), _LEAST_SCORE, 1))
    phrase = Phrase.at(findings.words, int(span[0]), int(span[1]), int(logits[1:].argmax()))
    return FoundMention(phrase, entity, score, probabilities)
