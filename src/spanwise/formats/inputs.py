"""The texts to read, from files, folders and standard input."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from spanwise.document import Document
from spanwise.errors import DataError, UsageError, warn
from spanwise.formats.csv_tables import csv_table
from spanwise.formats.documents import parse_document
from spanwise.formats.encodings import decode, decode_stream, sample_text
from spanwise.formats.exports.neo4j import FILES as NEO4J_FILES
from spanwise.formats.files import STDIN, Source, files_under, open_source
from spanwise.formats.records import Record, dump_json, opens_records, read_records, whole
from spanwise.formats.sources.kinds import InputFormat, source_kind
from spanwise.formats.sources.office import office_kind, open_archive
from spanwise.formats.sources.pdf import pdf_text
from spanwise.formats.sources.web import html_text
from spanwise.formats.sources.word import docx_text
from spanwise.formats.sources.workbooks import workbook_tables
from spanwise.formats.tables import TEXT_NAMES, Table
from spanwise.limits import MAX_CHARACTERS, MAX_UNPACKED_MB, too_long

_SIZE_SAYS_LITTLE = {".gz", ".bz2", ".pdf", ".docx", ".xlsx", ".html", ".htm"}


def read_files(
    *paths: str | os.PathLike[str],
    text_column: str | None = None,
    max_characters: int = MAX_CHARACTERS,
    max_unpacked_mb: int = MAX_UNPACKED_MB,
) -> Iterator[Document]:
    """The texts of files and folders, as the commands read them. A bad one raises `DataError`."""
    reader = InputReader(None, max_characters, max_unpacked_mb, text_column)
    yield from whole(reader.read(os.fspath(path) for path in paths))


@dataclass(slots=True)
class InputReader:
    """Yields a `DataError` in place of what it cannot read, and goes on with the rest."""

    input_format: InputFormat | None = None
    max_characters: int = MAX_CHARACTERS
    max_unpacked_mb: int = MAX_UNPACKED_MB
    text_column: str | None = None  # or a record's key
    otherwise: InputFormat = "text"  # for a file that says nothing of its kind
    skip: os.stat_result | None = None  # the output, which may lie in an input folder
    saw_collection: bool = False  # whether a folder or a file of records has been opened

    def read(self, inputs: Iterable[str]) -> Iterator[Document | DataError]:
        return self._each(inputs, self._read_file)

    def read_results(self, inputs: Iterable[str]) -> Iterator[Document | DataError]:
        """Documents with their entities and relations, as `extract` wrote them."""
        return self._each(inputs, self._read_results)

    def _each(
        self, inputs: Iterable[str], read: Callable[[Path | str], Iterator[Document | DataError]]
    ) -> Iterator[Document | DataError]:
        for name in inputs:
            try:
                paths = self._files(name)
            except DataError as error:
                yield error
                continue
            for path in paths:
                try:
                    yield from read(path)
                except DataError as error:
                    yield error
                except UsageError as error:  # a missing extra must not stop the rest of a folder
                    if name == path:
                        raise
                    yield DataError(str(error))
                except Warning:
                    raise
                except Exception as error:  # nor must a file on which a parser breaks down
                    yield DataError(f"{path}: cannot be read, and may be damaged ({error!r}).")

    def total_bytes(self, inputs: Iterable[str]) -> int | None:
        """Roughly the characters to come; None where a pipe or a format hides their number."""
        total = 0
        for name in inputs:
            with suppress(DataError, OSError):  # reading will report it
                for path in map(Path, self._files(name)):
                    if path.suffix.lower() in _SIZE_SAYS_LITTLE or str(path) == STDIN:
                        return None
                    total += path.stat().st_size
        return total or None

    def _files(self, name: str) -> list[Path | str]:
        if name == STDIN or not Path(name).is_dir():
            return [name]
        self.saw_collection = True
        return [path for path in files_under(Path(name)) if not self._is_output(path)]

    def _is_output(self, path: Path) -> bool:
        if self.skip is None or not path.exists():
            return False
        outputs = [path, path.parent] if path.name in NEO4J_FILES else [path]
        return any(os.path.samestat(own.stat(), self.skip) for own in outputs)

    def _read_file(self, path: Path | str) -> Iterator[Document | DataError]:
        with open_source(path, max_unpacked_mb=self.max_unpacked_mb, binary=True) as source:
            kind, place = source_kind(source, self.input_format, self.otherwise), source.place
            if kind == "jsonl":
                yield from self._documents(read_records(source), place, self.text_column or "text")
            elif kind == "csv":
                blocks = decode_stream(iter(source.read1, b""), source.sample, place)
                table = csv_table(blocks, place, self._column_names)
                yield from self._tables([table] if table else [], place)
            elif kind == "text":
                yield self._whole(self._plain_text(source), place)
            elif kind == "html":
                yield self._found(html_text(self._bytes(source), place, self.max_characters), place)
            elif kind == "pdf":
                limits = {
                    "max_characters": self.max_characters,
                    "max_unpacked_mb": self.max_unpacked_mb,
                }
                text, pages = pdf_text(self._bytes(source), place, **limits)
                yield self._whole(text, place, pages)
            else:
                yield from self._office(self._bytes(source), place)

    def _read_results(self, path: Path | str) -> Iterator[Document | DataError]:
        wanted = "Give what `spanwise extract` wrote as JSON Lines."
        with open_source(path, max_unpacked_mb=self.max_unpacked_mb) as source:
            if source.sample.strip() and not opens_records(sample_text(source.sample)):
                raise DataError(f"{source.place}: this is not JSON. {wanted}")
            for record in read_records(source):
                try:
                    if isinstance(record, DataError):
                        raise record
                    if not {"text", "entities"} <= record.fields.keys():
                        raise record.error(f"this is no document with entities. {wanted}")
                    document = parse_document(record)
                except DataError as error:
                    yield error
                else:
                    unnamed = f"{source.place}:{record.number}"
                    yield replace(document, id=unnamed) if document.id is None else document

    @property
    def _column_names(self) -> list[str]:
        return [self.text_column] if self.text_column else [*TEXT_NAMES, "id"]

    def _office(self, data: bytes, place: str) -> Iterator[Document | DataError]:
        with open_archive(data, place, self.max_unpacked_mb) as archive:
            if office_kind(archive, place) == "docx":
                yield self._found(docx_text(archive, place, self.max_characters), place)
            else:
                yield from self._tables(workbook_tables(data, place, self._column_names), place)

    def _tables(self, tables: Iterable[Table], place: str) -> Iterator[Document | DataError]:
        """A sheet without a column of text is a fault only if no other has one."""
        faults, found = [], False
        for table in tables:
            try:
                column = table.text_column(self.text_column)
            except DataError as error:
                faults.append(error)
                continue
            found = True
            yield from self._documents(table.records, table.place, column, cells=True)
        if not found:
            raise faults[0] if faults else DataError(f"{place}: the table is empty.")
        for fault in faults:
            warn(f"A sheet is not read. {fault}")

    def _documents(
        self, records: Iterable[Record | DataError], file: str, key: str, *, cells: bool = False
    ) -> Iterator[Document | DataError]:
        self.saw_collection = True
        hint = (
            " Name its key with --text-column, or read the file as prose with --input-format text."
        )
        blank = []
        for record in records:
            try:
                if isinstance(record, DataError):
                    raise record
                if cells:
                    record.fields[key] = str(record.fields.get(key, ""))
                    blank += [] if record.fields[key].strip() else [record.number]
                yield record_document(
                    record,
                    file,
                    text_key=key,
                    max_characters=self.max_characters,
                    hint=hint * (self.otherwise == "text" and not self.input_format),
                )
            except DataError as error:
                yield error
        if blank:
            warn(
                f"{file}: rows with no {key!r}, or only a formula, as row {blank[0]}: {len(blank)}."
            )

    def _found(self, text: str, place: str) -> Document:
        if not text:
            warn(f"{place}: it has no text, apart from any in scripts, pictures or navigation.")
        return self._whole(text, place)

    def _whole(self, text: str, place: str, pages: tuple[int, ...] | None = None) -> Document:
        if len(text) > self.max_characters:
            raise too_long(place, self.max_characters)
        return Document(text, id=place, pages=pages)

    def _plain_text(self, source: Source) -> str:
        data = source.read_at_most(4 * (self.max_characters + 1))  # no encoding takes more
        if data is None:
            raise too_long(source.place, self.max_characters)
        return decode(data, source.place)

    def _bytes(self, source: Source) -> bytes:
        return source.read_whole(self.max_unpacked_mb)


def record_document(
    record: Record, file: str, *, text_key: str = "text", max_characters: int, hint: str = ""
) -> Document:
    """The text of an {id, text} record. `hint` ends the complaint about a record with none."""
    meta = dict(record.fields)
    text, record_id = (meta.pop(own_key(meta, name), None) for name in (text_key, "id"))
    if not isinstance(text, str):
        found = f"has the keys {list(record.fields)[:8]}"
        if own_key(record.fields, text_key) in record.fields:
            found = f"has {dump_json(text)[:40]} there"
        raise record.error(f"a record needs a string `{text_key}`, and this one {found}." + hint)
    if len(text) > max_characters:
        raise too_long(record.place, max_characters)
    if record_id in (None, ""):
        record_id = f"{file}:{record.number}"
    elif isinstance(record_id, float) and record_id.is_integer():  # as pandas writes ids
        record_id = int(record_id)
    elif type(record_id) not in (str, int):
        raise record.error(f"`id` must be a string or a whole number, not {record_id!r}.")
    pages = None
    if meta.get("format") == 1 and "entities" in meta:  # an earlier result is read afresh
        earlier, listed = meta.pop("meta", None), meta.pop("pages", None)
        if isinstance(listed, list) and all(isinstance(start, int) for start in listed):
            pages = tuple(listed)
        meta = {k: v for k, v in meta.items() if k not in ("format", "entities", "relations")}
        meta |= earlier if isinstance(earlier, dict) else {}
    return Document(text, id=record_id, meta=meta, pages=pages)


def own_key(fields: dict[str, object], name: str) -> str:
    """The record's own spelling of a key, since spreadsheets export "Text" and "ID"."""
    return (
        name
        if name in fields
        else next((k for k in fields if k.strip().lower() == name.lower()), name)
    )
