"""A ZIP archive as the Word file, the workbook or the slides that it is."""

from collections.abc import Iterator

from spanwise.document import Document
from spanwise.errors import DataError
from spanwise.formats.files import Source
from spanwise.formats.foreign import foreign_archive
from spanwise.formats.sources.office import Package, open_archive
from spanwise.formats.sources.rows import column_names, table_documents
from spanwise.formats.sources.settings import InputSettings
from spanwise.formats.sources.slides import PRESENTATION, slides_text
from spanwise.formats.sources.word import docx_text, word_body
from spanwise.formats.sources.workbooks import WORKBOOK, sheet_tables


def is_office(sample: bytes, _suffix: str) -> bool:
    return sample.startswith(b"PK\x03\x04")


def read_office(source: Source, settings: InputSettings) -> Iterator[Document | DataError]:
    data, place = source.read_whole(settings.max_unpacked_mb), source.place
    with open_archive(data, place, settings.max_unpacked_mb) as archive:
        package = Package(archive, place, settings.allowance)
        if body := word_body(package):
            yield settings.from_markup(docx_text(package, body, settings), place)
        elif PRESENTATION in package:
            text, pages = slides_text(package, settings.max_characters)
            yield settings.from_markup(text, place, pages)
        elif WORKBOOK in package:
            tables = sheet_tables(package, column_names(settings), has_header=settings.header)
            yield from table_documents(tables, place, settings)
        else:
            raise foreign_archive(source.sample, package.names, place)
