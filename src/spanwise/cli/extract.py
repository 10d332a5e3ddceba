"""spanwise extract"""

from typing import Annotated

from typer import Option

import spanwise
from spanwise.cli import options
from spanwise.document import Document
from spanwise.limits import MAX_CHARACTERS, MAX_UNPACKED_MB


def extract(
    inputs: options.Inputs,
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
    output_format: options.ExportFormat = None,
    output: options.Output = None,
    input_format: options.InputFormat = None,
    threads: options.Threads = None,
    backend: options.Backend = None,
    device: options.Device = "cpu",
    max_characters: options.MaxCharacters = MAX_CHARACTERS,
    max_unpacked_mb: options.MaxUnpackedMb = MAX_UNPACKED_MB,
) -> None:
    """Find entities, coreference chains and relations in texts."""
    from spanwise.cli.exports import EXPORTS
    from spanwise.cli.job import Job
    from spanwise.formats.inputs import InputReader
    from spanwise.view.tables import print_document

    reader = InputReader(input_format, max_characters, max_unpacked_mb)
    job = Job(inputs, reader, output, output_format, EXPORTS)
    extractor = spanwise.Extractor.load(
        model, backend=backend, device=device, threads=threads, max_characters=max_characters
    )
    documents = extractor.extract_many(
        job.texts(), min_score=min_score, relations=relation, progress=job.bar.advance
    )
    job.write(documents, Document.to_dict, print_document)
