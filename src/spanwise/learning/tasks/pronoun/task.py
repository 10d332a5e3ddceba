"""The pronoun task, as the trainer and the commands see it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import msgspec
import numpy as np
import torch
from msgspec import Meta
from torch import Tensor
from torch.nn import functional

from spanwise.arrays import Arrays
from spanwise.errors import DataError, ModelError, warn
from spanwise.formats.datasets import DatasetReader, Labelled
from spanwise.formats.datasets.details import PronounProblem
from spanwise.formats.datasets.items import details_of, require_graded
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.encoders.masked_lm import MaskedLmEncoder
from spanwise.learning.storage.weights import saved_encoder
from spanwise.learning.task import Stage, TaskModel
from spanwise.learning.tasks.pronoun.candidates import cloze_inputs, rivals
from spanwise.learning.tasks.record_task import RecordTask, Runner
from spanwise.learning.training.padding import as_tensors, padded_rows, padded_subwords
from spanwise.learning.training.recipe import Amount, DataSource, Recipe, Section, parse_options
from spanwise.runtime.extraction.extractor import Extractor
from spanwise.runtime.folder import ModelFolder
from spanwise.scoring.verdicts import gap_scores
from spanwise.text.subwords import SubwordTokenizer

_SCORE = Stage(
    {
        "piece_ids": ("piece",),
        "piece_cases": ("piece",),
        "places": ("hidden",),
        "targets": ("hidden",),
    },
    ("losses",),
)


class PronounSettings(Section, frozen=True, kw_only=True):
    """docs/tasks.md explains each key."""

    window: Annotated[int, Meta(ge=16)] = 128
    divisor: Literal["pieces", "window", "one"] = "pieces"
    rivals: Literal["tagged", "given"] = "tagged"

    def scale(self, n_subwords: int) -> float:
        """What a candidate's summed loss is multiplied by."""
        return 1 / {"pieces": n_subwords, "window": self.window, "one": 1}[self.divisor]


class PronounOptions(PronounSettings, frozen=True, kw_only=True):
    margin: Amount = 0.2
    margin_weight: Amount = 10.0


class PronounModel(TaskModel):
    encoder: MaskedLmEncoder

    def __init__(self, encoder: MaskedLmEncoder, options: PronounOptions) -> None:
        super().__init__()
        self.encoder, self.stages, self._margin = encoder, {"score": _SCORE}, options.margin
        self.loss_weights = {"answer": 1.0, "margin": options.margin_weight}

    def score(
        self, piece_ids: Tensor, piece_cases: Tensor, places: Tensor, targets: Tensor
    ) -> tuple[Tensor]:
        """The negative log-probability of each hidden subword."""
        states = self.encoder(piece_ids[None], piece_cases[None])[0].index_select(0, places)
        scores = self.encoder.vocabulary_logits(states).log_softmax(dim=-1)
        return (-scores.gather(1, targets.unsqueeze(1))[:, 0],)

    def forward(self, batch: dict[str, Any]) -> dict[str, Tensor]:
        """CorefBERT's equation 5, with a mean over the wrong candidates where there are several."""
        states = self.encoder(batch["piece_ids"], batch["piece_cases"], batch["mask"])
        rows, targets = batch["rows"], batch["targets"]
        logits = self.encoder.vocabulary_logits(padded_rows(states[rows, batch["places"]]))
        subwords = functional.cross_entropy(logits[: len(rows)].float(), targets, reduction="none")
        losses = subwords.new_zeros(len(states)).index_add(0, rows, subwords) * batch["scales"]
        problems = losses.split(batch["n_candidates"])  # the right candidate stands first
        hinges = [(self._margin + own[0] - own[1:]).relu().mean() for own in problems]
        return {
            "answer": torch.stack([own[0] for own in problems]).sum(),
            "margin": torch.stack(hinges).sum(),
        }


class PronounTask(RecordTask[list[Arrays], PronounOptions, PronounSettings]):
    name, stages, encoder_type = "pronoun", ("score",), MaskedLmEncoder
    options, settings_type = PronounOptions, PronounSettings
    defaults: ClassVar = {"batch_size": 16, "encoder_lr": 3e-5, "head_lr": 3e-5}
    headline_metrics = ("accuracy", "pronoun_f1")
    metrics = headline_metrics

    @staticmethod
    def read(path: Path, reader: DatasetReader) -> list[Labelled]:
        return require_graded(_read(path, reader))

    @staticmethod
    def build(encoder: Encoder, settings: PronounSettings, options: PronounOptions) -> PronounModel:
        assert isinstance(encoder, MaskedLmEncoder)
        return PronounModel(encoder, options)

    @classmethod
    def start(cls, recipe: Recipe, base: ModelFolder | str, records: Sequence[Labelled]) -> Self:
        known, dropout = cls.inherited(base), recipe.encoder_dropout
        if isinstance(base, str):
            encoder, tokenizer = MaskedLmEncoder.pretrained(base, dropout=dropout)
        elif known:
            encoder, tokenizer = (
                saved_encoder(base, MaskedLmEncoder, dropout=dropout),
                base.tokenizer(),
            )
        else:
            raise ModelError(f"The model {base.path} has no masked-LM head. Use one such as BERT.")
        usual = known or PronounSettings(window=min(PronounSettings().window, encoder.max_subwords))
        given = msgspec.to_builtins(usual) | recipe.model
        options = parse_options(given, PronounOptions)
        encoder.check_window(options.window)
        settings = PronounSettings(
            **{key: getattr(options, key) for key in usual.__struct_fields__}
        )
        return cls(cls.build(encoder, settings, options), tokenizer, options, settings)

    @staticmethod
    def score(runner: Runner[PronounSettings], records: Sequence[Labelled]) -> dict[str, float]:
        pairs = list(zip(map(_problem, records), _choices(runner, records), strict=True))
        scores = gap_scores((p, set() if c is None else {c}) for p, c in pairs if p.places)
        closed = [(p.gender, p.answer == choice) for p, choice in pairs if not p.places]
        groups = {"accuracy": [right for _, right in closed]}
        for gender in sorted({gender for gender, _ in closed if gender}):
            groups[f"{gender}_accuracy"] = [right for own, right in closed if own == gender]
        return {name: 100 * float(np.mean(hits)) for name, hits in groups.items() if hits} | scores

    @staticmethod
    def submit(runner: Runner[PronounSettings], path: Path, reader: DatasetReader) -> str:
        """GAP's id and two verdicts, or else an id or a number and the chosen candidate."""
        records, lines = _read(path, reader), []
        for number, (record, choice) in enumerate(
            zip(records, _choices(runner, records), strict=True)
        ):
            problem = _problem(record)
            cells = [str(choice == index).upper() for index in range(2)]
            if not problem.places:
                cells = [problem.candidates[choice or 0]]
            lines.append("\t".join([str(record.document.id or number), *cells]) + "\n")
        return "".join(lines)

    def continues(self, base: ModelFolder | str) -> bool:
        return True

    @staticmethod
    def text(record: Labelled) -> str:
        """The twins of a schema differ in one word, and share their candidates and first words."""
        problem, text = _problem(record), record.document.text
        return (
            text if problem.places else f"{sorted(problem.candidates)} {text.split()[:3]}".lower()
        )

    def examples(
        self, records: Sequence[Labelled], source: DataSource, random: np.random.Generator
    ) -> list[list[Arrays]]:
        answered, candidates = [], []
        for record in records:
            if (answer := _problem(record).answer) is not None:
                own = _problem(record).candidates
                answered.append(record)
                candidates.append([own[answer], *own[:answer], *own[answer + 1 :]])
        if left_out := len(records) - len(answered):
            warn(f"{source.path}: pronouns of neither name, which teach nothing: {left_out}.")
        return _inputs(answered, candidates, self.own_settings, self.tokenizer)

    def length(self, example: list[Arrays]) -> int:
        return max(len(inputs["piece_ids"]) for inputs in example)

    def collate(self, examples: Sequence[list[Arrays]]) -> dict[str, Any]:
        rows = [inputs for example in examples for inputs in example]
        batch, sizes = (
            padded_subwords(rows, self.own_settings.window),
            [len(r["places"]) for r in rows],
        )
        batch |= {name: np.concatenate([r[name] for r in rows]) for name in ("places", "targets")}
        batch["rows"] = np.repeat(np.arange(len(rows)), sizes)
        batch["scales"] = np.array(list(map(self.own_settings.scale, sizes)), dtype=np.float32)
        counts = dict.fromkeys(self.model.loss_weights, len(examples))
        return {**as_tensors(batch), "n_candidates": list(map(len, examples)), "counts": counts}

    def sample_inputs(self) -> dict[str, Arrays]:
        ids = np.r_[self.tokenizer.frame.prefix, np.arange(7), self.tokenizer.frame.suffix]
        hidden = {"places": np.array([2, 3, 4]), "targets": np.array([5, 6, 7])}
        return {"score": {"piece_ids": ids, "piece_cases": 0 * ids, **hidden}}


def _read(path: Path, reader: DatasetReader) -> list[Labelled]:
    items = reader.read(path)
    details_of(items, PronounProblem, "GAP, Winogender, or five-line blocks as in DPR")
    return items


def _problem(record: Labelled) -> PronounProblem:
    assert isinstance(record.detail, PronounProblem)
    return record.detail


def _inputs(
    records: Sequence[Labelled],
    candidates: Sequence[Sequence[str]],
    settings: PronounSettings,
    tokenizer: SubwordTokenizer,
) -> list[list[Arrays]]:
    made, cut = [], 0
    for record, own in zip(records, candidates, strict=True):
        text, pronoun = record.document.text, _problem(record).pronoun
        try:
            inputs, whole = cloze_inputs(text, pronoun, own, tokenizer, settings.window)
        except DataError as error:
            raise DataError(f"{record.place}: {error}") from None
        made.append(inputs)
        cut += not whole
    if cut:
        warn(f"Texts that lose the words furthest from their pronoun to `model.window`: {cut}.")
    return made


def _choices(runner: Runner[PronounSettings], records: Sequence[Labelled]) -> list[int | None]:
    """In GAP every person of the text competes, and if a third one wins, neither name is meant."""
    problems = list(map(_problem, records))
    fields: list[dict[str, int | None]] = [
        {name: index for index, name in enumerate(problem.candidates)} for problem in problems
    ]
    if runner.settings.rivals == "tagged" and (
        rows := [i for i, p in enumerate(problems) if p.places]
    ):
        tagged = Extractor.load().extract_many((records[row].document for row in rows), check=False)
        for row, document in zip(rows, tagged, strict=True):
            fields[row] = rivals(problems[row], document) or dict.fromkeys(problems[row].candidates)

    def loss(inputs: Arrays) -> float:
        losses = runner.backend.run("score", inputs)["losses"]
        return float(losses.sum()) * runner.settings.scale(len(losses))

    inputs = _inputs(records, list(map(list, fields)), runner.settings, runner.tokenizer)
    winners = runner.map(lambda candidates: int(np.argmin(list(map(loss, candidates)))), inputs)
    return [list(field.values())[winner] for field, winner in zip(fields, winners, strict=True)]
