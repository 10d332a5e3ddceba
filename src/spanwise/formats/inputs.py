"""The texts to read, from files, folders and standard input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from spanwise.document import Document
from spanwise.errors import DataError
from spanwise.formats.encodings import decode, sample_text
from spanwise.formats.files import STDIN, Source, files_under, open_source
from spanwise.formats.records import Record, dump_json, opens_records, read_records
from spanwise.limits import MAX_CHARACTERS, MAX_UNPACKED_MB, too_long

InputFormat = Literal["text", "jsonl"]

_RECORD_SUFFIXES = {".jsonl", ".ndjson", ".json"}


@dataclass(slots=True)
class InputReader:
    """Yields a `DataError` in place of what it cannot read, and goes on with the rest."""

    input_format: InputFormat | None = None
    max_characters: int = MAX_CHARACTERS
    max_unpacked_mb: int = MAX_UNPACKED_MB
    skip: os.stat_result | None = None  # the output, which may lie in an input folder
    text_key: str = "text"
    saw_collection: bool = False  # whether a folder or a file of records has been opened

    def read(self, inputs: Iterable[str]) -> Iterator[Document | DataError]:
        for name in inputs:
            try:
                paths = self._files(name)
            except DataError as error:
                yield error
                continue
            for path in paths:
                try:
                    yield from self._read_file(path)
                except DataError as error:
                    yield error

    def total_bytes(self, inputs: Iterable[str]) -> int | None:
        """Roughly the characters to come; None where a pipe or compression hides their number."""
        total = 0
        for name in inputs:
            with suppress(DataError, OSError):  # reading will report it
                for path in map(Path, self._files(name)):
                    if path.suffix == ".gz" or str(path) == STDIN:
                        return None
                    total += path.stat().st_size
        return total or None

    def _files(self, name: str) -> list[Path | str]:
        if name == STDIN or not Path(name).is_dir():
            return [name]
        self.saw_collection = True
        return [path for path in files_under(Path(name)) if not self._is_output(path)]

    def _is_output(self, path: Path) -> bool:
        return self.skip is not None and path.exists() and os.path.samestat(path.stat(), self.skip)

    def _read_file(self, path: Path | str) -> Iterator[Document | DataError]:
        with open_source(path, max_unpacked_mb=self.max_unpacked_mb) as source:
            if (self.input_format or _guess_format(path, source)) == "text":
                yield Document(self._read_text(source), id=source.place)
                return
            self.saw_collection = True
            for record in read_records(source):
                try:
                    yield (
                        record if isinstance(record, DataError) else self._document(record, source)
                    )
                except DataError as error:
                    yield error

    def _read_text(self, source: Source) -> str:
        most_bytes = 4 * (self.max_characters + 1)  # no encoding takes more, with its mark
        data = bytearray()
        while len(data) <= most_bytes and (block := source.read(1 << 20)):
            data += block
        text = decode(bytes(data), source.place) if len(data) <= most_bytes else None
        if text is None or len(text) > self.max_characters:
            raise too_long(source.place, self.max_characters)
        return text

    def _document(self, record: Record, source: Source) -> Document:
        hint = " To read the file as prose, use --input-format text." * (not self.input_format)
        return record_document(
            record,
            source.place,
            text_key=self.text_key,
            max_characters=self.max_characters,
            hint=hint,
        )


def record_document(
    record: Record, file: str, *, text_key: str = "text", max_characters: int, hint: str = ""
) -> Document:
    """The text of an {id, text} record. `hint` ends the complaint about a record with none."""
    meta = dict(record.fields)
    text, record_id = (meta.pop(_key(meta, name), None) for name in (text_key, "id"))
    if not isinstance(text, str):
        found = f"has the keys {list(record.fields)[:8]}"
        if _key(record.fields, text_key) in record.fields:
            found = f"has {dump_json(text)[:40]} there"
        raise record.error(f"a record needs a string `{text_key}`, and this one {found}." + hint)
    if len(text) > max_characters:
        raise too_long(record.place, max_characters)
    if record_id is None:
        record_id = f"{file}:{record.number}"
    elif isinstance(record_id, float) and record_id.is_integer():  # as pandas writes ids
        record_id = int(record_id)
    elif type(record_id) not in (str, int):
        raise record.error(f"`id` must be a string or a whole number, not {record_id!r}.")
    if meta.get("format") == 1 and "entities" in meta:  # an earlier result is read afresh
        earlier = meta.pop("meta", None)
        meta = {k: v for k, v in meta.items() if k not in ("format", "entities", "relations")}
        meta |= earlier if isinstance(earlier, dict) else {}
    return Document(text, id=record_id, meta=meta)


def _key(fields: dict[str, object], name: str) -> str:
    """The record's own spelling of a key, since spreadsheets export "Text" and "ID"."""
    return name if name in fields else next((k for k in fields if k.strip().lower() == name), name)


def _guess_format(path: Path | str, source: Source) -> InputFormat:
    suffix = Path(str(path).lower().removesuffix(".gz")).suffix
    if suffix:
        return "jsonl" if suffix in _RECORD_SUFFIXES else "text"
    return "jsonl" if opens_records(sample_text(source.sample)) else "text"
