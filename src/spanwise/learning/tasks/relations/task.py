"""The relations task, as the trainer and the commands see it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import msgspec
import numpy as np

from spanwise.arrays import Arrays, Bools
from spanwise.decoding.calibration import Calibration
from spanwise.document import Document
from spanwise.errors import DataError, UsageError, warn
from spanwise.formats.datasets import DatasetReader
from spanwise.learning.backend import TorchBackend
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.storage.architecture import architecture_file, read_architecture
from spanwise.learning.storage.weights import encoder_of, load_weights
from spanwise.learning.task import Task
from spanwise.learning.tasks.graph import facts, labels, scoring
from spanwise.learning.tasks.graph.documents import read_graphs
from spanwise.learning.tasks.graph.examples import Coverage, GraphExample, document_examples
from spanwise.learning.tasks.graph.setup import ATLOP_MOST_RELATIONS, window_and_overlap
from spanwise.learning.tasks.graph.targets import relation_groups
from spanwise.learning.tasks.relations.model import LABEL_WEIGHTS, RelationsModel
from spanwise.learning.tasks.relations.options import RelationsOptions, Shape
from spanwise.learning.training.padding import as_tensors, masked_pieces, padded_subwords
from spanwise.learning.training.recipe import DataSource, Recipe, parse_inherited, parse_options
from spanwise.metrics.graph import labels_relations
from spanwise.runtime.backend import BackendName
from spanwise.runtime.extraction.given_entities import as_names
from spanwise.runtime.extraction.given_predictor import (
    GivenPredictor,
    GivenSettings,
    entity_inputs,
    mention_subwords,
)
from spanwise.runtime.folder import ModelFolder
from spanwise.text.subwords import SubwordTokenizer
from spanwise.view.progress import tracked

_LONGEST_MENTION = 16  # in words: a window's end leaves this much to the next one


@dataclass
class RelationsTask(Task[Document, GraphExample]):
    defaults: ClassVar = {"base": "graph-en", "encoder_lr": 1e-4, "head_lr": 1e-3}
    options = RelationsOptions
    headline_metrics = ("relation_f1",)
    metrics = (*headline_metrics, "relation_ign_f1")

    model: RelationsModel
    tokenizer: SubwordTokenizer
    own_options: RelationsOptions
    own_settings: GivenSettings
    seen_facts: set[int]

    def __post_init__(self) -> None:
        self._starting_settings = self.own_settings

    @staticmethod
    def read(path: Path, reader: DatasetReader) -> list[Document]:
        documents = read_graphs(path, reader)
        labelled = list(filter(labels_relations, documents))
        if not labelled:
            raise DataError(f"{path}: no record has `relations`, not even as an empty list.")
        if len(labelled) < len(documents):
            warn(
                f"{path}: records without `relations`, left out: {len(documents) - len(labelled)}."
            )
        return [replace(d, entities=list(map(as_names, d.entities))) for d in labelled]

    @classmethod
    def start(cls, recipe: Recipe, base: ModelFolder | str, records: Sequence[Document]) -> Self:
        """A relations model is trained further. Any other base gives its encoder."""
        options = parse_options(recipe.model, RelationsOptions)
        inherited = None
        if isinstance(base, ModelFolder) and base.manifest.task == "relations":
            inherited = base.settings("relations", GivenSettings)
            options = _inherited_options(recipe.model, base, inherited)
        if any(source.incomplete for source in recipe.train):
            raise UsageError("The task relations has no loss for `incomplete` sources.")
        encoder, tokenizer = encoder_of(base, dropout=recipe.encoder_dropout)
        window, overlap = window_and_overlap(options.window, options.overlap, encoder)
        encoder.check_window(window)
        known = inherited.relation_types if inherited else []
        types = labels.relation_types(records, known)
        if not types:
            raise DataError("The training data has no relations, so there is nothing to learn.")
        keeps_labels = inherited is not None and types[: len(known)] == known
        settings = GivenSettings(
            head=options.head,
            entity_labels=labels.entity_labels(records, []),
            relation_types=types,
            window=window,
            overlap=overlap,
            longest_span=_LONGEST_MENTION,
            most_relations=options.most_relations
            or (ATLOP_MOST_RELATIONS if options.head == "atlop" else None),
            calibration=inherited.calibration
            if inherited and keeps_labels and options.calibrate
            else Calibration(),
        )
        model = RelationsModel(encoder, options, len(types))
        if isinstance(base, ModelFolder) and inherited:
            load_weights(model, base, fresh=() if keeps_labels else LABEL_WEIGHTS)
        return cls(model, tokenizer, options, settings, facts.training_facts(base, records, types))

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        settings = folder.settings("relations", GivenSettings)
        options = _inherited_options({}, folder, settings)
        encoder = Encoder.from_config(read_architecture(folder, Shape).encoder, dropout=0)
        model = RelationsModel(encoder, options, len(settings.relation_types))
        load_weights(model, folder)
        return cls(model, folder.tokenizer(), options, settings, facts.read_seen_facts(folder))

    @staticmethod
    def evaluate(
        folder: ModelFolder,
        records: Sequence[Document],
        *,
        backend: BackendName | None,
        device: str,
    ) -> dict[str, float]:
        settings = folder.settings("relations", GivenSettings)
        return scoring.score_model(
            folder, settings, records, given=True, backend=backend, device=device
        )

    @staticmethod
    def predict(
        folder: ModelFolder,
        path: Path,
        reader: DatasetReader,
        *,
        backend: BackendName | None,
        device: str,
    ) -> str:
        return scoring.submission(
            folder, reader.read(path), given=True, backend=backend, device=device
        )

    def continues(self, base: ModelFolder | str) -> bool:
        return isinstance(base, ModelFolder) and base.manifest.task == "relations"

    def examples(
        self, records: Sequence[Document], source: DataSource, random: np.random.Generator
    ) -> list[GraphExample]:
        settings, notes = self.own_settings, Counter[str]()
        windowing, coverage = (
            settings.windowing(self.tokenizer),
            Coverage(frozenset(["name"]), frozenset()),
        )
        examples = [
            example
            for document in tracked(records, f"Preparing {source.path}")
            for example in document_examples(
                document, windowing, settings, coverage=coverage, notes=notes
            )
            if len(set(example.entities)) > 1
        ]
        for note, times in (+notes).items():
            if not note.startswith(("unfindable", "pronouns")):  # it finds nothing, and reads names
                warn(f"{source.path}: {note}: {times}.")
        return examples

    def length(self, example: GraphExample) -> int:
        return len(example.inputs["piece_ids"])

    @staticmethod
    def text(record: Document) -> str:
        return record.text

    def augment(self, example: GraphExample, random: np.random.Generator) -> dict[str, Any]:
        """The window's arrays, with some subwords hidden and with this step's unrelated pairs."""
        share, mask_id = self.own_options.piece_masking, self.tokenizer.mask_id
        inputs = masked_pieces(example.inputs, random, share=share, mask_id=mask_id)
        inputs |= mention_subwords(example.names, inputs, offset=example.offset)
        groups = [
            entity_inputs(example.entities, inputs, group.names)[1]
            | {"gold": (gold := group.relations > 0), "counted": self._counted(gold, random)}
            | {"known": group.known}
            for group in relation_groups(example, self.own_settings)
        ]
        return {**inputs, "groups": groups}

    def collate(self, examples: Sequence[dict[str, Any]]) -> dict[str, Any]:
        batch = padded_subwords(examples, self.own_settings.window) | {"windows": list(examples)}
        entities = sum(len(group["gold"]) for example in examples for group in example["groups"])
        return {**as_tensors(batch), "counts": {"relation": entities}}

    def validate(self, records: Sequence[Document]) -> dict[str, float]:
        predictor = GivenPredictor(
            self._starting_settings, self.tokenizer, TorchBackend(self.model)
        )
        self.own_settings, scores = scoring.calibrate_and_score(
            predictor,
            records,
            self.seen_facts,
            self.sharing,
            calibrate=self.own_options.calibrate,
            given=True,
        )
        return scores

    def sample_inputs(self) -> dict[str, Arrays]:
        frame = self.tokenizer.frame
        ids, starts = np.r_[frame.prefix, np.arange(9), frame.suffix], np.arange(1, 9, 2)
        inputs = {
            "piece_ids": ids,
            "piece_cases": 0 * ids,
            "mention_starts": starts,
            "mention_ends": starts + 1,
        }
        inputs |= TorchBackend(self.model).run("encode", inputs)
        inputs |= entity_inputs([0, 1, 0, 2], inputs, slice(None))[1]
        return {name: {key: inputs[key] for key in s.axes} for name, s in self.model.stages.items()}

    def resolved_options(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self.own_options))

    def settings(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self.own_settings))

    def files(self) -> dict[str, bytes]:
        architecture = architecture_file(self.own_options, Shape, self.model.encoder)
        return architecture | facts.seen_facts_file(self.seen_facts)

    def _counted(self, gold: Bools, random: np.random.Generator) -> Bools:
        """All pairs; or the related ones and `negatives` times as many others."""
        related, distinct = gold.any(axis=-1), ~np.eye(len(gold), dtype=bool)
        if not self.own_options.negatives:
            return distinct
        unrelated = random.permutation(np.flatnonzero(distinct & ~related))
        related.flat[unrelated[: round(self.own_options.negatives * max(related.sum(), 1))]] = True
        return np.asarray(related)


def _inherited_options(
    given: dict[str, Any], base: ModelFolder, settings: GivenSettings
) -> RelationsOptions:
    defaults = {"window": settings.window, "most_relations": settings.most_relations}
    if "window" not in given:
        defaults["overlap"] = settings.overlap
    return parse_inherited(defaults | given, read_architecture(base, Shape).heads, RelationsOptions)
