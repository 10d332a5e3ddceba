"""spanwise pretrain"""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from spanwise.cli import recipe_flags
from spanwise.cli.evaluate import print_scores
from spanwise.errors import UsageError


def pretrain(
    output: recipe_flags.Output,
    objective: Annotated[
        list[str] | None,
        Option(metavar="NAME[=WEIGHT]", help="mlm, sbo, mrp or wae. Repeat it to combine them."),
    ] = None,
    data: Annotated[
        list[str] | None,
        Option(metavar="DIR", help="A corpus from prepare. Repeatable."),
    ] = None,
    base: Annotated[
        str | None, Option(metavar="M", help="A Hugging Face masked LM: a hub id or a folder.")
    ] = None,
    config: recipe_flags.Config = None,
    data_dir: recipe_flags.DataDir = Path(),
    masking: Annotated[
        Literal["piece", "word", "span"] | None,
        Option(
            help="By default span with sbo, else word with mrp, else piece (single subword tokens)."
        ),
    ] = None,
    epochs: Annotated[int | None, Option(help="Passes over the corpus. By default one.")] = None,
    max_steps: recipe_flags.MaxSteps = None,
    max_minutes: recipe_flags.MaxMinutes = None,
    batch_size: recipe_flags.BatchSize = None,
    encoder_lr: recipe_flags.EncoderLr = None,
    head_lr: recipe_flags.HeadLr = None,
    seed: recipe_flags.Seed = None,
    device: recipe_flags.Device = None,
    tensorboard: recipe_flags.Tensorboard = False,
    assignments: recipe_flags.Assignments = None,
    overwrite: recipe_flags.Overwrite = False,
) -> None:
    """Pre-train an encoder further. The same command resumes an interrupted run."""
    from spanwise.learning import api

    flags: dict[str, Any] = {
        "train": data,
        "base": base,
        "epochs": epochs,
        "max_steps": max_steps,
        "max_minutes": max_minutes,
        "batch_size": batch_size,
        "encoder_lr": encoder_lr,
        "head_lr": head_lr,
        "seed": seed,
        "device": device,
        "tensorboard": tensorboard or None,
    }
    if objective:
        flags["model.objectives"] = dict(map(_parse_objective, objective))
    if masking:
        flags["model.masking"] = masking
    flags |= dict(map(recipe_flags.parse_assignment, assignments or []))
    scores = api.pretrain(
        output=output, config=config, data_dir=data_dir, overwrite=overwrite, **flags
    )
    if scores:  # of several processes, only the first has them
        print_scores(scores)


def _parse_objective(given: str) -> tuple[str, float]:
    name, equals, weight = given.partition("=")
    try:
        return name.strip().lower(), float(weight) if equals else 1.0
    except ValueError:
        raise UsageError(
            f"--objective takes a name and a number, as sbo=0.5, not {given!r}."
        ) from None
