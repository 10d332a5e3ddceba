"""Arguments and flags that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from spanwise.formats.exports.table import exports_of
from spanwise.formats.sources.table import INPUTS

MODEL_HELP = "A bundled model's name, a model folder or a hub id."

Model = Annotated[str, Argument(metavar="DIR", help=MODEL_HELP)]
ReaderModel = Annotated[
    str,
    Option(help="A bundled name, a model folder, or a QA or PMR checkpoint's folder or hub id."),
]
Window = Annotated[int | None, Option(help="The subword tokens that are read at once.")]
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


def _formats(command: str) -> tuple[str, ...]:
    return ("table", "jsonl", "json", *exports_of(command))


def _format_option(command: str) -> Any:
    notes = (f" {name} {own.note}." for name, own in exports_of(command).items() if own.note)
    usual = "By default table on a terminal, jsonl in a pipe, or by -o's suffix."
    return Option("--format", help=usual + "".join(notes))


# Typer takes a flag's choices from its type, and a type checker cannot read them from a table.
if TYPE_CHECKING:
    _Input = str
    _Answer = str
    _Class = str
    _Found = str
    _Record = str
    _Graph = str
    _Document = str
else:
    _Input = Literal[tuple(name for name, own in INPUTS.items() if not own.is_binary)]
    _Answer, _Class, _Found, _Graph, _Document = (
        Literal[_formats(command)] for command in ("ask", "classify", "find", "merge", "extract")
    )
    _Record = Literal[_formats("fill")]

_TITLES = ", ".join(own.title for own in INPUTS.values())
INPUTS_HELP = f"Files ({_TITLES}), folders, or - for stdin."
Inputs = Annotated[list[str], Argument(metavar="INPUT...", help=INPUTS_HELP)]
InputFormat = Annotated[
    _Input | None,
    Option(help="By default told by the suffix, or by the content where there is none."),
]
Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="Of the inputs, such as cp1250. By default it is detected."),
]
TextColumn = Annotated[
    str | None,
    Option(metavar="NAME", help="The column or key that has the text, where that is not plain."),
]
Header = Annotated[
    bool | None,
    Option("--header/--no-header", help="Whether tables have a header. By default it is guessed."),
]

AnswerFormat = Annotated[_Answer | None, _format_option("ask")]
ClassFormat = Annotated[_Class | None, _format_option("classify")]
FoundFormat = Annotated[_Found | None, _format_option("find")]
RecordFormat = Annotated[_Record | None, _format_option("fill")]
GraphFormat = Annotated[_Graph | None, _format_option("merge")]
DocumentFormat = Annotated[_Document | None, _format_option("extract")]
Output = Annotated[Path | None, Option("--output", "-o", help="Write to this file.")]

Threads = Annotated[int | None, Option(min=1, help="By default the cores, up to 4; on a GPU 16.")]
MaxCharacters = Annotated[int, Option(min=1, help="The longest text.")]
Processes = Annotated[int | None, Option(min=1, help="By default one for each core.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster in place of processes.")
]
