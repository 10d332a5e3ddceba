"""Where results go, and how they are written as JSON."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from spanwise.formats.files import atomic_writer
from spanwise.formats.records import dump_json


@contextmanager
def open_output(path: Path | None, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Standard output is UTF-8 whatever the locale. A file appears whole or not at all."""
    if path is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        yield sys.stdout
        return
    with atomic_writer(path) as raw, io.TextIOWrapper(raw, encoding, newline="\n") as stream:
        yield stream


def write_jsonl(records: Iterable[Any], stream: TextIO) -> None:
    for record in records:
        print(dump_json(record), file=stream, flush=True)


def write_json(
    records: Iterable[Any], stream: TextIO, *, as_list: bool = True, indent: int | None = 2
) -> None:
    texts = (dump_json(record, indent=indent) for record in records)
    if not as_list:
        stream.writelines(text + "\n" for text in texts)
        return
    stream.write("[")
    for index, text in enumerate(texts):
        stream.write(("," if index else "") + f"\n{text}".replace("\n", "\n  "))
    stream.write("\n]\n")
