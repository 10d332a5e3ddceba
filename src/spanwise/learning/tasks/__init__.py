"""The table of tasks. A new task is a `Task` subclass and a line here."""

from typing import Any

from spanwise.errors import ModelError, UsageError
from spanwise.learning.backend import TorchBackend
from spanwise.learning.task import Task
from spanwise.learning.tasks.coref.task import CorefTask
from spanwise.learning.tasks.glue.task import GlueTask
from spanwise.learning.tasks.graph.task import GraphTask
from spanwise.learning.tasks.pronoun.task import PronounTask
from spanwise.learning.tasks.qa.task import QaTask
from spanwise.learning.tasks.reader.task import ReaderTask
from spanwise.learning.tasks.relations.task import RelationsTask
from spanwise.learning.tasks.sentence_relations import SentenceRelationsTask
from spanwise.learning.tasks.verify.task import VerifyTask
from spanwise.learning.training.hardware import choose_device
from spanwise.runtime.folder import ModelFolder

TASKS: dict[str, type[Task[Any, Any]]] = {
    "graph": GraphTask,
    "coref": CorefTask,
    "relations": RelationsTask,
    "sentence-relations": SentenceRelationsTask,
    "reader": ReaderTask,
    "qa": QaTask,
    "glue": GlueTask,
    "verify": VerifyTask,
    "pronoun": PronounTask,
}


def task_named(name: str) -> type[Task[Any, Any]]:
    if name not in TASKS:
        raise UsageError(f"There is no task {name!r}. Choose from: {', '.join(TASKS)}.")
    return TASKS[name]


def task_of(folder: ModelFolder) -> type[Task[Any, Any]]:
    if folder.manifest.task not in TASKS:
        raise ModelError(
            f"The model {folder.path} is for the task {folder.manifest.task!r}, which this "
            "spanwise does not know. Upgrade spanwise."
        )
    return TASKS[folder.manifest.task]


def load_torch_backend(folder: ModelFolder, device: str) -> TorchBackend:
    chosen = choose_device(device)
    model = task_of(folder).load(folder).model.to(chosen)
    if chosen.type != "cpu":
        for encoder in model.encoders:
            encoder.batch_calls(half=chosen.type == "cuda")
    return TorchBackend(model)
