"""A task's model as a folder in full precision."""

from pathlib import Path
from typing import Any

from spanwise.formats.files import write_atomically
from spanwise.learning.task import Task
from spanwise.learning.training.checkpoints import save_tensors
from spanwise.runtime.folder import TOKENIZER, WEIGHTS, Manifest, ModelFolder


def save_model(task: Task[Any, Any], path: Path, *, name: str, language: str | None) -> ModelFolder:
    files = task.files() | {TOKENIZER: task.tokenizer.serialised.encode()}
    for file, content in files.items():
        write_atomically(path / file, content)
    save_tensors(task.model.state_dict(), path / WEIGHTS)
    manifest = Manifest(task=name, language=language, settings=task.settings())
    return ModelFolder.seal(path, manifest, [*files, WEIGHTS])
