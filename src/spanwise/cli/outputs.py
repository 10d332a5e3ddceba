"""Where a reading command's documents go, and in which format."""

from __future__ import annotations

import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TextIO, TypeVar

from spanwise.errors import UsageError

if TYPE_CHECKING:
    from rich.console import Console

T = TypeVar("T")
OutputFormat = Literal["table", "jsonl", "json"]

DocumentFormat = Literal[OutputFormat, "text", "conll", "corefud"]

_BY_SUFFIX: dict[str, OutputFormat] = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json"}
_WIDTH_IN_A_FILE = 100


def choose_format(wanted: str | None, path: Path | None, more_suffixes: Mapping[str, str]) -> str:
    if wanted:
        return wanted
    if path is None:
        return "table" if sys.stdout.isatty() else "jsonl"
    by_suffix = {**_BY_SUFFIX, **more_suffixes}
    if path.suffix.lower() not in by_suffix:
        raise UsageError(
            f"{path}: the suffix names no output format. Use one of {' '.join(by_suffix)}, or "
            "give --format."
        )
    return by_suffix[path.suffix.lower()]


def protect_inputs(inputs: Iterable[str], output: Path | None) -> None:
    """Refuse to write over an input. In an input folder, an earlier result may be replaced."""
    if output is None or not output.is_file():
        return
    sources = {Path(name).resolve() for name in inputs}
    with output.open("rb") as earlier:
        is_result = re.match(rb'[\s\[]*(\{\s*"format": \d|\]?\s*$)', earlier.read(100))
    if output.resolve() in sources or (sources & set(output.resolve().parents) and not is_result):
        raise UsageError(f"{output} is an input too, and would be lost. Choose another output.")


def identity(output: Path | None) -> os.stat_result | None:
    """The file that the results go to, also when the shell has redirected them."""
    try:
        return output.stat() if output else os.fstat(sys.stdout.fileno())
    except (OSError, ValueError):
        return None


@contextmanager
def open_output(path: Path | None) -> Iterator[TextIO]:
    """UTF-8 whatever the locale. A file appears whole or not at all."""
    from spanwise.formats.files import atomic_writer

    if path is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        yield sys.stdout
        return
    with atomic_writer(path) as raw, io.TextIOWrapper(raw, "utf-8", newline="\n") as stream:
        yield stream


def write_jsonl(records: Iterable[Any], stream: TextIO) -> None:
    from spanwise.formats.records import dump_json

    for record in records:
        print(dump_json(record), file=stream, flush=True)


def write_json(records: Iterable[Any], stream: TextIO, *, as_list: bool) -> None:
    from spanwise.formats.records import dump_json

    texts = (dump_json(record, indent=2) for record in records)
    if not as_list:
        stream.writelines(text + "\n" for text in texts)
        return
    stream.write("[")
    for index, text in enumerate(texts):
        stream.write(("," if index else "") + f"\n{text}".replace("\n", "\n  "))
    stream.write("\n]\n")


def write_tables(results: Iterable[T], stream: TextIO, show: Callable[[Console, T], None]) -> None:
    from rich.console import Console

    console = Console(file=stream, width=None if stream is sys.stdout else _WIDTH_IN_A_FILE)
    for index, result in enumerate(results):
        if index:
            console.print()
        show(console, result)
