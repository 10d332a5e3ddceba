"""The graph task, as the trainer and the commands see it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import msgspec
import numpy as np

from spanwise.arrays import Arrays
from spanwise.document import Document
from spanwise.errors import UsageError
from spanwise.formats.datasets import DatasetReader
from spanwise.learning.backend import TorchBackend
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.storage.architecture import architecture_file, read_architecture
from spanwise.learning.storage.weights import encoder_of, load_weights
from spanwise.learning.task import Task
from spanwise.learning.tasks.graph import batches, facts, remix, scoring
from spanwise.learning.tasks.graph.documents import read_graphs
from spanwise.learning.tasks.graph.examples import Coverage, GraphExample, document_examples
from spanwise.learning.tasks.graph.joint_model import JointModel
from spanwise.learning.tasks.graph.model import GraphModel
from spanwise.learning.tasks.graph.options import GraphOptions, Shape
from spanwise.learning.tasks.graph.setup import (
    inherit_options,
    new_labels,
    new_settings,
    replaced_weights,
)
from spanwise.learning.training.data import warn_of_notes
from spanwise.learning.training.recipe import DataSource, Recipe, parse_options
from spanwise.metrics.graph import labels_names
from spanwise.runtime.backend import BackendName
from spanwise.runtime.extraction.graph_predictor import graph_predictor
from spanwise.runtime.extraction.graph_settings import GraphSettings, Setting
from spanwise.runtime.folder import ModelFolder
from spanwise.text.segmentation import segment
from spanwise.text.subwords import SubwordTokenizer
from spanwise.view.console import say
from spanwise.view.progress import tracked


@dataclass
class GraphTask(Task[Document, GraphExample]):
    defaults: ClassVar = {"base": "graph-en"}
    options = GraphOptions
    headline_metrics = ("typed_mention_f1", "coref_f1", "relation_f1", "pronoun_f1")
    metrics = (*headline_metrics, "mention_f1", "relation_ign_f1", "evidence_f1")

    model: GraphModel | JointModel
    tokenizer: SubwordTokenizer
    graph_options: GraphOptions
    graph_settings: GraphSettings
    seen_facts: set[int]

    def __post_init__(self) -> None:
        # Every calibration starts from the base's, so none depends on an earlier evaluation.
        self._starting_settings = self.graph_settings

    @staticmethod
    def read(path: Path, reader: DatasetReader) -> list[Document]:
        return read_graphs(path, reader)

    @classmethod
    def start(cls, recipe: Recipe, base: ModelFolder | str, records: Sequence[Document]) -> Self:
        options = parse_options(recipe.model, GraphOptions)
        inherited = _inherited(base, options.setting)
        if isinstance(base, ModelFolder) and inherited:
            options = inherit_options(recipe.model, read_architecture(base, Shape).heads, inherited)
        encoder, tokenizer = encoder_of(base, dropout=recipe.encoder_dropout)
        incomplete = any(source.incomplete for source in recipe.train)
        if options.setting and incomplete:
            raise UsageError(f"The setting {options.setting} has no loss for `incomplete` sources.")
        if options.soft_labels and (options.setting or incomplete):
            raise UsageError(
                "`model.soft_labels` goes with neither `model.setting` nor an `incomplete` source, "
                "whose losses take each label as true or absent."
            )

        settings = new_settings(options, encoder, records, inherited)
        model = _model(encoder, options, settings)
        if isinstance(base, ModelFolder) and inherited:
            load_weights(model, base, fresh=replaced_weights(inherited, settings))
            if added := new_labels(inherited, settings):
                say(f"Labels that the base model lacks: {', '.join(added)}.")
        if options.soft_labels:  # Ign F1 leaves out labelled facts, not guessed ones
            records = [
                replace(d, relations=[r for r in d.relations if r.score is None]) for d in records
            ]
        seen_facts = facts.training_facts(base, records, settings.relation_types)
        return cls(model, tokenizer, options, settings, seen_facts)

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        settings = folder.settings("graph", GraphSettings)
        architecture = read_architecture(folder, Shape)
        options = inherit_options({}, architecture.heads, settings)
        model = _model(Encoder.from_config(architecture.encoder, dropout=0), options, settings)
        load_weights(model, folder)
        return cls(model, folder.tokenizer(), options, settings, facts.read_seen_facts(folder))

    @staticmethod
    def evaluate(
        folder: ModelFolder,
        records: Sequence[Document],
        *,
        backend: BackendName | None,
        device: str,
        given: bool = False,
    ) -> dict[str, float]:
        settings = folder.settings("graph", GraphSettings)
        return scoring.score_model(
            folder, settings, records, given=given, backend=backend, device=device
        )

    @staticmethod
    def predict(
        folder: ModelFolder,
        path: Path,
        reader: DatasetReader,
        *,
        backend: BackendName | None,
        device: str,
        given: bool = False,
    ) -> str:
        return scoring.submission(
            folder, reader.read(path), given=given, backend=backend, device=device
        )

    def continues(self, base: ModelFolder | str) -> bool:
        return _inherited(base, self.graph_options.setting) is not None

    def examples(
        self, records: Sequence[Document], source: DataSource, random: np.random.Generator
    ) -> list[GraphExample]:
        settings, options = self.graph_settings, self.graph_options
        windowing = settings.windowing(self.tokenizer)
        if settings.joint and (pronouns_only := sum(not labels_names(d) for d in records)):
            raise UsageError(
                f"{source.path}: {pronouns_only} records label only pronouns, which the setting "
                f"{options.setting} does not learn."
            )
        coverage = Coverage.of(records, settings.entity_labels, incomplete=source.incomplete)

        def windows(documents: Sequence[Document], notes: Counter[str]) -> list[GraphExample]:
            return [
                example
                for document in tracked(documents, f"Preparing {source.path}")
                for example in document_examples(
                    document,
                    windowing,
                    settings,
                    coverage=coverage,
                    notes=notes,
                    soft=options.soft_labels,
                )
            ]

        notes: Counter[str] = Counter()
        examples = windows(remix.join_some(records, windowing, options.joined, random), notes)
        warn_of_notes(source, notes)
        extra = list(remix.excerpts(records, windowing, options.excerpts, random))
        return examples + windows(extra, Counter())

    def length(self, example: GraphExample) -> int:
        return len(example.inputs["piece_ids"])

    @staticmethod
    def text(record: Document) -> str:
        return record.text

    def augment(self, example: GraphExample, random: np.random.Generator) -> GraphExample:
        return batches.add_noise(
            example,
            random,
            options=self.graph_options,
            mask_id=self.tokenizer.mask_id,
            n_labels=len(self.graph_settings.entity_labels),
        )

    def collate(self, examples: Sequence[GraphExample]) -> dict[str, Any]:
        return batches.collate(examples, self.graph_settings, self.tokenizer.frame)

    def validate(self, records: Sequence[Document]) -> dict[str, float]:
        settings, calibrate = self._starting_settings, self.graph_options.calibrate
        predictor = graph_predictor(settings, self.tokenizer, TorchBackend(self.model))
        self.graph_settings, scores = scoring.calibrate_and_score(
            predictor, records, self.seen_facts, self.sharing, calibrate=calibrate
        )
        return scores

    def sample_inputs(self) -> dict[str, Arrays]:
        words = segment("I saw it.\n\nWe did so, a lot.")
        subwords, windowing = (
            self.tokenizer.split(words),
            self.graph_settings.windowing(self.tokenizer),
        )
        windowing = replace(windowing, size=self.model.encoder.max_subwords)
        encode = windowing.inputs(subwords, next(windowing.plan(words, subwords)))
        return self.model.sample_inputs(encode, words)

    def resolved_options(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self.graph_options))

    def settings(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self.graph_settings))

    def files(self) -> dict[str, bytes]:
        architecture = architecture_file(self.graph_options, Shape, self.model.encoder)
        return architecture | facts.seen_facts_file(self.seen_facts)


def _model(
    encoder: Encoder, options: GraphOptions, settings: GraphSettings
) -> GraphModel | JointModel:
    return (JointModel if settings.joint else GraphModel)(encoder, options, settings)


def _inherited(base: ModelFolder | str, setting: Setting | None) -> GraphSettings | None:
    """The base's settings, if its heads carry over. Another setting takes its encoder alone."""
    if isinstance(base, str) or (setting and base.manifest.task != "graph"):
        return None
    settings = base.settings("graph", GraphSettings)
    return settings if setting in (None, settings.joint and settings.joint.setting) else None
