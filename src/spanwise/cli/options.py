"""Arguments and flags that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

MODEL_HELP = "A bundled model's name, a model folder or a hub id."

Model = Annotated[str, Argument(metavar="DIR", help=MODEL_HELP)]
Backend = Annotated[
    Literal["onnx", "torch"] | None,
    Option(help="onnx runs the export, and is the default; torch runs the weights themselves."),
]
Device = Annotated[str, Option(help="cpu, or with the train extra cuda or mps.")]
DataFormat = Annotated[
    str | None,
    Option(help="Such as docred or squad. By default it is recognised from the content."),
]
MaxUnpackedMb = Annotated[
    int, Option(min=1, help="The most that a compressed input, PDF or Office file may unpack to.")
]
MaxLabels = Annotated[int, Option(min=1, help="The most labels.")]

INPUTS_HELP = "Files of text, HTML, PDF, DOCX, CSV, XLSX or JSON Lines; folders; or - for stdin."
Inputs = Annotated[list[str], Argument(metavar="INPUT...", help=INPUTS_HELP)]
InputFormat = Annotated[
    Literal["text", "jsonl", "csv", "html"] | None,
    Option(help="By default told by the suffix, or by the content where there is none."),
]
TextColumn = Annotated[
    str | None,
    Option(metavar="NAME", help="The column or key that has the text, where that is not plain."),
]

_Records = Literal["table", "jsonl", "json", "csv"]
_Graphs = Literal[_Records, "html", "graphml", "turtle", "neo4j"]
_FORMAT_HELP = "By default table on a terminal, jsonl in a pipe, or by -o's suffix."
Format = Annotated[_Records | None, Option("--format", help=_FORMAT_HELP)]
FoundFormat = Annotated[Literal[_Records, "html"] | None, Option("--format", help=_FORMAT_HELP)]
GraphFormat = Annotated[_Graphs | None, Option("--format", help=_FORMAT_HELP)]
DocumentFormat = Annotated[
    Literal[_Graphs, "text", "conll", "corefud", "docred"] | None,
    Option("--format", help=f"{_FORMAT_HELP} text has names in place of pronouns."),
]
Output = Annotated[Path | None, Option("--output", "-o", help="Write to this file.")]

Threads = Annotated[int | None, Option(min=1, help="By default the cores, up to 4; on a GPU 16.")]
MaxCharacters = Annotated[int, Option(min=1, help="The longest text.")]
Processes = Annotated[int | None, Option(min=1, help="By default one for each core.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster in place of processes.")
]
