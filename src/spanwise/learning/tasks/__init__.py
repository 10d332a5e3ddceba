"""The tasks' training code. `runtime/tasks.py` has the table of them."""

from typing import Any

from spanwise.errors import ModelError, UsageError
from spanwise.learning.backend import TorchBackend
from spanwise.learning.task import Task
from spanwise.learning.training.hardware import batches_windows, choose_device
from spanwise.runtime.folder import ModelFolder
from spanwise.runtime.tasks import TASKS


def task_named(name: str) -> type[Task[Any, Any]]:
    if name not in TASKS:
        raise UsageError(f"There is no task {name!r}. Choose from: {', '.join(TASKS)}.")
    task: type[Task[Any, Any]] = TASKS[name].training.load()
    return task


def task_of(folder: ModelFolder) -> type[Task[Any, Any]]:
    if folder.manifest.task not in TASKS:
        raise ModelError(
            f"The model {folder.path} is for the task {folder.manifest.task!r}, which this "
            "spanwise does not know. Upgrade spanwise."
        )
    return task_named(folder.manifest.task)


def load_torch_backend(folder: ModelFolder, device: str) -> TorchBackend:
    chosen = choose_device(device)
    model = task_of(folder).load(folder).model.to(chosen)
    if batches_windows(chosen):
        for encoder in model.encoders:
            encoder.batch_calls(half=chosen.type == "cuda")
    return TorchBackend(model)
