"""What the reading commands share: they read inputs, write results and go on past a bad input."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO, TypeVar

import typer
from rich.console import Console

from spanwise.document import Document
from spanwise.errors import DataError, SpanwiseError, UsageError
from spanwise.formats.exports.table import Export, choose_format, json_exports
from spanwise.formats.inputs import InputReader
from spanwise.formats.own_outputs import own_output, stamp
from spanwise.view.console import say
from spanwise.view.progress import Bar

T = TypeVar("T")

_WIDTH_IN_A_FILE = 100
_OWN_JSON = re.compile(r'[\s\[]*(\{\s*"format": \d|\]?\s*$)')


class Job:
    """`inputs` are all the paths that the command reads.

    A result is written through `as_dict`, `show` or one of the further `exports`. `as_list` gives
    the shape of --format json, by default a list for a collection.
    """

    def __init__(
        self,
        inputs: list[str],
        reader: InputReader,
        output: Path | None,
        output_format: str | None,
        *,
        as_dict: Callable[[Any], dict[str, Any]],
        show: Callable[[Console, Any], None],
        exports: Mapping[str, Export],
        as_list: bool | None = None,
    ) -> None:
        def is_list() -> bool:
            return len(inputs) > 1 or reader.saw_collection if as_list is None else as_list

        self._inputs, self._reader = inputs, reader
        self.output = None if str(output) == "-" else output
        formats = {**json_exports(as_dict, as_list=is_list), "table": _tables(show), **exports}
        name = output_format or ("table" if sys.stdout.isatty() else "jsonl")
        if self.output:
            name = choose_format(output_format, self.output, formats)
            if self.output.is_dir() and not formats[name].is_folder:
                raise UsageError(f"{self.output} is a folder. Name a file with -o.")
        self._export = formats[name]
        self._protect_inputs()
        reader.skip = self._output_identity()
        self.bar = Bar("Reading", reader.total_bytes(inputs))
        self.failed = False

    def texts(self) -> Iterator[Document]:
        return self.readable(self._reader.read(self._inputs))

    def readable(self, items: Iterable[T | DataError]) -> Iterator[T]:
        for item in items:
            if isinstance(item, DataError):
                self.fail(item)
            else:
                yield item

    def advancing(self, documents: Iterable[Document]) -> Iterator[Document]:
        """For readers that report no progress of their own: a text counts once it is taken."""
        for document in documents:
            yield document
            self.bar.advance(len(document.text))

    def fail(self, error: SpanwiseError) -> None:
        self.failed = True
        say(f"Error: {error}", style="red")

    def write(self, results: Iterator[Any]) -> None:
        with self.bar, self._export.open(self.output) as stream:
            first = list(islice(results, 1))
            if self.failed and not first:
                raise typer.Exit(1)  # an earlier output file stays as it was
            on_screen = self.output is None and sys.stdout.isatty()
            self._export.write(
                self.bar.count(chain(first, results), "done", pause=on_screen), stream
            )
        if self._export.needs_stamp and (written := self._in_an_input_folder()):
            stamp(written)
        if self.failed:
            raise typer.Exit(1)

    def _in_an_input_folder(self) -> Path | None:
        """The output, if it is a file that a later run over the same folder would meet."""
        if self.output is None or not (target := self.output.resolve()).is_file():
            return None
        return (
            target if any(Path(name).resolve() in target.parents for name in self._inputs) else None
        )

    def _protect_inputs(self) -> None:
        """Refuse to write over an input. In an input folder, an earlier result may be replaced."""
        if self.output is None or not self.output.exists():
            return
        sources, target = {Path(name).resolve() for name in self._inputs}, self.output.resolve()
        is_result = True
        if self._in_an_input_folder():
            with target.open(encoding="utf-8-sig", errors="replace") as earlier:
                start, own = earlier.read(200), self._export.opening()
            is_result = bool(_OWN_JSON.match(start) or (len(own) > 10 and start.startswith(own)))
            is_result = is_result or own_output(target) == "export"
        if target in sources or not is_result:
            raise UsageError(
                f"{self.output} is an input too, and would be lost. Choose another output."
            )

    def _output_identity(self) -> os.stat_result | None:
        """The file that the results go to, also when the shell has redirected them."""
        try:
            return self.output.stat() if self.output else os.fstat(sys.stdout.fileno())
        except (OSError, ValueError):
            return None


def _tables(show: Callable[[Console, Any], None]) -> Export:
    def write(results: Iterable[Any], stream: TextIO) -> None:
        console = Console(file=stream, width=None if stream is sys.stdout else _WIDTH_IN_A_FILE)
        for index, result in enumerate(results):
            if index:
                console.print()
            show(console, result)

    return Export((), write)
