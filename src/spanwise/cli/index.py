"""spanwise index"""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from spanwise.cli import options
from spanwise.errors import DataError, UsageError
from spanwise.limits import MAX_CHARACTERS, MAX_UNPACKED_MB


def index(
    inputs: options.Inputs,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE.db", help="The index to make or update.")
    ],
    input_format: options.InputFormat = None,
    text_column: options.TextColumn = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    max_characters: options.MaxCharacters = MAX_CHARACTERS,
    max_unpacked_mb: options.MaxUnpackedMb = MAX_UNPACKED_MB,
) -> None:
    """Keep texts in a search index, so that `ask QUESTION FILE.db` parses nothing again."""
    from spanwise.corpus.indexing import index_inputs
    from spanwise.formats.inputs import InputReader
    from spanwise.view.console import say
    from spanwise.view.progress import Bar

    if str(output) == "-":
        raise UsageError("An index is a file. Name one with -o, such as texts.db.")
    reader = InputReader(
        input_format, max_characters, max_unpacked_mb, text_column, encoding, header
    )
    failed = False

    def fail(error: DataError) -> None:
        nonlocal failed
        failed = True
        say(f"Error: {error}", style="red")

    with Bar("Indexing", None if output.exists() else reader.total_bytes(inputs)) as bar:
        update = index_inputs(inputs, reader, output, fail, bar.advance)
    if output.exists():
        say(
            f"{output}: files read: {update.read:,}; unchanged: {update.unchanged:,}; forgotten: "
            f"{update.forgotten:,}. Texts: {update.documents:,}; passages: {update.passages:,}."
        )
    elif not failed:
        raise DataError(f"The inputs hold no text, so {output} was not made.")
    if failed:
        raise Exit(1)
