"""What the reading commands share: inputs in, results out, and a failed input costs only itself."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

import typer
from rich.console import Console

from spanwise.cli import outputs
from spanwise.cli.exports import Export
from spanwise.document import Document
from spanwise.errors import DataError, SpanwiseError
from spanwise.formats.inputs import InputReader
from spanwise.view.console import say
from spanwise.view.progress import Bar

T = TypeVar("T")


class Job:
    """`inputs` are all the paths that the command reads. `exports` are its further formats."""

    def __init__(
        self,
        inputs: list[str],
        reader: InputReader,
        output: Path | None,
        output_format: str | None,
        exports: Mapping[str, Export] | None = None,
    ) -> None:
        self._inputs, self._reader = inputs, reader
        self._output = None if str(output) == "-" else output
        self._exports = exports or {}
        suffixes = {export.suffix: name for name, export in self._exports.items()}
        self._format = outputs.choose_format(output_format, self._output, suffixes)
        outputs.protect_inputs(inputs, self._output)
        reader.skip = outputs.identity(self._output)
        self.bar = Bar("Reading", reader.total_bytes(inputs))
        self._failed = False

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
        self._failed = True
        say(f"Error: {error}", style="red")

    def write(
        self,
        results: Iterator[T],
        as_dict: Callable[[T], dict[str, Any]],
        show: Callable[[Console, T], None],
        *,
        as_list: bool | None = None,
    ) -> None:
        """`as_list` gives the shape of --format json, by default a list for a collection."""
        with self.bar, outputs.open_output(self._output) as stream:
            first = list(islice(results, 1))
            if self._failed and not first:
                raise typer.Exit(1)  # an earlier output file stays as it was
            counted = self.bar.count(chain(first, results), "done", pause=stream.isatty())
            if self._format in self._exports:
                self._exports[self._format].write(counted, stream)
            elif self._format == "table":
                outputs.write_tables(counted, stream, show)
            elif self._format == "jsonl":
                outputs.write_jsonl(map(as_dict, counted), stream)
            else:
                several = len(self._inputs) > 1 or self._reader.saw_collection
                as_list = several if as_list is None else as_list
                outputs.write_json(map(as_dict, counted), stream, as_list=as_list)
        if self._failed:
            raise typer.Exit(1)
