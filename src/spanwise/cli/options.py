"""Arguments and flags that several commands share."""

from typing import Annotated, Literal

from typer import Argument, Option

MODEL_HELP = "A bundled model's name, a model folder or a hub id."

Model = Annotated[str, Argument(metavar="DIR", help=MODEL_HELP)]
Backend = Annotated[
    Literal["onnx", "torch"] | None,
    Option(help="onnx runs the export, and is the default; torch runs the weights in fp32."),
]
Device = Annotated[str, Option(help="cpu, or with the train extra cuda or mps.")]
DataFormat = Annotated[
    str | None, Option(help="docred or spanwise. By default it is recognised from the content.")
]
MaxUnpackedMb = Annotated[int, Option(min=1, help="The most that a gzipped file may unpack to.")]
