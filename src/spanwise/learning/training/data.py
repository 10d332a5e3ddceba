"""A recipe's training and dev records, read and checked before any model is loaded."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from spanwise.errors import warn
from spanwise.formats.files import files_under
from spanwise.learning.task import Task
from spanwise.learning.training.recipe import DataSource, Recipe


@dataclass(frozen=True, slots=True)
class TrainingData:
    train: list[list[Any]]  # the records of each of the recipe's sources
    dev: list[Any]
    dev_origin: str
    checksum: str  # of the files, to notice a change before resuming


def read_data(task: type[Task[Any, Any]], recipe: Recipe, data_dir: Path) -> TrainingData:
    def locate(source: DataSource) -> Path:
        return data_dir / Path(source.path).expanduser()

    train = [task.read(locate(source), recipe.reader) for source in recipe.train]
    if recipe.shots:
        random = np.random.default_rng(recipe.seed)
        train = [task.sample(records, recipe.shots, random) for records in train]
    dev = [record for source in recipe.dev for record in task.read(locate(source), recipe.reader)]
    origin = ", ".join(source.path for source in recipe.dev)
    if dev:
        texts = {task.text(record) for records in train for record in records}
        if shared := sum(task.text(record) in texts for record in dev):
            warn(f"{origin}: {shared} dev texts are training texts too, which flatters the scores.")
    else:
        train, dev, origin = _hold_out(task, recipe, train)

    digest = hashlib.sha256()
    for source in (*recipe.train, *recipe.dev):
        for path in filter(Path.is_file, files_under(locate(source))):
            with path.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return TrainingData(train, dev, origin, digest.hexdigest())


def warn_of_notes(source: DataSource, notes: Counter[str]) -> None:
    """`notes` counts the labels of the source that the model cannot learn as they stand."""
    for note, times in (+notes).items():
        warn(f"{source.path}: {note}: {times}.")


def _hold_out(
    task: type[Task[Any, Any]], recipe: Recipe, train: Sequence[list[Any]]
) -> tuple[list[list[Any]], list[Any], str]:
    """Take a share of the texts, at least one, and from completely labelled sources if any."""
    complete = [r for r, source in zip(train, recipe.train, strict=True) if not source.incomplete]
    pool = [record for records in complete or train for record in records]
    texts = list(dict.fromkeys(map(task.text, pool)))
    if len(texts) == 1:
        warn("There is one text, so it serves as training and as dev data. Its scores mean little.")
        return list(train), pool, "the one training text"
    size = min(max(round(recipe.dev_share * len(texts)), 1), len(texts) - 1)
    held = {texts[i] for i in np.random.default_rng(recipe.seed).permutation(len(texts))[:size]}
    kept = [[record for record in records if task.text(record) not in held] for records in train]
    return kept, [r for r in pool if task.text(r) in held], "a held-out share of the training data"
