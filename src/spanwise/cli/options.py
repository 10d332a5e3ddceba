"""Arguments and flags that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from spanwise.cli.outputs import DocumentFormat, OutputFormat

MODEL_HELP = "A bundled model's name, a model folder or a hub id."

Model = Annotated[str, Argument(metavar="DIR", help=MODEL_HELP)]
Backend = Annotated[
    Literal["onnx", "torch"] | None,
    Option(help="onnx runs the export, and is the default; torch runs the weights in fp32."),
]
Device = Annotated[str, Option(help="cpu, or with the train extra cuda or mps.")]
DataFormat = Annotated[
    str | None,
    Option(help="Such as docred or squad. By default it is recognised from the content."),
]
MaxUnpackedMb = Annotated[int, Option(min=1, help="The most that a gzipped file may unpack to.")]

INPUTS_HELP = "Text files, JSON Lines of {id, text}, folders, or - for standard input."
Inputs = Annotated[list[str], Argument(metavar="INPUT...", help=INPUTS_HELP)]
_FORMAT_HELP = "By default table on a terminal, jsonl in a pipe, or by -o's suffix."
Format = Annotated[OutputFormat | None, Option("--format", help=_FORMAT_HELP)]
ExportFormat = Annotated[
    DocumentFormat | None,
    Option("--format", help=f"{_FORMAT_HELP} text has names in place of pronouns."),
]
Output = Annotated[
    Path | None, Option("--output", "-o", dir_okay=False, help="Write to this file.")
]
InputFormat = Annotated[
    Literal["text", "jsonl"] | None,
    Option(help="By default told by the suffix, or by the content where there is none."),
]
Threads = Annotated[int | None, Option(min=1, help="By default the cores, up to 4.")]
MaxCharacters = Annotated[int, Option(min=1, help="The longest text.")]
Processes = Annotated[int | None, Option(min=1, help="By default one for each core.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster in place of processes.")
]
