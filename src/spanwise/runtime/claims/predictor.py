"""Judge claims and find types: a passage's queries in one pass, then the likely claims singly."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from spanwise.arrays import Arrays, Floats, Ints
from spanwise.decoding.matches import Match, ranked_matches, resolve_labels
from spanwise.decoding.mentions import candidate_spans
from spanwise.runtime.backend import Backend
from spanwise.runtime.claims.packs import joined, pack, query_tokens
from spanwise.runtime.claims.settings import ClaimSettings, type_query, typing_claim
from spanwise.text.segmentation import Segmentation, segment
from spanwise.text.subwords import SubwordTokenizer
from spanwise.text.windows import Window

_QUERIES_PER_CALL = 64  # bounds the memory of a passage that is dense with names
_CONTEXT = 40  # words on each side of a span, at least, that a claim about its type is read with


@dataclass(frozen=True, slots=True)
class ClaimPredictor:
    """Queries are sorted before they are packed, so their order never changes a score."""

    settings: ClaimSettings
    tokenizer: SubwordTokenizer
    backend: Backend

    def screen(self, text: str, claims: Iterable[str]) -> dict[str, float]:
        """Each claim's probability from the packed pass alone, which is quick."""
        distinct = sorted(set(claims))
        scores = self._scores(text, [[claim] for claim in distinct], confirming=False)
        return dict(zip(distinct, scores, strict=True))

    def judge(self, text: str, claims: Iterable[str], *, prior: float = 0.0) -> dict[str, float]:
        """The probability that the text states each claim. In a long one the best window counts.

        `prior` is added to each logit, for claims of a kind that seldom holds.
        """
        distinct = sorted(set(claims))
        scores = self.judge_facts(text, [[claim] for claim in distinct], prior=prior)
        return dict(zip(distinct, scores, strict=True))

    def judge_facts(
        self, text: str, facts: Sequence[Sequence[str]], *, prior: float = 0.0
    ) -> list[float]:
        """As `judge`, for facts that each have several wordings, of which the likeliest counts."""
        return self._scores(text, facts, confirming=True, prior=prior)

    def packed_logits(self, words: Segmentation, claims: Sequence[str]) -> Floats:
        """(window, claim), from one pass over each window."""
        queries = [query_tokens(self.tokenizer, claim) for claim in claims]
        passes = (self._encode(inputs["piece_ids"], queries) for _, inputs in self._windows(words))
        return np.array([np.concatenate([e["query_logits"] for e in own]) for own in passes])

    def joint_logits(self, words: Segmentation, claims: Sequence[str]) -> Floats:
        """(window, claim): each claim read jointly with each window, as in plain NLI."""
        queries = [query_tokens(self.tokenizer, claim) for claim in claims]
        passages = (inputs["piece_ids"] for _, inputs in self._windows(words))
        return np.array([[self._joint_logit(p, query) for query in queries] for p in passages])

    def find(self, words: Segmentation, types: Mapping[str, str]) -> list[Match]:
        """The spans of each type, given as {name: description}. One span may have several."""
        return self._spans(words, types, self.settings.span_threshold)

    def find_confirmed(self, words: Segmentation, types: Mapping[str, str]) -> list[Match]:
        """As `find`, where a claim about each likely span's type has half the say.

        Such a claim holds too easily to raise a span's score, so a span keeps the lower of the two.
        """
        likely = self._spans(words, types, self.settings.candidate_threshold)
        return [
            replace(match, logit=min(match.logit, mean))
            for match, claimed in zip(likely, self.typing_logits(words, likely), strict=True)
            if expit(mean := (match.logit + claimed) / 2) >= self.settings.min_score
        ]

    def typing_logits(self, words: Segmentation, matches: Sequence[Match]) -> list[float]:
        """For each match, that of the claim "SPAN is a LABEL" against its sentence."""
        asked: defaultdict[str, dict[int, str]] = defaultdict(dict)
        for index, match in enumerate(matches):
            span = words.characters(match.first, match.last)
            name = " ".join(words.text[span.start : span.end].split())
            asked[_context(words, match)][index] = typing_claim(name, match.label)
        logits = [0.0] * len(matches)
        for text, claims in asked.items():
            scores = self.judge(text, claims.values())
            for index, claim in claims.items():
                logits[index] = float(logit(scores[claim]))
        return logits

    def _spans(
        self, words: Segmentation, types: Mapping[str, str], threshold: float
    ) -> list[Match]:
        names = sorted(types)
        queries = [query_tokens(self.tokenizer, type_query(name, types[name])) for name in names]
        floor = logit(threshold)
        found: dict[str, list[Match]] = {name: [] for name in names}
        for window, inputs in self._windows(words):
            sentence = words.sentence[window.start : window.end]
            candidates = candidate_spans(sentence, self.settings.longest_span)
            candidates[: window.own_start - window.start] = False
            candidates[window.own_end - window.start :] = False
            logits = np.concatenate(
                [
                    self.backend.run("spans", inputs | encoded)["span_logits"]
                    for encoded in self._encode(inputs["piece_ids"], queries)
                ]
            )
            for name, scores in zip(names, logits, strict=True):
                matches = ranked_matches(
                    scores, candidates, relevance=0, offset=window.start, floor=floor
                )
                found[name] += (replace(match, label=name) for match in matches)
        return [match for name in names for match in resolve_labels(found[name], nested=False)]

    def _scores(
        self, text: str, facts: Sequence[Sequence[str]], *, confirming: bool, prior: float = 0.0
    ) -> list[float]:
        if not facts:
            return []
        claims = sorted({claim for fact in facts for claim in fact}, key=lambda c: (len(c), c))
        number = {claim: index for index, claim in enumerate(claims)}
        queries = [query_tokens(self.tokenizer, claim) for claim in claims]
        least, most = logit([self.settings.screen_threshold, self.settings.sure_threshold]) - prior
        best: Floats = np.full(len(facts), -np.inf)
        for _, inputs in self._windows(segment(text)):
            passage = inputs["piece_ids"]
            logits = np.concatenate([e["query_logits"] for e in self._encode(passage, queries)])
            chosen = [max(sorted(map(number.__getitem__, f)), key=logits.item) for f in facts]
            for index in set(chosen):
                if confirming and least < logits[index] < most:
                    logits[index] = (logits[index] + self._joint_logit(passage, queries[index])) / 2
            best = np.maximum(best, logits[chosen])
        return [float(score) for score in expit(best + prior + self.settings.bias)]

    def _joint_logit(self, passage: Ints, claim: Ints) -> float:
        inputs = pack(joined(passage, claim), [claim[:0]])  # the graph needs one query
        return float(self.backend.run("encode", inputs)["passage_logit"][0])

    def _encode(self, passage: Ints, queries: Sequence[Ints]) -> Iterator[Arrays]:
        for start in range(0, len(queries), _QUERIES_PER_CALL):
            yield self.backend.run("encode", pack(passage, queries[start:][:_QUERIES_PER_CALL]))

    def _windows(self, words: Segmentation) -> Iterator[tuple[Window, Arrays]]:
        windowing, subwords = self.settings.windowing(self.tokenizer), self.tokenizer.split(words)
        for window in windowing.plan(words, subwords):
            yield window, windowing.inputs(subwords, window)


def _context(words: Segmentation, match: Match) -> str:
    """Its sentence, or of a very long one a stretch that its neighbours mostly share."""
    start = words.sentence_starts[words.sentence[match.first]]
    end = words.sentence_starts[words.sentence[match.last] + 1]
    first = max(int(start), (match.first // _CONTEXT - 1) * _CONTEXT)
    last = min(int(end), (match.last // _CONTEXT + 2) * _CONTEXT) - 1
    span = words.characters(first, last)
    return words.text[span.start : span.end]
