"""The graph task, as the trainer and the commands see it."""

from __future__ import annotations

import io
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import msgspec
import numpy as np

from spanwise.arrays import Arrays
from spanwise.decoding.antecedents import reference_inputs
from spanwise.decoding.layout import relation_inputs
from spanwise.decoding.names import link_inputs
from spanwise.decoding.phrases import Phrase, mention_inputs
from spanwise.document import Document
from spanwise.errors import DataError, warn
from spanwise.formats.datasets import DatasetReader
from spanwise.formats.datasets.docred import submission_rows
from spanwise.formats.records import dump_json
from spanwise.learning.architecture import architecture_file, read_architecture
from spanwise.learning.backend import TorchBackend
from spanwise.learning.encoder import Encoder
from spanwise.learning.recipe import DataSource, Recipe, parse_section
from spanwise.learning.task import Task
from spanwise.learning.tasks.graph import batches, labels, remix
from spanwise.learning.tasks.graph.examples import Coverage, GraphExample, document_examples
from spanwise.learning.tasks.graph.model import GraphModel
from spanwise.learning.tasks.graph.options import GraphOptions, Shape
from spanwise.learning.tasks.graph.scoring import calibrate_and_score
from spanwise.learning.tasks.graph.setup import (
    inherit_options,
    new_labels,
    new_settings,
    replaced_weights,
)
from spanwise.learning.weights import load_weights
from spanwise.metrics.graph import document_facts, labels_names, score_graphs
from spanwise.metrics.pronouns import gendered_pronouns
from spanwise.runtime.backend import BackendName
from spanwise.runtime.extractor import Extractor
from spanwise.runtime.folder import ModelFolder
from spanwise.runtime.graph_pass import GraphPass
from spanwise.runtime.graph_settings import GraphSettings
from spanwise.text.pieces import PieceTokenizer
from spanwise.text.segmentation import segment
from spanwise.view.console import say
from spanwise.view.progress import tracked

SEEN_FACTS = "seen_facts.npy"
_FORMATS = ("docred", "gap", "spanwise")


@dataclass
class GraphTask(Task[Document, GraphExample]):
    defaults: ClassVar = {"base": "graph-en"}
    options = GraphOptions
    headline_metrics = ("typed_mention_f1", "coref_f1", "relation_f1", "pronoun_f1")
    metrics = (*headline_metrics, "mention_f1", "relation_ign_f1", "evidence_f1")

    model: GraphModel
    tokenizer: PieceTokenizer
    graph_options: GraphOptions
    graph_settings: GraphSettings
    seen_facts: set[int]

    def __post_init__(self) -> None:
        # Every calibration starts from the base's, so none depends on an earlier evaluation.
        self._starting_settings = self.graph_settings

    @staticmethod
    def read(path: Path, reader: DatasetReader) -> list[Document]:
        items = reader.read(path)
        if foreign := [item for item in items if item.data_format not in _FORMATS]:
            name, suited = foreign[0].data_format, "coref" if foreign[0].sheet else "reader"
            lack = (
                "does not mark the names in its mentions"
                if foreign[0].sheet
                else "has no coreference"
            )
            raise DataError(
                f"{foreign[0].place}: {name} data {lack}, so it cannot train or score a graph "
                f"model. It suits the task `{suited}`."
            )
        if unusable := [item for item in items if not _is_labelled(item.document)]:
            message = (
                f"{unusable[0].place}: no names are annotated here or in {len(unusable) - 1} more "
                "records. Give each `entities`, as an empty list if it has none"
            )
            if len(unusable) == len(items) or reader.strict:
                raise DataError(f"{message}.")
            warn(f"{message}; these records are left out.")
        for item in items:
            labels.check_properties(item.document, item.place)
        return [item.document for item in items if _is_labelled(item.document)]

    @classmethod
    def start(cls, recipe: Recipe, base: ModelFolder | str, records: Sequence[Document]) -> Self:
        options = parse_section(recipe.model, GraphOptions, "The recipe's [model]")
        inherited, seen_facts = None, set()
        if isinstance(base, ModelFolder):
            inherited = base.settings("graph", GraphSettings)
            architecture = read_architecture(base, Shape)
            options = inherit_options(recipe.model, architecture.heads, inherited)
            encoder = Encoder.from_config(architecture.encoder, dropout=recipe.encoder_dropout)
            tokenizer, seen_facts = base.tokenizer(), _seen_facts(base)
        else:
            encoder, tokenizer = Encoder.pretrained(base, dropout=recipe.encoder_dropout)

        settings = new_settings(options, encoder, records, inherited)
        model = GraphModel(encoder, options, settings)
        if isinstance(base, ModelFolder) and inherited:
            load_weights(model, base, fresh=replaced_weights(inherited, settings))
            if added := new_labels(inherited, settings):
                say(f"Labels that the base model lacks: {', '.join(added)}.")
        for document in records:
            seen_facts |= document_facts(labels.in_terms_of(settings.relation_types, document))
        return cls(model, tokenizer, options, settings, seen_facts)

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        settings = folder.settings("graph", GraphSettings)
        architecture = read_architecture(folder, Shape)
        options = inherit_options({}, architecture.heads, settings)
        model = GraphModel(Encoder.from_config(architecture.encoder, dropout=0), options, settings)
        load_weights(model, folder)
        return cls(model, folder.tokenizer(), options, settings, _seen_facts(folder))

    @staticmethod
    def evaluate(
        folder: ModelFolder,
        records: Sequence[Document],
        *,
        backend: BackendName | None,
        device: str,
    ) -> dict[str, float]:
        types = folder.settings("graph", GraphSettings).relation_types
        gold = [labels.in_terms_of(types, document) for document in records]
        return score_graphs(_extract(folder, gold, backend, device), seen_facts=_seen_facts(folder))

    @staticmethod
    def predict(
        folder: ModelFolder,
        path: Path,
        reader: DatasetReader,
        *,
        backend: BackendName | None,
        device: str,
    ) -> str:
        items = reader.read(path)
        pairs = _extract(folder, [item.document for item in items], backend, device)
        if all(item.data_format == "docred" for item in items):
            return dump_json([row for pair in pairs for row in submission_rows(*pair)]) + "\n"
        return "".join(predicted.to_json() + "\n" for _, predicted in pairs)

    def examples(
        self, records: Sequence[Document], source: DataSource, random: np.random.Generator
    ) -> list[GraphExample]:
        settings, options = self.graph_settings, self.graph_options
        windowing = settings.windowing(self.tokenizer)
        coverage = Coverage.of(records, settings.entity_labels, incomplete=source.incomplete)

        def windows(documents: Sequence[Document], notes: Counter[str]) -> list[GraphExample]:
            return [
                example
                for document in tracked(documents, f"Preparing {source.path}")
                for example in document_examples(
                    document, windowing, settings, coverage=coverage, notes=notes
                )
            ]

        notes: Counter[str] = Counter()
        examples = windows(remix.join_some(records, windowing, options.joined, random), notes)
        for note, times in (+notes).items():
            warn(f"{source.path}: {note}: {times}.")
        extra = list(remix.excerpts(records, windowing, options.excerpts, random))
        return examples + windows(extra, Counter())

    def length(self, example: GraphExample) -> int:
        return len(example.inputs["piece_ids"])

    @staticmethod
    def text(record: Document) -> str:
        return record.text

    def vary(self, example: GraphExample, random: np.random.Generator) -> GraphExample:
        return batches.add_noise(
            example,
            random,
            options=self.graph_options,
            mask_id=self.tokenizer.mask_id,
            n_labels=len(self.graph_settings.entity_labels),
        )

    def collate(self, examples: Sequence[GraphExample]) -> dict[str, Any]:
        return batches.collate(examples, self.graph_settings)

    def validate(self, records: Sequence[Document]) -> dict[str, float]:
        graph_pass = GraphPass(self._starting_settings, self.tokenizer, TorchBackend(self.model))
        self.graph_settings, scores = calibrate_and_score(graph_pass, records, self.seen_facts)
        return scores

    def sample_inputs(self) -> dict[str, Arrays]:
        settings, backend = self.graph_settings, TorchBackend(self.model)
        words = segment("I saw it.\n\nWe did so, a lot.")
        pieces = self.tokenizer.split(words)
        windowing = replace(settings.windowing(self.tokenizer), size=self.model.encoder.max_pieces)
        encode = windowing.inputs(pieces, next(windowing.plan(words, pieces)))
        names = [Phrase.at(words, word, word, 0) for word in (0, 2, 4, 6)]
        entities, pronouns = [0, 1, 0, 2], [Phrase.at(words, 5, 5, 0, "pronoun")]

        states = backend.run("encode", encode)["states"]
        embed = {"states": states, **mention_inputs(names + pronouns, offset=0)}
        vectors = backend.run("embed", embed)["vectors"]
        _, layout = relation_inputs(names + pronouns, [*entities, 0], words.sentence, offset=0)
        references = reference_inputs(names + pronouns, entities, first_new=len(names))
        return {
            "encode": encode,
            "embed": embed,
            "link": {"vectors": vectors, **link_inputs(names)},
            "refer": {"vectors": vectors, **references},
            "relate": {"states": states, "vectors": vectors, **layout},
        }

    def resolved_options(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self.graph_options))

    def settings(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self.graph_settings))

    def files(self) -> dict[str, bytes]:
        facts = io.BytesIO()
        np.save(facts, np.array(sorted(self.seen_facts), dtype=np.uint64))
        architecture = architecture_file(self.graph_options, Shape, self.model.encoder)
        return architecture | {SEEN_FACTS: facts.getvalue()}


def _is_labelled(document: Document) -> bool:
    return labels_names(document) or any(gendered_pronouns(document))


def _seen_facts(folder: ModelFolder) -> set[int]:
    return set(np.load(folder.file(SEEN_FACTS), allow_pickle=False).tolist())


def _extract(
    folder: ModelFolder, gold: Sequence[Document], backend: BackendName | None, device: str
) -> Iterator[tuple[Document, Document]]:
    extractor = Extractor.load(folder.path, backend=backend, device=device)
    return zip(tracked(gold, "Extracting"), extractor.extract_many(gold), strict=True)
