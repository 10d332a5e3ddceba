"""The claims task, as the trainer and the commands see it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import msgspec
import numpy as np
from msgspec import Meta

from spanwise.arrays import Arrays
from spanwise.errors import ModelError
from spanwise.formats.datasets import DatasetReader, Labelled
from spanwise.formats.datasets.details import Judgements
from spanwise.formats.datasets.items import details_of
from spanwise.formats.records import dump_json
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.storage.weights import load_weights, saved_encoder
from spanwise.learning.tasks.claims.examples import ClaimExample, collate, record_examples
from spanwise.learning.tasks.claims.model import ClaimModel, NliEncoder
from spanwise.learning.tasks.record_task import RecordTask, Runner
from spanwise.learning.training.data import warn_of_notes
from spanwise.learning.training.recipe import (
    Amount,
    Count,
    DataSource,
    Recipe,
    Section,
    parse_options,
)
from spanwise.metrics.counts import Counts
from spanwise.runtime.claims.packs import LONGEST_QUERY, pack
from spanwise.runtime.claims.predictor import ClaimPredictor
from spanwise.runtime.claims.settings import (
    BUNDLED_CLAIMS,
    STAGES,
    TASK,
    ClaimSettings,
    Probability,
)
from spanwise.runtime.folder import ModelFolder
from spanwise.text.segmentation import segment
from spanwise.view.progress import tracked

_WANTED = 'records such as {"text": ..., "claims": [["Acme bought Beta", true]]}'


class ClaimOptions(Section, frozen=True, kw_only=True):
    """docs/training-claims.md explains each key."""

    joint_claims: Amount = 1.0
    window: Annotated[int, Meta(ge=16)] | None = None
    longest_span: Count | None = None
    min_score: Probability | None = None
    screen_threshold: Probability | None = None
    probe_threshold: Probability | None = None
    span_threshold: Probability | None = None
    bias: float | None = None
    apart_bias: float | None = None


class ClaimsTask(RecordTask[ClaimExample, ClaimOptions, ClaimSettings]):
    name, stages = TASK, STAGES
    options, settings_type, encoder_type = ClaimOptions, ClaimSettings, NliEncoder
    defaults: ClassVar = {"base": BUNDLED_CLAIMS, "batch_size": 4, "encoder_lr": 3e-5}
    enough_steps = 200
    headline_metrics = ("claim_f1", "span_f1")
    metrics = (*headline_metrics, "claim_precision", "claim_recall", "packed_f1")

    @staticmethod
    def read(path: Path, reader: DatasetReader) -> list[Labelled]:
        records = reader.read(path)
        details_of(records, Judgements, _WANTED)
        return records

    @staticmethod
    def build(encoder: Encoder, settings: ClaimSettings, options: ClaimOptions) -> ClaimModel:
        assert isinstance(encoder, NliEncoder)
        return ClaimModel(encoder, longest_span=settings.longest_span)

    @classmethod
    def start(cls, recipe: Recipe, base: ModelFolder | str, records: Sequence[Labelled]) -> Self:
        options = parse_options(recipe.model, ClaimOptions)
        if isinstance(base, str):
            encoder, tokenizer = NliEncoder.pretrained(base, dropout=recipe.encoder_dropout)
        elif base.manifest.task == TASK:
            encoder = saved_encoder(base, NliEncoder, dropout=recipe.encoder_dropout)
            tokenizer = base.tokenizer()
        else:
            raise ModelError(
                f"The base {base.path} is a {base.manifest.task} model. Claims are trained from "
                f"{BUNDLED_CLAIMS}, another claims model or a DeBERTa-v3 checkpoint."
            )
        given = {
            key: value
            for key, value in msgspec.structs.asdict(options).items()
            if key in ClaimSettings.__struct_fields__ and value is not None
        }
        settings = msgspec.structs.replace(cls.inherited(base) or ClaimSettings(), **given)
        encoder.check_window(settings.window + LONGEST_QUERY + 2)
        model = cls.build(encoder, settings, options)
        if isinstance(base, ModelFolder):
            load_weights(model, base)
        return cls(model, tokenizer, options, settings)

    @staticmethod
    def score(runner: Runner[ClaimSettings], records: Sequence[Labelled]) -> dict[str, float]:
        predictor = ClaimPredictor(runner.settings, runner.tokenizer, runner.backend)
        counted = runner.map(lambda record: _counts(predictor, record), records)
        claims, packed, spans = (sum(column, Counts()) for column in zip(*counted, strict=True))
        scores = claims.scores("claim") | {"packed_f1": packed.f1} if claims.gold else {}
        return (scores | ({"span_f1": spans.f1} if spans.gold else {})) or {"claim_f1": 0.0}

    @staticmethod
    def submit(runner: Runner[ClaimSettings], path: Path, reader: DatasetReader) -> str:
        predictor = ClaimPredictor(runner.settings, runner.tokenizer, runner.backend)

        def judged(record: Labelled) -> str:
            claims = [claim for claim, _ in _labels(record).claims]
            scores = predictor.judge(record.document.text, claims)
            rows = [[claim, round(scores[claim], 4)] for claim in claims]
            return dump_json({"id": record.document.id, "claims": rows}) + "\n"

        return "".join(runner.map(judged, ClaimsTask.read(path, reader)))

    def examples(
        self, records: Sequence[Labelled], source: DataSource, random: np.random.Generator
    ) -> list[ClaimExample]:
        notes: Counter[str] = Counter()
        windowing = self.own_settings.windowing(self.tokenizer)
        found = [
            example
            for record in tracked(records, f"Preparing {source.path}")
            for example in record_examples(record.document.text, _labels(record), windowing, notes)
        ]
        warn_of_notes(source, notes)
        return found

    def length(self, example: ClaimExample) -> int:
        return example.length

    def augment(
        self, example: ClaimExample, random: np.random.Generator
    ) -> tuple[ClaimExample, int]:
        joint_claims = int(self.own_options.joint_claims + random.random())
        return example, min(joint_claims, len(example.claims))

    def collate(self, examples: Sequence[tuple[ClaimExample, int]]) -> dict[str, Any]:
        return collate(examples)

    def sample_inputs(self) -> dict[str, Arrays]:
        ids = np.arange(5, 22) % self.tokenizer.size
        vectors = np.random.default_rng(0).normal(size=(20, self.model.encoder.width))
        words = np.arange(1, 14)
        return {
            "encode": pack(ids, [ids[:4], ids[2:8], ids[7:9]]),
            "spans": {
                "states": vectors[:17].astype(np.float32),
                "queries": vectors[17:].astype(np.float32),
                "first_pieces": words,
                "last_pieces": words + 1,
            },
        }


def _labels(record: Labelled) -> Judgements:
    return details_of([record], Judgements, _WANTED)[0]


def _counts(predictor: ClaimPredictor, record: Labelled) -> tuple[Counts, Counts, Counts]:
    """For the claims, the claims by the packed pass alone, and the spans."""
    text, labels = record.document.text, _labels(record)
    claims, stated = dict(labels.claims), {claim for claim, holds in labels.claims if holds}
    judged, screened = (
        Counts.of_sets(stated, {c for c, p in scores.items() if p >= predictor.settings.min_score})
        for scores in (predictor.judge(text, claims), predictor.screen(text, claims))
    )
    words = segment(text)
    matches = predictor.find(words, dict.fromkeys(labels.types, "")) if labels.types else []
    found = {(match.label, words.characters(match.first, match.last)) for match in matches}
    gold = {(name, span) for name, spans in labels.types.items() for span in spans}
    return judged, screened, Counts.of_sets(gold, found)
