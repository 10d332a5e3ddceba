"""A start/end QA or PMR checkpoint as a model folder for the runtime."""

import shutil
import tempfile
from pathlib import Path

from spanwise.errors import ModelError
from spanwise.learning.export import export_model
from spanwise.learning.saving import save_model
from spanwise.learning.tasks.reader.task import ReaderTask
from spanwise.runtime.folder import MANIFEST
from spanwise.view.console import say


def convert_checkpoint(checkpoint: str, target: Path) -> None:
    """The target appears whole or not at all, even if two processes convert at once."""
    task = ReaderTask.released(checkpoint)
    if task is None:
        raise ModelError(
            f"{checkpoint} has no question-answering or PMR head, so it cannot read. Train one "
            f"with: spanwise train reader --base {checkpoint}"
        )
    say(f"Converting {checkpoint} into {target}. This is done once.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
        full = save_model(task, Path(scratch, "full"), name="reader", language=None)
        exported = export_model(task, full, "int8", output=Path(scratch, "int8"))
        if not (target / MANIFEST).exists():
            shutil.rmtree(target, ignore_errors=True)
            exported.path.rename(target)
