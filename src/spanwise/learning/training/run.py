"""A training run from start to end: check, prepare, train, save, export."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import torch
from accelerate import Accelerator

from spanwise.errors import DataError, UsageError, require_extra
from spanwise.formats.files import check_output, claimed, write_atomically
from spanwise.learning.storage.card import inherit_card, model_card
from spanwise.learning.storage.export import export_model
from spanwise.learning.storage.saving import save_model
from spanwise.learning.tasks import task_named
from spanwise.learning.training import checkpoints
from spanwise.learning.training.comparison import basis, comparison, too_few
from spanwise.learning.training.data import TrainingData, read_data
from spanwise.learning.training.hardware import accelerated, describe
from spanwise.learning.training.recipe import Recipe, Section, parse_options
from spanwise.learning.training.schedule import Schedule
from spanwise.learning.training.spool import Joined
from spanwise.learning.training.trainer import Trainer
from spanwise.runtime.folder import (
    CARD,
    MANIFEST,
    RECIPE,
    ModelFolder,
    find_model,
)
from spanwise.view.console import say


def run_training(
    recipe: Recipe, output: Path, *, data_dir: Path, overwrite: bool, dev_documents: int = 0
) -> dict[str, float]:
    """`dev_documents` counts the documents of which the dev records are passages."""
    kind = task_named(recipe.task)
    check_recipe(recipe, kind.options, kind.metrics)
    check_output(output, unfinished=checkpoints.FOLDER, finished=[MANIFEST], overwrite=overwrite)
    data = read_data(kind, recipe, data_dir)
    if dev_documents:
        origin = f"{dev_documents} held-out document{'s' * (dev_documents != 1)}"
        data = replace(data, dev_origin=origin, dev_documents=dev_documents)
    base = find_base(recipe, output)
    if isinstance(base, ModelFolder):
        recipe = msgspec.structs.replace(recipe, card=inherit_card(recipe.card, base))

    with accelerated(recipe.device, recipe.precision) as accelerator:
        leads = accelerator.is_main_process
        torch.manual_seed(recipe.seed)
        task = kind.start(recipe, base, Joined(data.train))
        recipe = msgspec.structs.replace(recipe, model=task.resolved_options())
        for encoder in task.model.encoders:
            encoder.prepare(recipe, accelerator.device.type)
        random = np.random.default_rng(recipe.seed)
        groups = [
            task.examples(*pair, random) for pair in zip(data.train, recipe.train, strict=True)
        ]
        examples = Joined(groups)
        if not examples:
            paths = ", ".join(source.path for source in recipe.train)
            raise DataError(f"{paths}: no record gives the task {recipe.task} anything to learn.")
        task.check(data.dev)
        schedule = Schedule(
            [task.length(example) for example in examples],
            [index for index, group in enumerate(groups) for _ in range(len(group))],
            recipe,
            processes=accelerator.num_processes,
            enough_steps=task.enough_steps if task.continues(base) else None,
        )
        identity = recipe.identity() | {"data": data.checksum, "steps": schedule.total_steps}
        saved = checkpoints.Checkpoints(output, identity)

        with claimed_run(saved, accelerator, overwrite=overwrite):
            if leads:
                say(
                    f"Training {recipe.task} from {recipe.base} on {len(examples):,} examples for "
                    f"{schedule.total_steps:,} steps ({describe(accelerator)}). "
                    f"Dev: {len(data.dev):,} records from {data.dev_origin}."
                )
            trainer = Trainer(
                task,
                examples,
                data.dev,
                schedule=schedule,
                recipe=recipe,
                checkpoints=saved,
                accelerator=accelerator,
                keep_last=_keeps_last(recipe, data),
            )
            state = trainer.fit(score_first=task.continues(base))
            scores = trainer.score()
            if not leads:
                return {}

            write_atomically(output / CARD, model_card(output.name, recipe, data, state, scores))
            write_atomically(output / RECIPE, recipe.to_toml())
            folder = save_model(task, output, name=recipe.task, language=recipe.card.language)
            if recipe.export != "none":
                export_model(task, folder, recipe.export)
            if trainer.finished:
                saved.clear()
            say(f"Saved the weights of step {state.best_step:,} in {output}.")
            say(comparison(task.headline_metrics, state.scores_before, scores) + basis(data))
            return scores


def _keeps_last(recipe: Recipe, data: TrainingData) -> bool:
    """Whether dev has no say in which weights are kept."""
    if recipe.dev and not data.dev_documents:
        return False
    return (too_few(data) and not (recipe.select_by or recipe.patience)) or not recipe.dev_share


def check_recipe(recipe: Recipe, options: type[Section], metrics: Sequence[str]) -> None:
    parse_options(recipe.model, options)
    if recipe.select_by not in (None, *metrics):
        raise UsageError(f"`select_by` is {recipe.select_by!r}. Choose from: {', '.join(metrics)}.")
    if recipe.tensorboard:
        require_extra("tensorboard", "Logging to TensorBoard")


def find_base(recipe: Recipe, output: Path) -> ModelFolder | str:
    """A spanwise model to train further, or else the name of a Hugging Face encoder."""
    if recipe.base is None:
        raise UsageError(f"The task {recipe.task} needs an encoder. Give one with --base.")
    path = find_model(recipe.base)
    if path is None:
        return recipe.base
    if path.resolve() == output.resolve():
        raise UsageError(f"{output} is both the base and the output. Choose another output folder.")
    is_encoder = (path / "config.json").exists() and not (path / MANIFEST).exists()
    return str(path) if is_encoder else ModelFolder.open(path)


@contextmanager
def claimed_run(
    saved: checkpoints.Checkpoints, accelerator: Accelerator, *, overwrite: bool
) -> Iterator[None]:
    """The output folder, locked by the first process and ready for checkpoints."""
    leads = accelerator.is_main_process
    with claimed(saved.output) if leads else nullcontext():
        if leads:
            if overwrite and not saved.resumable():
                saved.clear()
            (saved.output / checkpoints.FOLDER).mkdir(exist_ok=True)
        accelerator.wait_for_everyone()
        yield
