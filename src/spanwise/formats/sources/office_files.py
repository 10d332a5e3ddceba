"""A ZIP archive as the Word file or the workbook that it is."""

from collections.abc import Iterator

from spanwise.document import Document
from spanwise.errors import DataError
from spanwise.formats.files import Source
from spanwise.formats.sources.office import office_kind, open_archive
from spanwise.formats.sources.rows import column_names, table_documents
from spanwise.formats.sources.settings import InputSettings
from spanwise.formats.sources.word import docx_text
from spanwise.formats.sources.workbooks import workbook_tables


def is_office(sample: bytes, _suffix: str) -> bool:
    return sample.startswith(b"PK\x03\x04")


def read_office(source: Source, settings: InputSettings) -> Iterator[Document | DataError]:
    data, place = source.read_whole(settings.max_unpacked_mb), source.place
    with open_archive(data, place, settings.max_unpacked_mb) as archive:
        if office_kind(archive, place) == "docx":
            yield settings.from_markup(docx_text(archive, place, settings.max_characters), place)
        else:
            tables = workbook_tables(data, place, column_names(settings))
            yield from table_documents(tables, place, settings)
