"""A text's mentions and their entities, a window at a time: first the names, then the anaphors."""

from dataclasses import replace

import numpy as np

from spanwise.arrays import Arrays, Floats
from spanwise.decoding.anaphors import find_nominals, find_pronouns, in_reading_order
from spanwise.decoding.antecedents import reference_inputs
from spanwise.decoding.chains import EntityMemory, link_confidences
from spanwise.decoding.mentions import MentionDecoder, ScoredSpan, candidate_spans, without_emoji
from spanwise.decoding.names import link_inputs
from spanwise.decoding.phrases import Phrase, mention_inputs
from spanwise.decoding.references import Referents
from spanwise.decoding.syntax import disjoint_mentions
from spanwise.decoding.values import with_whole_values
from spanwise.runtime.backend import Backend
from spanwise.runtime.extraction.findings import Embedded, Findings, FoundMention, inside
from spanwise.runtime.extraction.graph_settings import GraphSettings
from spanwise.text.windows import Window


class ChainBuilder:
    """Adds to one reading. Its work for a window does not grow with the text."""

    def __init__(self, settings: GraphSettings, backend: Backend, findings: Findings) -> None:
        self._settings, self._backend, self._reading = settings, backend, findings
        self._decoder = MentionDecoder(
            findings.words.forms, settings.mention_threshold, settings.repeat_threshold
        )
        self._memory = EntityMemory(settings.decoding)
        self._referents = Referents(settings.person_label, settings.decoding)
        self._latest: dict[int, Embedded] = {}  # of named entities, the most recent last

    def read(self, window: Window, encoded: Arrays) -> tuple[list[Embedded], list[Embedded]]:
        """The window's names and the anaphors of named entities, for relating them."""
        findings, words = self._reading, self._reading.words
        old_names, old_anaphors = inside(window, findings.names), inside(window, findings.anaphors)
        spans = self._find_names(window, encoded["span_logits"])
        new_names = [
            Phrase.at(words, s.first, s.last, int(s.probabilities.argmax())) for s in spans
        ]
        phrases = [mention.phrase for mention in old_names] + new_names
        new_anaphors = self._find_anaphors(window, encoded, phrases)
        if not new_names and not new_anaphors:
            return [], []
        everything = [*phrases, *(mention.phrase for mention in old_anaphors), *new_anaphors]
        inputs = {"states": encoded["states"], **mention_inputs(everything, offset=window.start)}
        vectors = self._backend.run("embed", inputs)["vectors"]

        entities = self._link(
            window, phrases, [m.entity for m in old_names], vectors[: len(phrases)]
        )
        found = [
            FoundMention(name, entity, span.score, span.probabilities)
            for name, entity, span in zip(new_names, entities, spans, strict=True)
        ]
        findings.names += found
        known = list(map(Embedded, old_names + found + old_anaphors, vectors))
        findings.anaphors += (resolved := self._refer(known, new_anaphors, vectors[len(known) :]))
        seen = known + list(map(Embedded, resolved, vectors[len(known) :]))

        threshold = self._settings.reference_threshold
        names, anaphors = seen[: len(phrases)], seen[len(phrases) :]
        anaphors = [a for a in anaphors if a.mention.entity >= 0 and a.mention.score >= threshold]
        self._keep_latest(names + anaphors)
        return self._with_stand_ins(names, anaphors)

    def _find_names(self, window: Window, logits: Floats) -> list[ScoredSpan]:
        findings, words, settings = self._reading, self._reading.words, self._settings
        candidates = candidate_spans(words.cell[window.start : window.end], settings.longest_span)
        # The last window's final mention may reach into this window's own words.
        free = max(window.own_start, findings.names[-1].phrase.last + 1 if findings.names else 0)
        candidates[: free - window.start] = False
        spans = self._decoder.decode(logits, candidates, offset=window.start)
        if settings.decoding.whole_values:
            spans = with_whole_values(spans, words, range(free, window.end), settings.entity_labels)
        return without_emoji((s for s in spans if s.first < window.own_end), words.forms)

    def _find_anaphors(self, window: Window, encoded: Arrays, names: list[Phrase]) -> list[Phrase]:
        if not self._settings.anaphors:
            return []
        words, own = self._reading.words, range(window.own_start, window.own_end)
        taken = [mention.phrase for mention in self._reading.names[-1:]] + names
        pronouns = find_pronouns(words, own, taken)
        logits = encoded["description_logits"][own.start - window.start : own.stop - window.start]
        threshold = self._settings.decoding.nominal_threshold
        nominals = find_nominals(words, own, logits, taken + pronouns, threshold)
        return in_reading_order(pronouns + nominals)

    def _link(
        self, window: Window, names: list[Phrase], context_entities: list[int], vectors: Floats
    ) -> list[int]:
        new, new_vectors = names[len(context_entities) :], vectors[len(context_entities) :]
        if not new:
            return []
        recalled = self._memory.recall(new, before=window.start)
        names = [mention.name for mention in recalled] + names
        known = [mention.entity for mention in recalled] + context_entities
        logits = np.zeros((len(names), len(names)), dtype=np.float32)
        if len(names) > 1:
            pairs = link_inputs(names, first_new=len(known))
            vectors = np.vstack([*(mention.vector for mention in recalled), vectors])
            scores = self._backend.run("link", {"vectors": vectors, **pairs})["link_logits"]
            logits[pairs["later"], pairs["earlier"]] = scores
        entities = self._memory.assign(names, known, logits)
        self._reading.link_confidences = link_confidences(
            names, known + entities, len(known), logits
        )
        for name, entity, vector in zip(new, entities, new_vectors, strict=True):
            self._memory.remember(name, entity, vector)
            self._referents.note(name, entity)
        return entities

    def _refer(
        self, known: list[Embedded], anaphors: list[Phrase], vectors: Floats
    ) -> list[FoundMention]:
        if not anaphors:
            return []
        present = {seen.mention.entity for seen in known}
        known = [seen for entity, seen in self._latest.items() if entity not in present] + known
        phrases = [seen.mention.phrase for seen in known] + anaphors
        entities = [seen.mention.entity for seen in known]
        pairs = reference_inputs(phrases, entities, first_new=len(known))
        logits: Floats = np.zeros(0, dtype=np.float32)
        if len(pairs["anaphors"]):
            vectors = np.vstack([*(seen.vector for seen in known), vectors])
            logits = self._backend.run("refer", {"vectors": vectors, **pairs})["reference_logits"]
        words, decoding = self._reading.words, self._settings.decoding
        disjoint = disjoint_mentions(words, phrases, decoding, first_new=len(known))
        resolved = self._referents.resolve(phrases, entities, pairs, logits, disjoint)
        return [FoundMention(a, *choice) for a, choice in zip(anaphors, resolved, strict=True)]

    def _keep_latest(self, mentions: list[Embedded]) -> None:
        for seen in sorted(mentions, key=lambda seen: seen.mention.phrase.last):
            self._latest.pop(seen.mention.entity, None)
            self._latest[seen.mention.entity] = seen
        self._latest = dict(list(self._latest.items())[-self._settings.decoding.recent_entities :])

    def _with_stand_ins(
        self, names: list[Embedded], anaphors: list[Embedded]
    ) -> tuple[list[Embedded], list[Embedded]]:
        """Where a window only says "she", her remembered name takes the first pronoun's place."""
        named, rest = {name.mention.entity for name in names}, []
        for anaphor in anaphors:
            mention = anaphor.mention
            if mention.entity in named:
                rest.append(anaphor)
                continue
            named.add(mention.entity)
            name = self._memory.first_mention(mention.entity)
            phrase = replace(mention.phrase, kind="name", words=name.name.words)
            names = [*names, Embedded(replace(mention, phrase=phrase), name.vector)]
        return sorted(names, key=lambda name: name.mention.phrase.first), rest
