"""spanwise fill"""

from typing import Annotated

from typer import Option

import spanwise
from spanwise.cli import options
from spanwise.document import Record
from spanwise.limits import MAX_CHARACTERS, MAX_UNPACKED_MB


def fill(
    inputs: options.Inputs,
    schema: Annotated[
        str | None,
        Option(metavar="FILE|NAME", help="A schema with [fields], or a bundled one: contracts."),
    ] = None,
    field: Annotated[
        list[str] | None,
        Option(metavar="NAME=QUESTION", help="Repeatable. NAME:TYPE=QUESTION gives it a type."),
    ] = None,
    model: options.ReaderModel = "reader-en",
    output_format: options.RecordFormat = None,
    output: options.Output = None,
    input_format: options.InputFormat = None,
    text_column: options.TextColumn = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    window: options.Window = None,
    threads: options.Threads = None,
    backend: options.Backend = None,
    device: options.Device = "cpu",
    max_characters: options.MaxCharacters = MAX_CHARACTERS,
    max_unpacked_mb: options.MaxUnpackedMb = MAX_UNPACKED_MB,
) -> None:
    """Fill a table: a record for each text, with the fields that you ask for."""
    from spanwise.cli.job import Job
    from spanwise.formats.exports.table import exports_of
    from spanwise.formats.inputs import InputReader
    from spanwise.formats.schemas import wanted_fields
    from spanwise.view.tables import print_record

    wanted = wanted_fields(schema, field or ())
    job = Job(
        inputs,
        InputReader(input_format, max_characters, max_unpacked_mb, text_column, encoding, header),
        output,
        output_format,
        as_dict=Record.to_dict,
        show=print_record,
        exports=exports_of("fill"),
    )
    reader = spanwise.Reader.load(
        model,
        backend=backend,
        device=device,
        threads=threads,
        window=window,
        max_characters=max_characters,
    )
    job.write(reader.fill_many(job.advancing(job.texts()), wanted))
