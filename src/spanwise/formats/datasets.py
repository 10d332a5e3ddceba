"""Labelled documents from a file or folder, in a format recognised from the content."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spanwise.document import Document
from spanwise.errors import DataError, UsageError, warn
from spanwise.formats import docred, documents
from spanwise.formats.files import files_under, open_source
from spanwise.formats.records import Record, nearest, read_records
from spanwise.limits import MAX_UNPACKED_MB


@dataclass(frozen=True, slots=True)
class DataFormat:
    telltale_keys: set[str]
    parse: Callable[[Record, Counter[str]], Document]  # counts what it repairs
    unknown_keys: Callable[[dict[str, Any]], Iterator[tuple[str, set[str]]]]


_KEYS_OF_LABELS = {"entities", "mentions", "kind", "relations", "evidence", "vertexSet", "labels"}

DATA_FORMATS = {
    "docred": DataFormat({"sents", "vertexSet"}, docred.parse_docred, docred.unknown_keys),
    "spanwise": DataFormat(
        {"text", "entities"},
        lambda record, _: documents.parse_document(record),
        documents.unknown_keys,
    ),
}


@dataclass(frozen=True, slots=True)
class Labelled:
    document: Document
    place: str
    data_format: str


@dataclass(frozen=True, slots=True)
class DatasetReader:
    """Reads all of the data or none: the first fault raises `DataError` with its place.

    An unknown key is a fault if it looks like a missing key of labels misspelled, since those
    would be lost unnoticed, or if the reader is `strict`. Any other unknown key gets a warning.
    """

    data_format: str | None = None
    strict: bool = False
    max_unpacked_mb: int = MAX_UNPACKED_MB

    def read(self, path: Path) -> list[Labelled]:
        if self.data_format not in (None, *DATA_FORMATS):
            raise UsageError(
                f"There is no data format {self.data_format!r}. "
                f"Choose from: {', '.join(DATA_FORMATS)}."
            )
        return [item for file in files_under(path) for item in self._read_file(file)]

    def _read_file(self, path: Path) -> list[Labelled]:
        found = []
        name = self.data_format
        repairs: Counter[str] = Counter()
        ignored: dict[str, str] = {}
        with open_source(path, max_unpacked_mb=self.max_unpacked_mb) as source:
            for record in read_records(source):
                if isinstance(record, DataError):
                    raise record
                name = name or _recognise(record)
                for key, missing in DATA_FORMATS[name].unknown_keys(record.fields):
                    self._check_unknown(record, key, missing)
                    ignored.setdefault(key, record.place)
                found.append(
                    Labelled(DATA_FORMATS[name].parse(record, repairs), record.place, name)
                )
        if not found:
            raise DataError(f"{path}: the file has no documents.")
        for key, place in ignored.items():
            warn(f"{place}: the unknown field {key!r} is ignored, here and in later records.")
        for repair, times in (+repairs).items():
            warn(f"{path}: {repair}: {times}.")
        return found

    def _check_unknown(self, record: Record, key: str, missing: set[str]) -> None:
        if meant := nearest(key, missing & _KEYS_OF_LABELS):
            raise record.error(f"unknown field {key!r}. Did you mean {meant!r}?")
        if self.strict:
            raise record.error(f"unknown field {key!r}. Remove it, or leave out --strict.")


def _recognise(record: Record) -> str:
    for name, data_format in DATA_FORMATS.items():
        if not data_format.telltale_keys.isdisjoint(record.fields):
            return name
    raise record.error(
        f"a record with the keys {list(record.fields)[:8]} is in no known data format. DocRED "
        "has `sents` and `vertexSet`; spanwise's own has `text` and `entities`."
    )
