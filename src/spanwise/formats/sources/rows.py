"""A document for each JSON record, or for each row of a table."""

from collections.abc import Iterable, Iterator

from spanwise.document import Document
from spanwise.errors import DataError, warn
from spanwise.formats.csv_tables import csv_table
from spanwise.formats.encodings import decode_stream, sample_text
from spanwise.formats.files import Source
from spanwise.formats.records import Record, dump_json, opens_records, read_records
from spanwise.formats.sources.settings import InputSettings
from spanwise.formats.tables import Table
from spanwise.formats.text_columns import TEXT_NAMES
from spanwise.limits import too_long


def is_jsonl(sample: bytes, suffix: str) -> bool:
    return not suffix and opens_records(sample_text(sample))


def read_jsonl(source: Source, settings: InputSettings) -> Iterator[Document | DataError]:
    return _documents(read_records(source), source.place, settings.text_column or "text", settings)


def read_csv(source: Source, settings: InputSettings) -> Iterator[Document | DataError]:
    blocks = decode_stream(iter(source.read1, b""), source.sample, source.place)
    table = csv_table(blocks, source.place, column_names(settings), has_header=settings.header)
    return table_documents([table] if table else [], source.place, settings)


def column_names(settings: InputSettings) -> list[str]:
    """Those that a table's header may have."""
    wanted = settings.text_column
    return [wanted] if wanted and not wanted.isdecimal() else [*TEXT_NAMES, "id"]


def table_documents(
    tables: Iterable[Table], place: str, settings: InputSettings
) -> Iterator[Document | DataError]:
    """A sheet without a column of text is a fault only if no other has one."""
    faults, found = [], False
    for table in tables:
        try:
            column = table.text_column(settings.text_column)
        except DataError as error:
            faults.append(error)
            continue
        found = True
        yield from _documents(table.records, table.place, column, settings, cells=True)
    if not found:
        raise faults[0] if faults else DataError(f"{place}: the table is empty.")
    for fault in faults:
        warn(f"A sheet is not read. {fault}")


def _documents(
    records: Iterable[Record | DataError],
    file: str,
    key: str,
    settings: InputSettings,
    *,
    cells: bool = False,
) -> Iterator[Document | DataError]:
    settings.saw_collection = True
    hint = " Name its key with --text-column, or read the file as prose with --input-format text."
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
                max_characters=settings.max_characters,
                hint=hint * (settings.otherwise == "text" and not settings.input_format),
            )
        except DataError as error:
            yield error
    if blank:
        warn(f"{file}: rows with no {key!r}, as row {blank[0]}: {len(blank)}.")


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
        results = ("format", "entities", "relations", "rejected", "complete")
        meta = {k: v for k, v in meta.items() if k not in results}
        meta |= earlier if isinstance(earlier, dict) else {}
    return Document(text, id=record_id, meta=meta, pages=pages)


def own_key(fields: dict[str, object], name: str) -> str:
    """The record's own spelling of a key, since spreadsheets export "Text" and "ID"."""
    return (
        name
        if name in fields
        else next((k for k in fields if k.strip().lower() == name.lower()), name)
    )
