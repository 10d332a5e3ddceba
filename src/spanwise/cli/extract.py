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
    schema: Annotated[
        str | None,
        Option(
            metavar="FILE|NAME",
            help="Find this schema's relations: a TOML file, or a name from `spanwise schema`.",
        ),
    ] = None,
    check: Annotated[
        bool, Option(help="Without a schema, drop the edges that their evidence does not state.")
    ] = True,
    reader: Annotated[
        str, Option(metavar="M", help="The model that judges claims and finds own types.")
    ] = "reader-en",
    min_score: Annotated[
        float | None,
        Option(
            metavar="P", help="Keep relations that score at least this. Each model has a default."
        ),
    ] = None,
    relation: Annotated[
        list[str] | None,
        Option(
            metavar="NAME[=WORDING]",
            help='A relation in your own words, as in "sued={company} sued {company}"; or, without '
            "braces, one to keep, by label or Wikidata id. Repeatable.",
        ),
    ] = None,
    output_format: options.DocumentFormat = None,
    output: options.Output = None,
    resume: Annotated[
        bool, Option("--resume", help="Keep what an interrupted run into the same -o has read.")
    ] = False,
    input_format: options.InputFormat = None,
    text_column: options.TextColumn = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    threads: options.Threads = None,
    processes: Annotated[
        int | None, Option(min=1, help="By default one a core, with many cores and texts.")
    ] = None,
    scheduler: options.Scheduler = None,
    backend: options.Backend = None,
    device: options.Device = "cpu",
    max_characters: options.MaxCharacters = MAX_CHARACTERS,
    max_unpacked_mb: options.MaxUnpackedMb = MAX_UNPACKED_MB,
) -> None:
    """Find entities, coreference chains and relations in texts."""
    from spanwise.cli.job import Job
    from spanwise.formats.exports.table import exports_of
    from spanwise.formats.inputs import InputReader
    from spanwise.view.tables import print_document

    job = Job(
        inputs,
        InputReader(input_format, max_characters, max_unpacked_mb, text_column, encoding, header),
        output,
        output_format,
        as_dict=Document.to_dict,
        show=print_document,
        exports=exports_of("extract"),
    )
    # Counting the texts ahead would hold back the results of a stream.
    may_choose = not threads and "-" not in inputs
    spanwise.extract_corpus(
        job.texts(),
        job.output,
        write=job.write,
        resume=resume,
        model=model,
        reader=reader,
        schema=schema,
        check=check,
        min_score=min_score,
        relations=relation or None,
        processes=processes or ("auto" if may_choose else None),
        scheduler=scheduler,
        threads=threads,
        backend=backend,
        device=device,
        max_characters=max_characters,
        progress=job.bar.advance,
    )
