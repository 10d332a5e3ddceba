"""spanwise train"""

import tomllib
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import spanwise
from spanwise.cli import options
from spanwise.cli.evaluate import print_scores
from spanwise.errors import UsageError

_FUNCTION_ARGUMENTS = ("task", "output", "config", "data_dir", "overwrite")


def train(
    task: Annotated[str, Argument(metavar="TASK", help="What to train: graph, coref or reader.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The model's folder.")],
    train: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Labelled data, or a folder of it. Repeatable."),
    ] = None,
    dev: Annotated[
        list[str] | None,
        Option(
            metavar="FILE", help="Data to select and calibrate on. By default a held-out tenth."
        ),
    ] = None,
    base: Annotated[
        str | None,
        Option(
            metavar="M",
            help="A spanwise model or a Hugging Face encoder. By default a bundled one.",
        ),
    ] = None,
    config: Annotated[
        Path | None, Option(metavar="RECIPE.toml", help="A recipe, which these flags override.")
    ] = None,
    data_dir: Annotated[Path, Option(help="Where relative data paths start.")] = Path(),
    data_format: options.DataFormat = None,
    strict: Annotated[
        bool, Option("--strict", help="Refuse any unknown field in the data.")
    ] = False,
    max_unpacked_mb: Annotated[
        int | None, Option(help="The most that a gzipped file may unpack to.")
    ] = None,
    labels: Annotated[
        Path | None, Option(metavar="FILE", help="For reader: a NAME=DESCRIPTION a line, or JSON.")
    ] = None,
    shots: Annotated[
        int | None, Option(metavar="K", help="Train on K examples of each label, or K questions.")
    ] = None,
    epochs: Annotated[int | None, Option(help="Passes over the data. By default up to 10.")] = None,
    max_steps: Annotated[int | None, Option(help="The most optimizer steps.")] = None,
    max_minutes: Annotated[
        float | None, Option(help="Stop after this much training. The run can go on later.")
    ] = None,
    batch_size: Annotated[int | None, Option(help="Windows in a batch.")] = None,
    encoder_lr: Annotated[float | None, Option(help="The encoder's peak learning rate.")] = None,
    head_lr: Annotated[float | None, Option(help="The heads' peak learning rate.")] = None,
    patience: Annotated[
        int | None, Option(help="Stop after this many evaluations without a better one.")
    ] = None,
    seed: Annotated[int | None, Option(help="Decides every random draw.")] = None,
    device: Annotated[str | None, Option(help="auto, cpu, cuda or mps.")] = None,
    tensorboard: Annotated[bool, Option("--tensorboard", help="Also log to TensorBoard.")] = False,
    assignments: Annotated[
        list[str] | None,
        Option(
            "--set", metavar="KEY=VALUE", help="Any recipe key, as model.window=256. Repeatable."
        ),
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a model, or a different unfinished run.")
    ] = False,
) -> None:
    """Train a model. The same command resumes an interrupted run."""
    flags = {
        "train": train,
        "dev": dev,
        "base": base,
        "data_format": data_format,
        "strict": strict or None,
        "max_unpacked_mb": max_unpacked_mb,
        "shots": shots,
        "epochs": epochs,
        "max_steps": max_steps,
        "max_minutes": max_minutes,
        "batch_size": batch_size,
        "encoder_lr": encoder_lr,
        "head_lr": head_lr,
        "patience": patience,
        "seed": seed,
        "device": device,
        "tensorboard": tensorboard or None,
    }
    settings: dict[str, Any] = flags | dict(map(_parse_assignment, assignments or []))
    if labels:
        from spanwise.formats.labels import read_labels

        settings["model.descriptions"] = read_labels(labels)
    scores = spanwise.train(
        task, output=output, config=config, data_dir=data_dir, overwrite=overwrite, **settings
    )
    if scores:  # of several processes, only the first has them
        print_scores(scores)


def _parse_assignment(assignment: str) -> tuple[str, Any]:
    key, equals, value = (part.strip() for part in assignment.partition("="))
    if not equals or key in _FUNCTION_ARGUMENTS:
        raise UsageError(
            f"--set takes a recipe key and its value, as warmup=0.1, not {assignment!r}."
        )
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key, value  # a string without quotes
