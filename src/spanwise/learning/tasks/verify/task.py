"""The verify task, as the trainer and the commands see it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import msgspec
import numpy as np
import torch
from msgspec import Meta
from torch import Tensor

from spanwise.arrays import Arrays
from spanwise.errors import DataError, warn
from spanwise.formats.datasets import DatasetReader, Labelled
from spanwise.formats.datasets.claims import LABELS, readable
from spanwise.formats.datasets.details import Claim, Evidence, EvidenceId
from spanwise.formats.datasets.items import require_graded
from spanwise.formats.records import dump_json
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.encoders.released import load_pooler
from spanwise.learning.layers.kernel_graph import KernelGraph
from spanwise.learning.storage.weights import encoder_of, load_weights
from spanwise.learning.task import Stage, TaskModel
from spanwise.learning.tasks.record_task import RecordTask, Runner
from spanwise.learning.tasks.verify.evidence import read_claims
from spanwise.learning.training.padding import as_tensors, padded_subwords
from spanwise.learning.training.recipe import (
    Count,
    DataSource,
    Recipe,
    Section,
    Share,
    parse_options,
)
from spanwise.metrics.claims import MOST_EVIDENCE, Verdict, score_claims
from spanwise.runtime.folder import ModelFolder
from spanwise.text.joined import joined_inputs
from spanwise.text.subwords import SubwordTokenizer
from spanwise.view.progress import tracked

_INPUTS = ("piece_ids", "piece_cases", "piece_segments", "piece_sides", "mask")
_WINDOW = 130  # KGAT's

Nodes = list[Arrays]


class VerifyOptions(Section, frozen=True, kw_only=True):
    """docs/tasks.md explains each key."""

    window: Annotated[int, Meta(ge=16)] | None = None
    nodes: Count | None = None
    dropout: Share = 0.1


class VerifySettings(msgspec.Struct, frozen=True, kw_only=True):
    labels: list[str]
    window: int
    nodes: int


class VerifyModel(TaskModel):
    def __init__(self, encoder: Encoder, settings: VerifySettings, options: VerifyOptions) -> None:
        super().__init__()
        self.encoder, self.loss_weights = encoder, {"label": 1.0}
        self.graph = KernelGraph(encoder.width, len(settings.labels), dropout=options.dropout)
        axes = dict.fromkeys(_INPUTS, ("node", "piece"))
        self.stages = {"verify": Stage(axes, ("label_scores", "node_scores"))}

    def verify(self, **nodes: Tensor) -> tuple[Tensor, Tensor]:
        scores: tuple[Tensor, Tensor] = self.graph(
            self._encode(nodes), nodes["mask"], nodes["piece_sides"]
        )
        return scores

    def forward(self, batch: dict[str, Any]) -> dict[str, Tensor]:
        """A graph costs the square of its subwords, so each is run without the others' padding."""
        parts = (self._encode(batch), batch["mask"], batch["piece_sides"])
        claims = zip(*(part.split(batch["n_nodes"]) for part in parts), strict=True)
        scores = [
            self.graph(*(part[:, :length] for part in claim))[0]
            for claim, length in zip(claims, batch["lengths"], strict=True)
        ]
        return {"label": -torch.stack(scores).gather(1, batch["gold"].unsqueeze(1)).sum()}

    def _encode(self, nodes: dict[str, Any]) -> Tensor:
        ids, cases, segments, _, mask = (nodes[name] for name in _INPUTS)
        states: Tensor = self.encoder(ids, cases, mask, segments)
        return states


class VerifyTask(RecordTask[tuple[Nodes, int], VerifyOptions, VerifySettings]):
    name, stages = "verify", ("verify",)
    options, settings_type = VerifyOptions, VerifySettings
    defaults: ClassVar = {"base": "reader-en", "batch_size": 8, "encoder_lr": 1e-4}
    headline_metrics = ("accuracy", "fever_score")
    metrics = headline_metrics

    @staticmethod
    def read(path: Path, reader: DatasetReader) -> list[Labelled]:
        return require_graded(read_claims(path, reader))

    @staticmethod
    def build(encoder: Encoder, settings: VerifySettings, options: VerifyOptions) -> VerifyModel:
        return VerifyModel(encoder, settings, options)

    @classmethod
    def start(cls, recipe: Recipe, base: ModelFolder | str, records: Sequence[Labelled]) -> Self:
        """A base of this task keeps its labels, and gains any that are new."""
        options = parse_options(recipe.model, VerifyOptions)
        encoder, tokenizer = encoder_of(base, dropout=recipe.encoder_dropout)
        known = cls.inherited(base)
        usual = known or VerifySettings(
            labels=[], window=min(_WINDOW, encoder.max_subwords), nodes=MOST_EVIDENCE
        )
        found = {str(_claim(record).label) for record in records}
        ordered = [label for label in LABELS if label in found] + sorted(found - set(LABELS))
        settings = VerifySettings(
            labels=list(dict.fromkeys(usual.labels + ordered)),
            window=options.window or usual.window,
            nodes=options.nodes or usual.nodes,
        )
        if len(settings.labels) < 2:
            raise DataError("The training claims all have one label, so there is nothing to learn.")
        encoder.check_window(settings.window)
        model = cls.build(encoder, settings, options)
        if isinstance(base, str):
            load_pooler(model.graph.pooler, base)
        elif known:
            load_weights(model, base)
        return cls(model, tokenizer, options, settings)

    @staticmethod
    def score(runner: Runner[VerifySettings], records: Sequence[Labelled]) -> dict[str, float]:
        pairs = zip(map(_claim, records), _verdicts(runner, records), strict=True)
        return score_claims(Verdict(claim.label, claim.gold, *given) for claim, given in pairs)

    @staticmethod
    def submit(runner: Runner[VerifySettings], path: Path, reader: DatasetReader) -> str:
        records = read_claims(path, reader)
        rows = (
            {"id": record.document.id, "predicted_label": label, "predicted_evidence": cited}
            for record, (label, cited) in zip(records, _verdicts(runner, records), strict=True)
        )
        return "".join(dump_json(row) + "\n" for row in rows)

    def examples(
        self, records: Sequence[Labelled], source: DataSource, random: np.random.Generator
    ) -> list[tuple[Nodes, int]]:
        gold = (self.own_settings.labels.index(str(_claim(record).label)) for record in records)
        return list(zip(_nodes(records, self.own_settings, self.tokenizer), gold, strict=True))

    def length(self, example: tuple[Nodes, int]) -> int:
        return _longest(example[0])

    def collate(self, examples: Sequence[tuple[Nodes, int]]) -> dict[str, Any]:
        claims = [nodes for nodes, _ in examples]
        batch = padded_subwords(
            [node for nodes in claims for node in nodes], self.own_settings.window
        )
        batch["gold"] = np.array([gold for _, gold in examples])
        sizes = {"n_nodes": list(map(len, claims)), "lengths": list(map(_longest, claims))}
        return {**as_tensors(batch), **sizes, "counts": {"label": len(examples)}}

    def sample_inputs(self) -> dict[str, Arrays]:
        texts = [["I saw it.", "a", "It was."], ["I saw it.", "a lot"], ["I", "a"]]
        nodes = [
            joined_inputs(self.tokenizer, parts, self.own_settings.window)[0] for parts in texts
        ]
        return {"verify": padded_subwords(nodes, _longest(nodes))}


def _claim(record: Labelled) -> Claim:
    assert isinstance(record.detail, Claim)
    return record.detail


def _longest(nodes: Nodes) -> int:
    return max(len(node["piece_ids"]) for node in nodes)


def _nodes(
    records: Sequence[Labelled], settings: VerifySettings, tokenizer: SubwordTokenizer
) -> list[Nodes]:
    """A claim with no evidence is one node with an empty sentence."""
    claims, cut, crowded = [], 0, 0
    for claim in map(_claim, tracked(records, "Preparing claims")):
        evidence = claim.evidence or (Evidence(""),)
        made = [
            joined_inputs(tokenizer, _texts(claim, item), settings.window)
            for item in evidence[: settings.nodes]
        ]
        claims.append([inputs for inputs, _ in made])
        cut += sum(not whole for _, whole in made)
        crowded += len(evidence) > settings.nodes
    if cut:
        warn(f"Sentences of evidence that lose their ends to `model.window`: {cut}.")
    if crowded:
        warn(f"Claims that lose the sentences beyond `model.nodes` ({settings.nodes}): {crowded}.")
    return claims


def _texts(claim: Claim, evidence: Evidence) -> list[str]:
    title = [readable(evidence.page.replace("_", " "))] if evidence.page else []
    return [readable(claim.text), *title, readable(evidence.text)]


def _verdicts(
    runner: Runner[VerifySettings], records: Sequence[Labelled]
) -> list[tuple[str, list[EvidenceId]]]:
    """Each claim's label, and its sentences from the most attended down, if they have pages."""

    def judge(pair: tuple[Labelled, Nodes]) -> tuple[str, list[EvidenceId]]:
        evidence, nodes = _claim(pair[0]).evidence or (), pair[1]
        scores = runner.backend.run("verify", padded_subwords(nodes, _longest(nodes)))
        ranked = [
            evidence[i] for i in np.argsort(-scores["node_scores"], kind="stable") if evidence
        ]
        cited = [(item.page, item.line) for item in ranked if item.page][:MOST_EVIDENCE]
        return runner.settings.labels[scores["label_scores"].argmax()], cited

    inputs = _nodes(records, runner.settings, runner.tokenizer)
    return runner.map(judge, list(zip(records, inputs, strict=True)))
