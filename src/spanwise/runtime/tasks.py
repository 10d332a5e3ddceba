"""The table of tasks: what trains each, what runs its models and what scores its files."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from spanwise.lazy import Lazy

if TYPE_CHECKING:
    from spanwise.runtime.folder import ModelFolder

Front = Literal["Extractor", "Reader"]


@dataclass(frozen=True, slots=True)
class Inference:
    """How a public class runs a task's models.

    `settings` is the manifest's schema, whose `stages` the back end loads. `predictor` takes the
    settings, the tokenizer, the back end, the number of threads and the model's name.
    """

    through: Front
    settings: Lazy
    predictor: Lazy


@dataclass(frozen=True, slots=True)
class Scorer:
    """`score` takes two paths, a `DatasetReader`, and the `flags` of `spanwise score` by name."""

    score: Lazy
    flags: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class TaskEntry:
    training: Lazy  # the `Task` subclass
    inference: Inference | None = None  # None if only `evaluate` and `predict` run it
    scorers: Mapping[str, Scorer] = field(default_factory=dict)  # by the METRIC of `score`


_READER_SETTINGS = Lazy("runtime.reading.settings:ReaderSettings")

TASKS = {
    "graph": TaskEntry(
        Lazy("learning.tasks.graph.task:GraphTask"),
        Inference(
            "Extractor",
            Lazy("runtime.extraction.graph_settings:GraphSettings"),
            Lazy("runtime.extraction.graph_predictor:graph_predictor"),
        ),
    ),
    "coref": TaskEntry(
        Lazy("learning.tasks.coref.task:CorefTask"),
        Inference(
            "Extractor",
            Lazy("runtime.extraction.coref_settings:CorefSettings"),
            Lazy("runtime.extraction.coref_predictor:CorefPredictor"),
        ),
        {"coref": Scorer(Lazy("scoring.submissions:score_coreference"), ("singletons",))},
    ),
    "relations": TaskEntry(
        Lazy("learning.tasks.relations.task:RelationsTask"),
        Inference(
            "Extractor",
            Lazy("runtime.extraction.given_predictor:GivenSettings"),
            Lazy("runtime.extraction.given_predictor:GivenPredictor"),
        ),
        {"docred": Scorer(Lazy("scoring.relations:score_docred"), ("train",))},
    ),
    "sentence-relations": TaskEntry(
        Lazy("learning.tasks.sentence_relations:SentenceRelationsTask"),
        Inference(
            "Extractor",
            Lazy("runtime.extraction.sentence_predictor:SentenceSettings"),
            Lazy("runtime.extraction.sentence_predictor:SentencePredictor"),
        ),
        {"tacred": Scorer(Lazy("scoring.relations:score_tacred"), ("negative_label",))},
    ),
    "reader": TaskEntry(
        Lazy("learning.tasks.reader.task:ReaderTask"),
        Inference("Reader", _READER_SETTINGS, Lazy("runtime.reading.span_predictor:SpanPredictor")),
        {"ner": Scorer(Lazy("scoring.submissions:score_tagging"))},
    ),
    "claims": TaskEntry(Lazy("learning.tasks.claims.task:ClaimsTask")),
    "qa": TaskEntry(
        Lazy("learning.tasks.qa.task:QaTask"),
        Inference("Reader", _READER_SETTINGS, Lazy("runtime.reading.qa_predictor:QaPredictor")),
        {
            "squad": Scorer(Lazy("scoring.answers:score_squad")),
            "quoref": Scorer(Lazy("scoring.answers:score_quoref")),
        },
    ),
    "glue": TaskEntry(
        Lazy("learning.tasks.glue.task:GlueTask"),
        Inference(
            "Reader",
            Lazy("runtime.reading.class_predictor:GlueSettings"),
            Lazy("runtime.reading.class_predictor:ClassPredictor"),
        ),
    ),
    "verify": TaskEntry(
        Lazy("learning.tasks.verify.task:VerifyTask"),
        scorers={"fever": Scorer(Lazy("scoring.verdicts:score_fever"))},
    ),
    "pronoun": TaskEntry(
        Lazy("learning.tasks.pronoun.task:PronounTask"),
        scorers={"gap": Scorer(Lazy("scoring.verdicts:score_gap"))},
    ),
}
SCORERS = {name: scorer for entry in TASKS.values() for name, scorer in entry.scorers.items()}


def inference_for(folder: ModelFolder, through: Front) -> Inference:
    """How that class runs the folder's model, or else an error that names the task it expects."""
    runs = {
        name: entry.inference
        for name, entry in TASKS.items()
        if entry.inference and entry.inference.through == through
    }
    if folder.manifest.task not in runs:
        raise folder.other_task(next(iter(runs)))
    return runs[folder.manifest.task]
