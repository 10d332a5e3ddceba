"""The coref task, as the trainer and the commands see it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import msgspec
import numpy as np

from spanwise.arrays import Arrays
from spanwise.decoding import pruning
from spanwise.document import Document
from spanwise.errors import DataError, UsageError
from spanwise.formats.datasets import DatasetReader, Labelled
from spanwise.learning.backend import TorchBackend
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.storage.architecture import architecture_file, read_architecture
from spanwise.learning.storage.weights import encoder_of, load_weights
from spanwise.learning.task import Task
from spanwise.learning.tasks.coref.examples import NO_CHAIN, CorefExample, labelled_windows, runs
from spanwise.learning.tasks.coref.model import CorefModel
from spanwise.learning.tasks.coref.options import CorefOptions, Shape
from spanwise.learning.training.data import warn_of_notes
from spanwise.learning.training.padding import as_tensors, masked_pieces, padded_subwords
from spanwise.learning.training.recipe import DataSource, Recipe, parse_inherited, parse_options
from spanwise.metrics.coreference import COREFERENCE_METRICS, score_chains
from spanwise.runtime.backend import BackendName
from spanwise.runtime.extraction.coref_predictor import CorefPredictor
from spanwise.runtime.extraction.coref_settings import CorefSettings
from spanwise.runtime.extraction.extractor import Extractor
from spanwise.runtime.folder import ModelFolder
from spanwise.scoring.submissions import chain_submission, chains_of, read_chains
from spanwise.text.subwords import SubwordTokenizer
from spanwise.view.progress import tracked

_PRUNING = ("spans_per_word", "antecedents", "reach")


@dataclass
class CorefTask(Task[Labelled, CorefExample]):
    defaults: ClassVar = {"base": "graph-en", "batch_size": 1, "encoder_lr": 1e-4}
    options = CorefOptions
    headline_metrics = ("coref_f1",)
    metrics = (*headline_metrics, "mention_f1", *(f"{name}_f1" for name in COREFERENCE_METRICS))

    model: CorefModel
    tokenizer: SubwordTokenizer
    coref_options: CorefOptions

    @staticmethod
    def read(path: Path, reader: DatasetReader) -> list[Labelled]:
        return read_chains(path, reader)

    @classmethod
    def start(cls, recipe: Recipe, base: ModelFolder | str, records: Sequence[Labelled]) -> Self:
        documents = [record.document for record in records]
        if not any(document.entities for document in documents):
            raise DataError("The training data has no chains, so there is nothing to learn.")
        if isinstance(base, ModelFolder) and base.manifest.task == "coref":
            inherited, saved = base.settings("coref", CorefSettings), read_architecture(base, Shape)
            options = _inherited_options(recipe.model, saved.heads, inherited)
            encoder = Encoder.from_config(saved.encoder, dropout=recipe.encoder_dropout)
            settings = _new_settings(options, encoder, documents, inherited.genres)
            model = CorefModel(encoder, options, settings)
            load_weights(model, base)
            return cls(model, base.tokenizer(), options)

        encoder, tokenizer = encoder_of(base, dropout=recipe.encoder_dropout)
        window = {"window": min(CorefOptions().window, encoder.max_subwords)}
        options = parse_options(window | recipe.model, CorefOptions)
        settings = _new_settings(options, encoder, documents, [])
        return cls(CorefModel(encoder, options, settings), tokenizer, options)

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        settings, saved = folder.settings("coref", CorefSettings), read_architecture(folder, Shape)
        options = _inherited_options({}, saved.heads, settings)
        model = CorefModel(Encoder.from_config(saved.encoder, dropout=0), options, settings)
        load_weights(model, folder)
        return cls(model, folder.tokenizer(), options)

    @staticmethod
    def evaluate(
        folder: ModelFolder,
        records: Sequence[Labelled],
        *,
        backend: BackendName | None,
        device: str,
    ) -> dict[str, float]:
        return _scores(records, _extract(folder, records, backend, device))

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
        return chain_submission(items, _extract(folder, items, backend, device))

    def continues(self, base: ModelFolder | str) -> bool:
        return isinstance(base, ModelFolder) and base.manifest.task == "coref"

    def examples(
        self, records: Sequence[Labelled], source: DataSource, random: np.random.Generator
    ) -> list[CorefExample]:
        settings, examples, notes = self.model.settings, [], Counter[str]()
        for record in tracked(records, f"Preparing {source.path}"):
            windows = list(labelled_windows(record.document, settings, self.tokenizer, notes))
            genre = settings.genre(record.document)
            examples += [CorefExample(r, genre) for r in runs(windows, self.coref_options.windows)]
        warn_of_notes(source, notes)
        return examples

    def length(self, example: CorefExample) -> int:
        return sum(len(window.inputs["piece_ids"]) for window in example.windows)

    @staticmethod
    def text(record: Labelled) -> str:
        return record.document.text

    def augment(self, example: CorefExample, random: np.random.Generator) -> CorefExample:
        """Hide some subwords, and now and then the genre, which users' texts seldom come with."""
        share, mask_id = self.coref_options.piece_masking, self.tokenizer.mask_id
        windows = [
            replace(w, inputs=masked_pieces(w.inputs, random, share=share, mask_id=mask_id))
            for w in example.windows
        ]
        return CorefExample(windows, 0 if random.random() < share else example.genre)

    def collate(self, examples: Sequence[CorefExample]) -> dict[str, Any]:
        windows = [window for example in examples for window in example.windows]
        settings = self.model.settings
        batch = as_tensors(padded_subwords([window.inputs for window in windows], settings.window))
        n_gold = sum(int((window.chains != NO_CHAIN).sum()) for window in windows)
        counts = dict.fromkeys(self.model.loss_weights, n_gold)
        return {**batch, "examples": list(examples), "counts": counts}

    def validate(self, records: Sequence[Labelled]) -> dict[str, float]:
        predictor = CorefPredictor(self.model.settings, self.tokenizer, TorchBackend(self.model))
        return _scores(records, self.sharing.map(predictor.read, [r.document for r in records]))

    def sample_inputs(self) -> dict[str, Arrays]:
        run, frame = TorchBackend(self.model).run, self.tokenizer.frame
        ids = np.concatenate([frame.prefix, np.arange(7), frame.suffix])
        encode: Arrays = {"piece_ids": ids, "piece_cases": 0 * ids}
        starts = np.arange(5)
        spans = {"span_starts": starts, "span_ends": starts + starts % 2, "span_widths": 0 * starts}
        spans |= run("encode", encode)
        vectors = run("embed", spans)
        coarse = vectors | run("detect", spans) | pruning.coarse_inputs(5, first_new=2)
        choices = np.array([[0, 1], [0, 2], [1, 3]])
        fine = vectors | pruning.fine_inputs(choices, speakers=starts // 2, windows=starts, genre=0)
        refine = {key: fine[key] for key in ("vectors", "anaphors", "antecedents")}
        return {
            "encode": encode,
            "detect": spans,
            "embed": spans,
            "coarse": coarse,
            "fine": fine,
            "refine": refine | {"logits": run("fine", fine)["fine_logits"]},
        }

    def resolved_options(self) -> dict[str, Any]:
        singletons = {"singletons": self.model.settings.singletons}
        return dict(msgspec.to_builtins(self.coref_options)) | singletons

    def settings(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self.model.settings))

    def files(self) -> dict[str, bytes]:
        return architecture_file(self.coref_options, Shape, self.model.encoder)


def _inherited_options(given: dict[str, Any], shape: Shape, base: CorefSettings) -> CorefOptions:
    defaults = {key: getattr(base, key) for key in ("window", *_PRUNING)}
    return parse_inherited(defaults | given, shape, CorefOptions)


def _new_settings(
    options: CorefOptions, encoder: Encoder, documents: Sequence[Document], genres: list[str]
) -> CorefSettings:
    encoder.check_window(options.window)
    singletons = options.singletons
    if singletons is None:  # a corpus that leaves them out still has a few by mistake
        sizes = [len(entity.mentions) for document in documents for entity in document.entities]
        singletons = sizes.count(1) > len(sizes) / 20
    if singletons and not options.mention_weight:
        raise UsageError(
            "Singletons are learned by the mention loss. Raise `model.mention_weight` above 0, or "
            "set `model.singletons` to false."
        )
    given = {genre for d in documents if isinstance(genre := d.meta.get("genre"), str)}
    return CorefSettings(
        **{key: getattr(options, key) for key in ("window", "longest_span", "order", *_PRUNING)},
        singletons=singletons,
        genres=[*genres, *sorted(given - set(genres))],
    )


def _extract(
    folder: ModelFolder, items: Sequence[Labelled], backend: BackendName | None, device: str
) -> Iterable[Document]:
    extractor = Extractor.load(folder.path, backend=backend, device=device)
    return extractor.extract_many(item.document for item in tracked(items, "Extracting"))


def _scores(gold: Sequence[Labelled], predicted: Iterable[Document]) -> dict[str, float]:
    return score_chains(
        (chains_of(item.document, item.sheet), chains_of(document, item.sheet))
        for item, document in zip(gold, predicted, strict=True)
    )
