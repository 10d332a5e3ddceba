"""spanwise evaluate and spanwise predict"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spanwise.cli import options
from spanwise.errors import UsageError
from spanwise.limits import MAX_UNPACKED_MB

_Data = Annotated[Path, Argument(metavar="FILE", help="A data set's file, or a folder of them.")]
_Given = Annotated[
    bool, Option("--given-entities", help="Have a graph model relate the data's own entities.")
]


def evaluate(
    model: options.Model,
    data: _Data,
    limit: Annotated[int | None, Option(min=1, help="Score only the first N records.")] = None,
    half: Annotated[
        int | None, Option(min=1, max=2, help="Score only half 1 or half 2 of the texts.")
    ] = None,
    labels: Annotated[
        Path | None, Option(metavar="FILE", help="For a reader: other descriptions of the labels.")
    ] = None,
    query_template: Annotated[
        str | None, Option(help="For a reader's entities: a query with {label} and {description}.")
    ] = None,
    given_entities: _Given = False,
    data_format: options.DataFormat = None,
    backend: options.Backend = None,
    device: options.Device = "cpu",
    max_unpacked_mb: options.MaxUnpackedMb = MAX_UNPACKED_MB,
) -> None:
    """Score a model on labelled data; prints one JSON object."""
    from spanwise.formats.datasets import DatasetReader
    from spanwise.formats.labels import read_labels
    from spanwise.learning import api

    reader = DatasetReader(data_format, max_unpacked_mb=max_unpacked_mb, half=half)
    print_scores(
        api.evaluate(
            model,
            data,
            reader,
            limit=limit,
            given_entities=given_entities,
            descriptions=read_labels(labels) if labels else None,
            query_template=query_template,
            backend=backend,
            device=device,
        )
    )


def predict(
    model: options.Model,
    data: _Data,
    output: Annotated[Path, Option("--output", "-o", dir_okay=False, help="The file to write.")],
    given_entities: _Given = False,
    data_format: options.DataFormat = None,
    backend: options.Backend = None,
    device: options.Device = "cpu",
    max_unpacked_mb: options.MaxUnpackedMb = MAX_UNPACKED_MB,
) -> None:
    """Write predictions in the data set's own submission format."""
    from spanwise.formats.datasets import DatasetReader
    from spanwise.learning import api

    if output.resolve() == data.resolve():
        raise UsageError(f"{output} is the input too, and would be lost. Choose another output.")
    reader = DatasetReader(data_format, max_unpacked_mb=max_unpacked_mb)
    api.predict(
        model, data, reader, output, given_entities=given_entities, backend=backend, device=device
    )


def print_scores(scores: Mapping[str, float], *, digits: int = 2) -> None:
    print(json.dumps({name: round(value, digits) for name, value in scores.items()}))
