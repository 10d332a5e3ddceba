"""The table of commands, and how errors and warnings reach the user."""

import atexit
import gc
import os
import sys
import warnings
from typing import Annotated, Any

import typer

import spanwise
from spanwise.cli import (
    convert,
    evaluate,
    export,
    extract,
    fill,
    index,
    merge,
    prepare,
    pretrain,
    read,
    schema,
    score,
    serve,
    spanbert,
    train,
    view,
)
from spanwise.errors import DataError, SpanwiseError, SpanwiseNote, SpanwiseWarning

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(extract.extract)
app.command()(read.ask)
app.command()(index.index)
app.command()(fill.fill)
app.command()(read.find)
app.command()(read.classify)
app.command()(view.view)
app.command()(merge.merge)
app.command()(convert.convert)
app.command()(schema.schema)
app.command()(serve.serve)
app.command()(train.train)
app.command()(evaluate.evaluate)
app.command()(evaluate.predict)
app.command()(score.score)
app.add_typer(prepare.app, name="prepare")
app.command()(pretrain.pretrain)
app.command()(export.export)
app.command(
    add_help_option=False,
    context_settings={
        "allow_extra_args": True,
        "allow_interspersed_args": False,
        "ignore_unknown_options": True,
    },
)(spanbert.spanbert)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"spanwise {spanwise.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Read documents into entities, coreference chains, relations and answers."""


def program() -> None:
    """`main` in a process of its own, which may be tuned as a library's may not."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    atexit.register(gc.freeze)  # nor is there any use in collecting at the end
    main()


def main(arguments: list[str] | None = None) -> None:
    """Exit with 0; with 1 if some input failed; with 2 for a wrong call or model."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", SpanwiseWarning)
            warnings.simplefilter("always", SpanwiseNote)
            warnings.showwarning = _show_warning
            app(arguments, prog_name="spanwise")
    except SpanwiseError as error:
        _fail(str(error), 1 if isinstance(error, DataError) else 2)
    except OSError as error:
        where = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        _fail(f"{where}{error.strerror or error}.", 1)


def _fail(message: str, status: int) -> None:
    from spanwise.view.console import say

    say(f"Error: {message}", style="red")
    sys.exit(status)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    from spanwise.view.console import say

    if isinstance(message, SpanwiseNote):
        say(f"Note: {message}")
    else:
        say(f"Warning: {message}", style="yellow")
