"""Coarse-to-fine coreference from left to right: a window's spans choose among earlier spans."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from spanwise.arrays import Arrays, Floats, Ints
from spanwise.decoding import pruning
from spanwise.decoding.mentions import sigmoid
from spanwise.document import UNTYPED, Document, Entity, Mention, best_name
from spanwise.runtime.backend import Backend
from spanwise.runtime.extraction.coref_settings import CorefSettings
from spanwise.runtime.extraction.graph_settings import RelationType
from spanwise.runtime.extraction.predictor import Selection
from spanwise.runtime.extraction.windows import Progress, encoded_windows
from spanwise.text.english.kinds import guess_kind
from spanwise.text.segmentation import Segmentation, segment
from spanwise.text.speakers import speaker_numbers
from spanwise.text.subwords import SubwordTokenizer
from spanwise.text.windows import Window

_DIGITS = 4


@dataclass(slots=True)
class _Span:
    first: int
    last: int
    score: float  # that it belongs to its chain, or if it is the first, that it is a mention
    chain: int  # the index of the chain's first span


@dataclass(frozen=True, slots=True)
class CorefPredictor:
    """Holds no state of a text, so threads can share it."""

    settings: CorefSettings
    tokenizer: SubwordTokenizer
    backend: Backend
    threads: int = 1
    name: str = "in training"

    entity_labels: ClassVar[Sequence[str]] = (UNTYPED,)
    relation_types: ClassVar[Sequence[RelationType]] = ()
    min_score: ClassVar[float] = 0.5

    def extract(
        self, source: Document, selection: Selection, progress: Progress | None = None
    ) -> Document:
        return self.read(source, progress)

    def relate(
        self, source: Document, selection: Selection, progress: Progress | None = None
    ) -> Document:
        return replace(source, relations=[])

    def read(self, source: Document, progress: Progress | None = None) -> Document:
        settings, words = self.settings, segment(source.text)
        speakers = speaker_numbers(source, words.starts)
        found: list[_Span] = []
        recent: Arrays = {}  # a row for each span in reach
        windows = encoded_windows(
            words, settings.windowing(self.tokenizer), self.backend, self.threads, progress
        )
        for number, (window, encoded) in enumerate(windows):
            new = self._kept_spans(words, window, encoded, recent.get("spans"))
            n_new = len(new["spans"])
            new |= {"speakers": speakers[new["spans"][:, 0]], "windows": np.full(n_new, number)}
            recent = {key: array[-settings.reach :] for key, array in recent.items()}
            for key, array in new.items():
                _extend(recent, key, array)
            antecedents, logits = self._antecedents(recent, n_new, settings.genre(source))
            _link(found, new, antecedents + len(found) + n_new - len(recent["spans"]), logits)
        entities = _entities(found, words, singletons=settings.singletons)
        return replace(source, entities=entities, relations=[], unlabelled=frozenset())

    def _kept_spans(
        self, words: Segmentation, window: Window, encoded: Arrays, earlier: Ints | None
    ) -> Arrays:
        spans = pruning.window_spans(words, window, self.settings.longest_span)
        states = {"states": encoded["states"]}
        inputs = pruning.span_inputs(spans, window, encoded)
        logits = self.backend.run("detect", states | inputs)["mention_logits"]
        taken = () if earlier is None else earlier[earlier[:, 1] >= window.own_start]
        kept = pruning.prune_spans(spans, logits, self.settings.spans_to_keep(window), taken=taken)
        inputs = {key: array[kept] for key, array in inputs.items()}
        vectors = self.backend.run("embed", states | inputs)["vectors"]
        return {"spans": spans[kept], "mention_logits": logits[kept], "vectors": vectors}

    def _antecedents(self, recent: Arrays, n_new: int, genre: int) -> tuple[Ints, Floats]:
        """The choices of each of the last `n_new` spans, and their logits."""
        settings, run, vectors = self.settings, self.backend.run, recent["vectors"]
        inputs = pruning.coarse_inputs(len(vectors), first_new=len(vectors) - n_new)
        inputs |= {"vectors": vectors, "mention_logits": recent["mention_logits"]}
        coarse = run("coarse", inputs)["coarse_logits"]
        best, penalty = pruning.prune_antecedents(
            coarse, settings.antecedents, reach=settings.reach
        )
        coarse = np.take_along_axis(coarse, best, axis=1) + penalty
        features = pruning.fine_inputs(
            best, speakers=recent["speakers"], windows=recent["windows"], genre=genre
        )
        # Most spans in reach are nobody's choice, and the fine stage need not see them.
        used = np.union1d(best, features["anaphors"])
        pairs = {key: np.searchsorted(used, features[key]) for key in ("anaphors", "antecedents")}
        logits = coarse + run("fine", features | pairs | {"vectors": vectors[used]})["fine_logits"]
        for order in range(1, settings.order):
            refined = run("refine", pairs | {"vectors": vectors[used], "logits": logits})
            vectors = _extend(recent, f"vectors {order}", refined["refined"])
            fine = run("fine", features | pairs | {"vectors": vectors[used]})
            logits = coarse + fine["fine_logits"]
        return best, logits


def _extend(table: Arrays, key: str, rows: Floats) -> Floats:
    table[key] = np.concatenate([table[key], rows]) if key in table else rows
    return table[key]


def _link(found: list[_Span], new: Arrays, antecedents: Ints, logits: Floats) -> None:
    """Each span joins its best antecedent's chain, unless "none", whose logit is 0, is better."""
    probabilities = np.exp(logits - np.logaddexp.reduce(logits, axis=1, initial=0, keepdims=True))
    is_mention = sigmoid(new["mention_logits"])
    for row, (first, last) in enumerate(new["spans"].tolist()):
        span = _Span(first, last, float(is_mention[row]), len(found))
        if logits[row].max() > 0:
            possible = np.isfinite(logits[row])
            chains = np.array([found[index].chain for index in antecedents[row, possible]])
            span.chain = int(chains[logits[row, possible].argmax()])
            span.score = min(float(probabilities[row, possible][chains == span.chain].sum()), 1.0)
        found.append(span)


def _entities(found: list[_Span], words: Segmentation, *, singletons: bool) -> list[Entity]:
    chains: dict[int, list[_Span]] = {}
    for span in found:
        chains.setdefault(span.chain, []).append(span)
    entities: list[Entity] = []
    for chain in chains.values():
        if len(chain) > 1 or (singletons and chain[0].score > 0.5):
            mentions = [_mention(span, words) for span in chain]
            entities.append(Entity(len(entities), best_name(mentions), UNTYPED, mentions))
    return entities


def _mention(span: _Span, words: Segmentation) -> Mention:
    place = words.characters(span.first, span.last)
    text = words.text[place.start : place.end]
    return Mention(place.start, place.end, text, guess_kind(text), round(span.score, _DIGITS))
