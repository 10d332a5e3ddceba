"""Pre-training as the trainer sees it. An example has a record from each kind of corpus."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np
import torch
from accelerate.utils import send_to_device

from spanwise.arrays import Floats
from spanwise.corpus.prepare.passages import PreparedPassage
from spanwise.corpus.prepare.shards import Kind
from spanwise.document import Document
from spanwise.learning.pretraining.cloze import ClozeMaker
from spanwise.learning.pretraining.model import OBJECTIVES, PretrainingModel
from spanwise.learning.pretraining.objective import Tally
from spanwise.learning.pretraining.options import PretrainingOptions
from spanwise.learning.pretraining.pairs import PairMaker
from spanwise.learning.pretraining.stream import ShardStream
from spanwise.learning.task import Trainable
from spanwise.text.segmentation import segment
from spanwise.text.subwords import SubwordTokenizer

Lines = dict[Kind, bytes]

_DEV_SEED = 0  # dev has the same masks in every run
_DEV_BATCH = 4
_PASSAGES_TO_COUNT = 500


@dataclass(frozen=True, slots=True)
class Streams:
    """A smaller corpus goes round more often."""

    streams: Mapping[Kind, ShardStream]

    def __getitem__(self, place: int) -> Lines:
        return {kind: stream[place] for kind, stream in self.streams.items()}


class Pretraining(Trainable[tuple[Kind, bytes], Lines]):
    headline_metrics = (*(f"{name}_loss" for name in OBJECTIVES), "copy_accuracy", "anchor_f1")
    model: PretrainingModel

    def __init__(
        self, model: PretrainingModel, options: PretrainingOptions, text: ShardStream | None
    ) -> None:
        self.model, window = model, options.window or model.encoder.max_subwords
        self._subword_counts = _count_subwords(text, model.tokenizer)
        self._cloze = ClozeMaker(model.tokenizer, options, window, self._subword_counts)
        self._pairs = PairMaker(model.tokenizer, options, window)

    def augment(self, example: Lines, random: np.random.Generator) -> dict[Kind, Any]:
        return {kind: self._make(kind, line, random, dev=False) for kind, line in example.items()}

    def collate(self, examples: Sequence[dict[Kind, Any]]) -> dict[str, Any]:
        batches: dict[str, Any] = {
            kind: self._collate(kind, [example[kind] for example in examples])
            for kind in examples[0]
        }
        objectives = self.model.objectives.items()
        return batches | {"counts": {name: o.count(batches[o.corpus]) for name, o in objectives}}

    @torch.no_grad()
    def validate(self, records: Sequence[tuple[Kind, bytes]]) -> dict[str, float]:
        """`unigram_loss` is what knowing only the subwords' frequencies would cost."""
        model = self.model.eval()
        totals: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(2))
        sharing = replace(self.sharing, threads=1)  # these are batches already
        for tally in sharing.map(lambda pair: self._tally(*pair), self._dev_batches(records)):
            for metric, pair in tally.items():
                totals[metric] += pair
        scores = {name: float(total / count) for name, (total, count) in totals.items() if count}
        weights = model.loss_weights.items()
        return {"loss": sum(w * scores.get(f"{name}_loss", 0) for name, w in weights), **scores}

    def selection_score(self, scores: Mapping[str, float], metric: str | None) -> float:
        name = metric if metric and metric in scores else "loss"
        return -scores[name] if name.endswith("loss") else scores[name]

    def _tally(self, kind: Kind, examples: list[Any]) -> Tally:
        model, tally = self.model, Tally()
        batch = send_to_device(self._collate(kind, examples), next(model.parameters()).device)
        states = model.states(batch)
        for name, objective in model.objectives.items():
            if objective.corpus == kind:
                loss = float(objective.loss(model.encoder, states, batch))
                tally[f"{name}_loss"] = loss, objective.count(batch)
                tally |= objective.tally(model.encoder, states, batch, examples)
        if kind == "text":
            counts = self._subword_counts[batch["originals"].cpu().numpy()]
            tally["unigram_loss"] = -np.log(counts / self._subword_counts.sum()).sum(), len(counts)
        return tally

    def _dev_batches(self, records: Sequence[tuple[Kind, bytes]]) -> list[tuple[Kind, list[Any]]]:
        made: defaultdict[Kind, list[Any]] = defaultdict(list)
        for kind, line in records:
            random = np.random.default_rng([_DEV_SEED, len(made[kind])])
            made[kind].append(self._make(kind, line, random, dev=True))
        return [
            (kind, examples[start : start + _DEV_BATCH])
            for kind, examples in made.items()
            for start in range(0, len(examples), _DEV_BATCH)
        ]

    def _make(self, kind: Kind, line: bytes, random: np.random.Generator, *, dev: bool) -> Any:
        if kind == "anchors":
            return self._pairs.make(Document.from_json(line), random)
        return self._cloze.make(msgspec.json.decode(line, type=PreparedPassage), random, dev=dev)

    def _collate(self, kind: Kind, examples: Sequence[Any]) -> dict[str, Any]:
        return (self._pairs if kind == "anchors" else self._cloze).collate(examples)


def _count_subwords(text: ShardStream | None, tokenizer: SubwordTokenizer) -> Floats:
    """The subwords of a sample of the corpus. Each also has a tenth, so that none is impossible."""
    counts = np.full(tokenizer.size, 0.1)
    for line in text.first(_PASSAGES_TO_COUNT) if text else []:
        words = segment(msgspec.json.decode(line, type=PreparedPassage).text)
        np.add.at(counts, tokenizer.split(words).ids, 1)
    return counts
