"""Training, evaluation, prediction and export as functions. Torch is imported only on a call."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spanwise.errors import ModelError, UsageError, require_extra
from spanwise.formats.datasets import DatasetReader
from spanwise.formats.files import write_atomically
from spanwise.formats.schemas import SchemaSource, load_schema
from spanwise.learning.training.recipe import Recipe, load_recipe
from spanwise.runtime.backend import BackendName
from spanwise.runtime.folder import ModelFolder, Precision
from spanwise.runtime.reading.conversion import foreign_checkpoint, open_or_convert

PathLike = str | os.PathLike[str]


def train(
    task: str,
    *,
    output: PathLike,
    config: PathLike | None = None,
    data_dir: PathLike = ".",
    overwrite: bool = False,
    schema: SchemaSource | None = None,
    **settings: Any,
) -> dict[str, float]:
    """Train a model into the folder `output` and return its dev scores.

    `settings` are recipe keys, such as `train`, `dev`, `base` and `max_steps`; they override the
    TOML file `config`. Relative data paths start at `data_dir`. The same call resumes an
    interrupted run. `overwrite` allows replacing a finished model or a different run. With a
    `schema`, a "reader" learns its relations and types from corrected documents.
    """
    require_extra("train", "Training")
    from spanwise.learning.tasks import task_named
    from spanwise.learning.training.run import run_training

    file, folder = Path(config) if config else None, Path(output).expanduser()
    if schema is not None:
        if task != "reader":
            raise UsageError(f"A schema teaches a reader, not {task}: use `spanwise train reader`.")
        from spanwise.learning.teaching.run import DEFAULTS, teach

        wanted, recipe = load_schema(schema), load_recipe("claims", file, settings, DEFAULTS)
        return teach(recipe, wanted, folder, data_dir=Path(data_dir), overwrite=overwrite)
    recipe = load_recipe(task, file, settings, task_named(task).defaults)
    return run_training(recipe, folder, data_dir=Path(data_dir), overwrite=overwrite)


def pretrain(
    *, output: Path, config: Path | None, data_dir: Path, overwrite: bool, **settings: Any
) -> dict[str, float]:
    """As `train`, where `train` names prepared corpora and `model.objectives` what to learn."""
    require_extra("train", "Pre-training")
    from spanwise.learning.pretraining.run import DEFAULTS, run_pretraining

    recipe = load_recipe("pretrain", config, settings, DEFAULTS)
    return run_pretraining(recipe, output.expanduser(), data_dir=data_dir, overwrite=overwrite)


def evaluate(
    model: PathLike,
    data: Path,
    reader: DatasetReader,
    *,
    limit: int | None = None,
    given_entities: bool = False,
    descriptions: Mapping[str, str] | None = None,
    query_template: str | None = None,
    backend: BackendName | None = None,
    device: str = "cpu",
) -> dict[str, float]:
    """`descriptions` and `query_template` give a reader other queries than it was trained on."""
    require_extra("train", "Evaluation")
    with _opened(model, data, reader, backend) as (folder, backend):
        from spanwise.learning.tasks import task_of

        task = task_of(folder)
        mode = _entity_mode(folder, given_entities)
        records = task.read(data, reader)[:limit]
        if descriptions or query_template is not None:
            from spanwise.learning.tasks.reader.variants import with_queries

            folder = with_queries(folder, records, descriptions or {}, query_template)
        return task.evaluate(folder, records, backend=backend, device=device, **mode)


def predict(
    model: PathLike,
    data: Path,
    reader: DatasetReader,
    output: Path,
    *,
    given_entities: bool = False,
    backend: BackendName | None = None,
    device: str = "cpu",
) -> None:
    require_extra("train", "Prediction")
    with _opened(model, data, reader, backend) as (folder, backend):
        from spanwise.learning.tasks import task_of

        task, mode = task_of(folder), _entity_mode(folder, given_entities)
        content = task.predict(folder, data, reader, backend=backend, device=device, **mode)
    write_atomically(output, content)


def export(model: PathLike, precision: Precision, *, output: Path | None = None) -> Path:
    """Write ONNX graphs into the model's folder, or a copy that has only those into `output`."""
    require_extra("train", "Export")
    folder = open_or_convert(model)
    from spanwise.learning.storage.export import export_model
    from spanwise.learning.tasks import task_of

    return export_model(task_of(folder).load(folder), folder, precision, output=output).path


@contextmanager
def as_trained(checkpoint: str, name: str, options: dict[str, Any]) -> Iterator[ModelFolder]:
    """Another tool's checkpoint, with its own head, as a passing model folder for torch."""
    from spanwise.learning.storage.saving import save_model
    from spanwise.learning.tasks import task_named

    task = task_named(name).start(Recipe(task=name, model=options), checkpoint, [])
    if not task.continues(checkpoint):
        raise ModelError(f"{checkpoint} has no head for the task {name}. Train one from it.")
    with tempfile.TemporaryDirectory() as scratch:
        yield save_model(task, Path(scratch), name=name, language=None)


@contextmanager
def _opened(
    model: PathLike, data: Path, reader: DatasetReader, backend: BackendName | None
) -> Iterator[tuple[ModelFolder, BackendName | None]]:
    """The model and its back end. On pronouns, any masked LM is a model, in full precision."""
    checkpoint = foreign_checkpoint(model)
    if checkpoint is None or reader.read_format(data) not in ("gap", "winograd", "winogender"):
        yield open_or_convert(model), backend
        return
    with as_trained(checkpoint, "pronoun", {}) as folder:
        yield folder, "torch"


def _entity_mode(folder: ModelFolder, given: bool) -> dict[str, Any]:
    """Only a graph model can both find entities and take them."""
    task = folder.manifest.task
    if given and task not in ("graph", "relations", "sentence-relations"):
        raise UsageError(
            f"--given-entities is for models of relations, and this is a {task} model."
        )
    return {"given": given} if task == "graph" else {}
