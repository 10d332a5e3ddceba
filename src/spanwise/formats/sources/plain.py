"""A file as one text, as it stands."""

from collections.abc import Iterator

from spanwise.document import Document
from spanwise.formats.encodings import decode
from spanwise.formats.files import Source
from spanwise.formats.sources.settings import InputSettings
from spanwise.limits import too_long


def read_plain(source: Source, settings: InputSettings) -> Iterator[Document]:
    data = source.read_at_most(4 * (settings.max_characters + 1))  # no encoding takes more
    if data is None:
        raise too_long(source.place, settings.max_characters)
    yield settings.document(decode(data, source.place), source.place)
