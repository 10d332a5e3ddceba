"""spanwise train"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import spanwise
from spanwise.cli import options, recipe_flags
from spanwise.cli.evaluate import print_scores
from spanwise.runtime.tasks import TASKS


def train(
    task: Annotated[
        str,
        Argument(metavar="TASK", help=f"{', '.join(TASKS)}."),
    ],
    output: recipe_flags.Output,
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
    config: recipe_flags.Config = None,
    data_dir: recipe_flags.DataDir = Path(),
    data_format: options.DataFormat = None,
    strict: Annotated[
        bool, Option("--strict", help="Refuse any unknown field in the data.")
    ] = False,
    max_unpacked_mb: Annotated[
        int | None, Option(help="The most that a gzipped file may unpack to.")
    ] = None,
    setting: Annotated[
        str | None,
        Option(help="For graph: pipeline, joint, joint-m, gp or gc. By default the base's design."),
    ] = None,
    head: Annotated[
        str | None, Option(help="For relations: atlop or corefbert. For qa: span, count or tags.")
    ] = None,
    feature_mode: Annotated[
        str | None, Option(help="For sentence-relations: ner, ner_text, text or text_ner.")
    ] = None,
    labels: Annotated[
        Path | None, Option(metavar="FILE", help="For reader: a NAME=DESCRIPTION a line, or JSON.")
    ] = None,
    schema: Annotated[
        str | None,
        Option(metavar="FILE|NAME", help="For reader: learn this schema from corrected documents."),
    ] = None,
    shots: Annotated[
        int | None, Option(metavar="K", help="Train on K examples of each label, or K questions.")
    ] = None,
    epochs: Annotated[int | None, Option(help="Passes over the data. By default up to 10.")] = None,
    max_steps: recipe_flags.MaxSteps = None,
    max_minutes: recipe_flags.MaxMinutes = None,
    batch_size: recipe_flags.BatchSize = None,
    encoder_lr: recipe_flags.EncoderLr = None,
    head_lr: recipe_flags.HeadLr = None,
    patience: Annotated[
        int | None, Option(help="Stop after this many evaluations without a better one.")
    ] = None,
    seed: recipe_flags.Seed = None,
    device: recipe_flags.Device = None,
    tensorboard: recipe_flags.Tensorboard = False,
    assignments: recipe_flags.Assignments = None,
    overwrite: recipe_flags.Overwrite = False,
) -> None:
    """Train a model. The same command resumes an interrupted run."""
    flags = {
        "train": train,
        "dev": dev,
        "base": base,
        "schema": schema,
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
    design = {"setting": setting, "head": head, "feature_mode": feature_mode}
    flags |= {f"model.{key}": value for key, value in design.items() if value}
    settings: dict[str, Any] = flags | dict(map(recipe_flags.parse_assignment, assignments or []))
    if labels:
        from spanwise.formats.labels import read_labels

        settings["model.descriptions"] = read_labels(labels)
    scores = spanwise.train(
        task, output=output, config=config, data_dir=data_dir, overwrite=overwrite, **settings
    )
    if scores:  # of several processes, only the first has them
        print_scores(scores)
