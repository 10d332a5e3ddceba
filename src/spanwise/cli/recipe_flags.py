"""The flags that train and pretrain share."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from spanwise.errors import UsageError

_FUNCTION_ARGUMENTS = ("task", "output", "config", "data_dir", "overwrite")

Config = Annotated[
    Path | None, Option(metavar="RECIPE.toml", help="A recipe, which these flags override.")
]
DataDir = Annotated[Path, Option(help="Where relative data paths start.")]
MaxSteps = Annotated[int | None, Option(help="The most optimizer steps.")]
MaxMinutes = Annotated[
    float | None, Option(help="Stop after this much training. The run can go on later.")
]
BatchSize = Annotated[int | None, Option(help="Windows in a batch.")]
EncoderLr = Annotated[float | None, Option(help="The encoder's peak learning rate.")]
HeadLr = Annotated[float | None, Option(help="The heads' peak learning rate.")]
Seed = Annotated[int | None, Option(help="Decides every random draw.")]
Device = Annotated[str | None, Option(help="auto, cpu, cuda or mps.")]
Tensorboard = Annotated[bool, Option("--tensorboard", help="Also log to TensorBoard.")]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Any recipe key, as model.window=256. Repeatable."),
]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace a model, or a different unfinished run.")
]
Output = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The model's folder.")]


def parse_assignment(assignment: str) -> tuple[str, Any]:
    key, equals, value = (part.strip() for part in assignment.partition("="))
    if not equals or key in _FUNCTION_ARGUMENTS:
        raise UsageError(
            f"--set takes a recipe key and its value, as warmup=0.1, not {assignment!r}."
        )
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key, value  # a string without quotes
