"""The graph task, as the trainer and the commands see it."""

from __future__ import annotations

import io
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np

from spanwise.arrays import Arrays
from spanwise.decoding.names import Name
from spanwise.document import Document
from spanwise.errors import DataError, UsageError, warn
from spanwise.formats.datasets import DatasetReader
from spanwise.formats.docred import submission_rows
from spanwise.formats.records import dump_json
from spanwise.learning.backend import TorchBackend
from spanwise.learning.encoder import Encoder
from spanwise.learning.recipe import DataSource, Recipe, parse_section
from spanwise.learning.task import Task
from spanwise.learning.tasks.graph import batches, labels
from spanwise.learning.tasks.graph.examples import GraphExample, document_examples
from spanwise.learning.tasks.graph.model import (
    ENTITY_LABEL_WEIGHTS,
    RELATION_LABEL_WEIGHTS,
    GraphModel,
)
from spanwise.learning.tasks.graph.options import GraphOptions, Shape
from spanwise.learning.tasks.graph.scoring import calibrate_and_score
from spanwise.learning.weights import load_weights
from spanwise.metrics.graph import document_facts, labels_names, score_graphs
from spanwise.runtime.backend import BackendName
from spanwise.runtime.extractor import Extractor
from spanwise.runtime.folder import ModelFolder
from spanwise.runtime.graph_pass import GraphPass
from spanwise.runtime.graph_settings import GraphSettings
from spanwise.text.pieces import PieceTokenizer
from spanwise.text.segmentation import segment
from spanwise.view.progress import tracked

ARCHITECTURE = "architecture.json"
SEEN_FACTS = "seen_facts.npy"
_DEFAULT_WINDOW = 512


class _Architecture(msgspec.Struct):
    heads: Shape
    encoder: dict[str, Any]


@dataclass
class GraphTask(Task[Document, GraphExample]):
    default_base = "graph-en"
    options = GraphOptions
    headline_metrics = ("typed_mention_f1", "coref_f1", "relation_f1")
    metrics = (*headline_metrics, "mention_f1", "relation_ign_f1", "evidence_f1")

    model: GraphModel
    tokenizer: PieceTokenizer
    graph_options: GraphOptions
    graph_settings: GraphSettings
    seen_facts: set[int]

    @staticmethod
    def read(path: Path, reader: DatasetReader) -> list[Document]:
        items = reader.read(path)
        if unusable := [item for item in items if not labels_names(item.document)]:
            message = (
                f"{unusable[0].place}: no names are annotated here or in {len(unusable) - 1} more "
                "records. Give each `entities`, as an empty list if it has none"
            )
            if len(unusable) == len(items) or reader.strict:
                raise DataError(f"{message}.")
            warn(f"{message}; these records are left out.")
        return [item.document for item in items if labels_names(item.document)]

    @classmethod
    def start(cls, recipe: Recipe, base: ModelFolder | str, records: Sequence[Document]) -> Self:
        options = parse_section(recipe.model, GraphOptions, "The recipe's [model]")
        inherited, seen_facts = None, set()
        if isinstance(base, ModelFolder):
            inherited = base.settings("graph", GraphSettings)
            architecture = _architecture(base)
            options = _inherit_options(recipe.model, architecture.heads, inherited)
            encoder = Encoder.from_config(architecture.encoder, dropout=recipe.encoder_dropout)
            tokenizer, seen_facts = base.tokenizer(), _seen_facts(base)
        else:
            encoder, tokenizer = Encoder.pretrained(base, dropout=recipe.encoder_dropout)

        settings = _new_settings(options, encoder, records, inherited)
        model = GraphModel(encoder, options, settings)
        if isinstance(base, ModelFolder) and inherited:
            load_weights(model, base, fresh=_replaced_weights(inherited, settings))
        for document in records:
            seen_facts |= document_facts(labels.in_terms_of(settings.relation_types, document))
        return cls(model, tokenizer, options, settings, seen_facts)

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        settings, architecture = folder.settings("graph", GraphSettings), _architecture(folder)
        options = _inherit_options({}, architecture.heads, settings)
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

    def examples(self, records: Sequence[Document], source: DataSource) -> list[GraphExample]:
        settings, notes = self.graph_settings, Counter[str]()
        windowing = settings.windowing(self.tokenizer)
        examples = [
            example
            for document in tracked(records, f"Preparing {source.path}")
            for example in document_examples(
                document, windowing, settings, incomplete=source.incomplete, notes=notes
            )
        ]
        for note, times in (+notes).items():
            warn(f"{source.path}: {times} {note}.")
        return examples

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
        graph_pass = GraphPass(self.graph_settings, self.tokenizer, TorchBackend(self.model))
        self.graph_settings, scores = calibrate_and_score(graph_pass, records, self.seen_facts)
        return scores

    def sample_inputs(self) -> dict[str, Arrays]:
        settings, backend = self.graph_settings, TorchBackend(self.model)
        words = segment("I saw it.\n\nWe did so, a lot.")
        pieces = self.tokenizer.split(words)
        windowing = replace(settings.windowing(self.tokenizer), size=self.model.encoder.max_pieces)
        encode = windowing.inputs(pieces, next(windowing.plan(words, pieces)))
        names = [Name.at(words, word, word, 0) for word in (0, 2, 4, 6)]
        example = GraphExample(encode, 0, words.sentence, names, [0, 1, 0, 2], [], False)
        window = batches.window_arrays(example, settings)

        states = backend.run("encode", encode)["states"]
        embed = {"states": states, **window["mentions"]}
        vectors = backend.run("embed", embed)["vectors"]
        samples = {
            "encode": encode,
            "embed": embed,
            "link": {"vectors": vectors, **window["links"]},
        }
        for group in window["groups"]:
            samples["relate"] = {"states": states, "vectors": vectors, **group["layout"]}
        return samples

    def settings(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self.graph_settings))

    def files(self) -> dict[str, bytes]:
        heads = Shape(**{key: getattr(self.graph_options, key) for key in Shape.__struct_fields__})
        architecture = msgspec.json.encode(_Architecture(heads, self.model.encoder.config))
        facts = io.BytesIO()
        np.save(facts, np.array(sorted(self.seen_facts), dtype=np.uint64))
        return {
            ARCHITECTURE: msgspec.json.format(architecture) + b"\n",
            SEEN_FACTS: facts.getvalue(),
        }


def _architecture(folder: ModelFolder) -> _Architecture:
    return msgspec.json.decode(folder.file(ARCHITECTURE).read_bytes(), type=_Architecture)


def _seen_facts(folder: ModelFolder) -> set[int]:
    return set(np.load(folder.file(SEEN_FACTS), allow_pickle=False).tolist())


def _inherit_options(given: dict[str, Any], shape: Shape, settings: GraphSettings) -> GraphOptions:
    fixed = msgspec.structs.asdict(shape)
    if changed := [key for key in fixed if given.get(key, fixed[key]) != fixed[key]]:
        raise UsageError(
            f"`model.{changed[0]}` is {fixed[changed[0]]} in the base model and cannot change. "
            "To choose another, start from a Hugging Face encoder with --base."
        )
    defaults = {"window": settings.window, "mention_threshold": settings.mention_threshold}
    if "window" not in given:
        defaults["overlap"] = settings.overlap
    return parse_section(defaults | given | fixed, GraphOptions, "The recipe's [model]")


def _new_settings(
    options: GraphOptions,
    encoder: Encoder,
    documents: Sequence[Document],
    inherited: GraphSettings | None,
) -> GraphSettings:
    window = options.window or min(encoder.max_pieces, _DEFAULT_WINDOW)
    overlap = window // 4 if options.overlap is None else options.overlap
    if window > encoder.max_pieces:
        raise UsageError(f"`model.window` is {window}, but the encoder reads {encoder.max_pieces}.")
    if overlap > window // 2:
        raise UsageError(f"`model.overlap` is {overlap}, more than half the window of {window}.")
    entity_labels = labels.entity_labels(documents, inherited.entity_labels if inherited else [])
    if not entity_labels:
        raise DataError("The training data has no entities, so there is nothing to learn.")
    return GraphSettings(
        entity_labels=entity_labels,
        relation_types=labels.relation_types(
            documents, inherited.relation_types if inherited else []
        ),
        window=window,
        overlap=overlap,
        longest_span=options.longest_span,
        mention_threshold=options.mention_threshold,
    )


def _replaced_weights(old: GraphSettings, new: GraphSettings) -> tuple[str, ...]:
    """The weights whose labels the new model does not keep."""
    fresh: tuple[str, ...] = ()
    if new.entity_labels[: len(old.entity_labels)] != old.entity_labels:
        fresh += ENTITY_LABEL_WEIGHTS
    if not old.relation_types:
        fresh += ("relations.",)
    elif new.relation_types[: len(old.relation_types)] != old.relation_types:
        fresh += RELATION_LABEL_WEIGHTS
    return fresh


def _extract(
    folder: ModelFolder, gold: Sequence[Document], backend: BackendName | None, device: str
) -> Iterator[tuple[Document, Document]]:
    extractor = Extractor.load(folder.path, backend=backend, device=device)
    return zip(tracked(gold, "Extracting"), extractor.extract_many(gold), strict=True)
