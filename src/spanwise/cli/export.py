"""spanwise export"""

from pathlib import Path
from typing import Annotated

from typer import Option

from spanwise.cli import options


def export(
    model: options.Model,
    int8: Annotated[
        bool, Option("--int8", help="Quantise: a quarter of the size, and faster.")
    ] = False,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="DIR",
            file_okay=False,
            help="Write a copy to ship, without the full-precision weights.",
        ),
    ] = None,
) -> None:
    """Write the ONNX graphs that let a model run without torch."""
    from spanwise.learning import api
    from spanwise.view.console import say

    folder = api.export(model, "int8" if int8 else "fp32", output=output)
    say(f"{folder} now runs in {'int8' if int8 else 'fp32'} without torch.")
