"""spanwise extract"""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import spanwise
from spanwise.cli import options, outputs
from spanwise.document import Document
from spanwise.errors import DataError
from spanwise.limits import MAX_CHARACTERS, MAX_UNPACKED_MB


def extract(
    inputs: Annotated[
        list[str],
        Argument(
            metavar="INPUT...",
            help="Text files, JSON Lines of {id, text}, folders, or - for standard input.",
        ),
    ],
    model: Annotated[str, Option(help=options.MODEL_HELP)] = "graph-en",
    min_score: Annotated[
        float | None,
        Option(
            metavar="P", help="Keep relations that score at least this. Each model has a default."
        ),
    ] = None,
    relation: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="Keep only this relation, by label or Wikidata id. Repeatable."
        ),
    ] = None,
    output_format: Annotated[
        outputs.OutputFormat | None,
        Option(
            "--format", help="By default table on a terminal, jsonl in a pipe, or by -o's suffix."
        ),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", dir_okay=False, help="Write to this file.")
    ] = None,
    input_format: Annotated[
        Literal["text", "jsonl"] | None,
        Option(help="By default told by the suffix, or by the content where there is none."),
    ] = None,
    threads: Annotated[int | None, Option(min=1, help="By default the cores, up to 4.")] = None,
    backend: options.Backend = None,
    device: options.Device = "cpu",
    max_characters: Annotated[int, Option(min=1, help="The longest text.")] = MAX_CHARACTERS,
    max_unpacked_mb: options.MaxUnpackedMb = MAX_UNPACKED_MB,
) -> None:
    """Find entities, coreference chains and relations in texts."""
    from spanwise.formats.inputs import InputReader
    from spanwise.view.console import say
    from spanwise.view.progress import Bar

    output = None if str(output) == "-" else output
    chosen = outputs.choose_format(output_format, output)
    outputs.protect_inputs(inputs, output)
    extractor = spanwise.Extractor.load(
        model, backend=backend, device=device, threads=threads, max_characters=max_characters
    )
    reader = InputReader(
        input_format, max_characters, max_unpacked_mb, skip=outputs.identity(output)
    )
    bar = Bar("Extracting", reader.total_bytes(inputs))
    failures = 0

    def texts() -> Iterator[Document]:
        nonlocal failures
        for item in reader.read(inputs):
            if isinstance(item, DataError):
                failures += 1
                say(f"Error: {item}", style="red")
            else:
                yield item

    results = extractor.extract_many(
        texts(), min_score=min_score, relations=relation, progress=bar.advance
    )
    with bar, outputs.open_output(output) as stream:
        first = list(islice(results, 1))
        if failures and not first:
            raise typer.Exit(1)  # an earlier output file stays as it was
        documents = bar.count(chain(first, results), "documents", pause=stream.isatty())
        if chosen == "table":
            outputs.write_tables(documents, stream)
        elif chosen == "jsonl":
            outputs.write_jsonl(documents, stream)
        elif len(inputs) > 1 or reader.saw_collection:
            outputs.write_json_list(documents, stream)
        else:
            for document in documents:
                print(document.to_json(indent=2), file=stream)
    if failures:
        raise typer.Exit(1)
