"""A QA or PMR checkpoint as a model folder for the runtime."""

import shutil
import tempfile
from pathlib import Path

from spanwise.errors import ModelError
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.encoders.released import released_head
from spanwise.learning.storage.export import export_model
from spanwise.learning.storage.saving import save_model
from spanwise.learning.tasks.qa.task import QaTask
from spanwise.learning.tasks.reader.task import ReaderTask
from spanwise.learning.training.recipe import Recipe
from spanwise.runtime.folder import MANIFEST
from spanwise.view.console import say


def convert_checkpoint(checkpoint: str, target: Path) -> None:
    """The target appears whole or not at all, even if two processes convert at once."""
    encoder, tokenizer = Encoder.pretrained(checkpoint, dropout=0)
    found = released_head(checkpoint)
    if found is None:
        raise ModelError(
            f"{checkpoint} has no question-answering or PMR head, so it cannot read. Train one "
            f"with: spanwise train reader --base {checkpoint}"
        )
    name = "qa" if found[0] == "count" else "reader"
    task: QaTask | ReaderTask = (
        QaTask.start(Recipe(task=name), checkpoint, [])
        if name == "qa"
        else ReaderTask.released(encoder, tokenizer, *found)
    )
    say(f"Converting {checkpoint} into {target}. This is done once.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
        full = save_model(task, Path(scratch, "full"), name=name, language=None)
        exported = export_model(task, full, "int8", output=Path(scratch, "int8"))
        if not (target / MANIFEST).exists():
            shutil.rmtree(target, ignore_errors=True)
            exported.path.rename(target)
