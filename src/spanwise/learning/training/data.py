"""A recipe's training and dev records, read and checked before any model is loaded."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from spanwise.errors import warn
from spanwise.formats.datasets.splits import text_digest
from spanwise.formats.files import files_under
from spanwise.learning.task import Task
from spanwise.learning.training.recipe import DataSource, Recipe
from spanwise.learning.training.spool import Joined, filtered

_SCORED_WITHOUT_DEV = 50  # records, whose scores only show that the model learns


@dataclass(frozen=True, slots=True)
class TrainingData:
    train: list[Sequence[Any]]  # the records of each of the recipe's sources
    dev: list[Any]
    dev_origin: str
    checksum: str  # of the files, to notice a change before resuming
    dev_is_seen: bool = False  # whether every dev text is a training text
    dev_documents: int | None = None  # where the dev records are passages of fewer documents


def read_data(task: type[Task[Any, Any]], recipe: Recipe, data_dir: Path) -> TrainingData:
    def locate(source: DataSource) -> Path:
        return data_dir / Path(source.path).expanduser()

    train = [task.read(locate(source), recipe.reader) for source in recipe.train]
    if recipe.shots:
        random = np.random.default_rng(recipe.seed)
        train = [task.sample(records, recipe.shots, random) for records in train]
    dev = [r for source in recipe.dev for r in task.read(locate(source), recipe.dev_reader)]
    origin = ", ".join(source.path for source in recipe.dev)
    if dev:
        if shared := _shared(task, train, dev):
            warn(f"{origin}: {shared} dev texts are training texts too, which flatters the scores.")
    elif not recipe.dev_share:
        dev, origin = Joined(train)[:_SCORED_WITHOUT_DEV], "the training data itself"
    else:
        train, dev, origin = _hold_out(task, recipe, train)

    digest = hashlib.sha256()
    for source in (*recipe.train, *recipe.dev):
        for path in filter(Path.is_file, files_under(locate(source))):
            with path.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return TrainingData(
        train, dev, origin, digest.hexdigest(), _shared(task, train, dev) == len(dev)
    )


def _shared(task: type[Task[Any, Any]], train: list[Sequence[Any]], dev: list[Any]) -> int:
    texts = {text_digest(task.text(record)) for record in Joined(train)}
    return sum(text_digest(task.text(record)) in texts for record in dev)


def warn_of_notes(source: DataSource, notes: Counter[str]) -> None:
    """`notes` counts the labels of the source that the model cannot learn as they stand."""
    for note, times in (+notes).items():
        warn(f"{source.path}: {note}: {times}.")


def _hold_out(
    task: type[Task[Any, Any]], recipe: Recipe, train: list[Sequence[Any]]
) -> tuple[list[Sequence[Any]], list[Any], str]:
    """Take a share of the texts, at least one, and from completely labelled sources if any."""

    def text(record: Any) -> bytes:
        return text_digest(task.text(record))

    complete = [r for r, source in zip(train, recipe.train, strict=True) if not source.incomplete]
    pool = Joined(complete or train)
    texts = list(dict.fromkeys(map(text, pool)))
    if len(texts) == 1:
        warn("There is one text, so it serves as training and as dev data. Its scores mean little.")
        return train, list(pool), "the one training text"
    size = min(max(round(recipe.dev_share * len(texts)), 1), len(texts) - 1)
    held = {texts[i] for i in np.random.default_rng(recipe.seed).permutation(len(texts))[:size]}
    kept = [filtered(records, lambda record: text(record) not in held) for records in train]
    return kept, [r for r in pool if text(r) in held], "a held-out share of the training data"
