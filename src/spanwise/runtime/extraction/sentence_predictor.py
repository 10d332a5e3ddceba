"""Runs a `sentence-relations` model: one class for each pair of mentions in a sentence."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, permutations
from typing import Literal

import numpy as np

from spanwise.arrays import Arrays, Floats, Ints
from spanwise.decoding.relations import RelationCandidate
from spanwise.document import Document
from spanwise.errors import DataError
from spanwise.runtime.extraction.findings import Findings, FoundMention
from spanwise.runtime.extraction.given_entities import UNKNOWN_LABEL, given_findings
from spanwise.runtime.extraction.graph_settings import GraphSettings
from spanwise.runtime.extraction.relation_predictor import RelationPredictor
from spanwise.runtime.extraction.windows import Progress
from spanwise.runtime.threads import ordered_map
from spanwise.text.subwords import Subwords, SubwordTokenizer

FeatureMode = Literal["ner", "ner_text", "text", "text_ner"]

N_BRACKETS = 4  # marks 1 to 4 open and close the subject and the object; the types' follow
_NEAREST_MENTIONS = 32  # on each side, so that a list without stops stays linear
_SUREST_LOGIT = 30.0


class SentenceSettings(GraphSettings, frozen=True, kw_only=True):
    """Class 0 is no relation. Each other is a relation type, from object to subject if true."""

    feature_mode: FeatureMode
    classes: list[tuple[int, bool]]
    negative_label: str
    subject_first: bool  # in every training record, so the other order was never learned
    spells_direction: bool  # as SemEval's labels do

    @property
    def stages(self) -> list[str]:
        return ["classify"]

    @property
    def n_marks(self) -> int:
        return 1 + N_BRACKETS + 2 * len(self.entity_labels)

    def unknown_types(self, documents: Iterable[Document]) -> list[str]:
        """Those that it has no mark for, in a mode that reads types."""
        types = {entity.label for document in documents for entity in document.entities}
        return [] if self.feature_mode == "text" else sorted(types - set(self.entity_labels))


@dataclass(frozen=True, slots=True)
class _Run:
    """Subwords of the text, or one subword that stands for a learned mark."""

    ids: Ints
    cases: Ints
    mark: int = 0

    def __getitem__(self, part: slice) -> "_Run":
        return _Run(self.ids[part], self.cases[part], self.mark)


def pair_inputs(
    settings: SentenceSettings,
    tokenizer: SubwordTokenizer,
    subwords: Subwords,
    extent: tuple[int, int],
    pair: tuple[FoundMention, FoundMention],
) -> Arrays:
    """SpanBERT's input for a subject and an object, within the words of `extent`.

    If it is too long for the window, the text furthest from both mentions is left out.
    """
    frame, mode = tokenizer.frame, settings.feature_mode

    def text(start: int, end: int) -> _Run:
        return _Run(subwords.ids[start:end], subwords.cases[start:end])

    def special(ids: Ints, mark: int = 0) -> _Run:
        return _Run(ids, 0 * ids, mark)

    def marked(mark: int) -> _Run:
        return special(np.array([tokenizer.star_id]), mark)

    places, inline, appended = [], [], []
    for role, mention in enumerate(pair):
        phrase = mention.phrase
        places.append((int(subwords.first[phrase.first]), int(subwords.last[phrase.last]) + 1))
        words = text(*places[-1])[: settings.window // 8]
        known = phrase.label != UNKNOWN_LABEL
        kind = marked(1 + N_BRACKETS + 2 * phrase.label + role if known else 0)
        bracketed = [marked(1 + 2 * role), words, marked(2 + 2 * role)]
        inline.append([kind] if mode.startswith("ner") else bracketed)
        if "_" in mode:
            appended += [special(tokenizer.separator), words if mode == "ner_text" else kind]

    early, late = sorted(range(2), key=places.__getitem__)
    before = text(subwords.first[extent[0]], places[early][0])
    between = text(places[early][1], places[late][0])
    after = text(max(end for _, end in places), subwords.last[extent[1]] + 1)
    fixed = [special(frame.prefix), *inline[0], *inline[1], *appended, special(frame.suffix)]
    room = max(settings.window - sum(len(run.ids) for run in fixed), 0)
    reach = _reach([len(run.ids) for run in (before, between, after)], room)
    middle = [between]
    if len(between.ids) > 2 * reach:
        middle = [between[:reach], between[len(between.ids) - reach :]]
    runs = [fixed[0], before[max(len(before.ids) - reach, 0) :], *inline[early], *middle]
    runs += [*inline[late], after[:reach], *appended, fixed[-1]]
    return {
        "piece_ids": np.concatenate([run.ids for run in runs]),
        "piece_cases": np.concatenate([run.cases for run in runs]),
        "piece_marks": np.concatenate([np.full(len(run.ids), run.mark) for run in runs]),
    }


def marked_pair_inputs(
    document: Document, settings: SentenceSettings, tokenizer: SubwordTokenizer
) -> Arrays:
    """As `pair_inputs`, for a data set's record: its whole text, and its two entities in order."""
    findings = given_findings(document, settings)
    by_id = {mention.entity: mention for mention in findings.names}
    if len(by_id) != 2:
        raise DataError("the subject or the object covers no word.")
    subject, other = (by_id[entity.id] for entity in document.entities)
    subwords, extent = tokenizer.split(findings.words), (0, len(findings.words) - 1)
    return pair_inputs(settings, tokenizer, subwords, extent, (subject, other))


def _reach(lengths: list[int], room: int) -> int:
    """The most tokens on each side of each mention that fit, given the three stretches of text."""
    reaches = np.arange(room + 1)[:, None] * [1, 2, 1]
    return int(np.flatnonzero(np.minimum(reaches, lengths).sum(axis=1) <= room)[-1])


class SentencePredictor(RelationPredictor[SentenceSettings]):
    def read_given(self, document: Document, progress: Progress | None = None) -> Findings:
        if unknown := self.settings.unknown_types([document]):
            raise DataError(
                f"The model reads entities' types, and {unknown[0]!r} is none of its own: "
                f"{', '.join(self.settings.entity_labels)}."
            )
        findings = given_findings(document, self.settings)
        words, subwords = findings.words, self.tokenizer.split(findings.words)

        def relate(pair: tuple[FoundMention, FoundMention]) -> list[RelationCandidate]:
            ends = [mention.phrase.last for mention in pair]
            sentences = [pair[0].phrase.sentence, words.sentence[max(ends)] + 1]
            first, end = words.sentence_starts[sentences].tolist()
            inputs = pair_inputs(self.settings, self.tokenizer, subwords, (first, end - 1), pair)
            return list(self._candidates(pair, self.logits(inputs), (first, end - 1)))

        for candidates in ordered_map(relate, self._pairs(findings), threads=self.threads):
            findings.add(candidates)
        if progress:
            progress(len(document.text))
        return findings

    def logits(self, inputs: Arrays) -> Floats:
        logits = self.backend.run("classify", inputs)["class_logits"]
        self.check_shape(logits.shape, (1 + len(self.settings.classes),))
        return logits

    def _pairs(self, findings: Findings) -> Iterator[tuple[FoundMention, FoundMention]]:
        in_order = self.settings.subject_first
        mentions = sorted(findings.names + findings.anaphors, key=lambda m: m.phrase.first)
        for _, sentence in groupby(mentions, key=lambda mention: mention.phrase.sentence):
            found = list(sentence)
            for index, early in enumerate(found):
                for late in found[index + 1 : index + 1 + _NEAREST_MENTIONS]:
                    if early.entity != late.entity:
                        yield from [(early, late)] if in_order else permutations((early, late), 2)

    def _candidates(
        self, pair: tuple[FoundMention, FoundMention], logits: Floats, sentence: tuple[int, int]
    ) -> Iterator[RelationCandidate]:
        best = int(logits.argmax())
        if best:
            relation, backwards = self.settings.classes[best - 1]
            head, tail = (mention.entity for mention in (pair[::-1] if backwards else pair))
            odds = min(logits[best] - np.logaddexp.reduce(np.delete(logits, best)), _SUREST_LOGIT)
            yield RelationCandidate(head, tail, relation, float(odds), 1.0, (sentence,))
