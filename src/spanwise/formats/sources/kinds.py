"""Which input format a source has, by its first bytes and then by its name."""

import io
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

from spanwise.document import Document
from spanwise.errors import DataError, UsageError
from spanwise.formats.encodings import refuse_binary, sample_text
from spanwise.formats.files import Source, recoded, unpacked
from spanwise.formats.foreign import refuse_foreign_name, refuse_foreign_text
from spanwise.formats.sources.settings import InputSettings
from spanwise.formats.sources.table import INPUTS, InputFormat

DEEPEST_FILE = 10  # as an attachment of an attachment


def suffix_of(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz").removesuffix(".bz2")).suffix


def is_readable(name: str) -> bool:
    """Whether the name is that of a format that is read."""
    return _named(suffix_of(name)) is not None or suffix_of(name) in (".txt", ".md")


def read_source(source: Source, settings: InputSettings) -> Iterator[Document | DataError]:
    settings.start_file()
    kind = _recognised(source, binary=True)
    if kind is None:
        source = recoded(source, settings.encoding) if settings.encoding else source
        kind = _text_format(source, settings.input_format, settings.otherwise)
    yield from kind.read(source, settings)


def going_on(
    found: Iterator[Document | DataError], place: str, *, is_named: bool = False
) -> Iterator[Document | DataError]:
    """A fault ends one file or message, and not the folder or mailbox that holds it.

    A missing extra is a wrong call only for a file that the user has named.
    """
    try:
        yield from found
    except DataError as error:
        yield error
    except UsageError as error:
        if is_named:
            raise
        yield DataError(str(error))
    except Warning:
        raise
    except Exception as error:  # a parser has broken down
        yield DataError(f"{place}: cannot be read, and may be damaged ({error!r}).")


def read_embedded(
    data: bytes, place: str, settings: InputSettings
) -> Iterator[Document | DataError]:
    """A file inside another, such as an attachment. `place` ends in its name."""
    if settings.depth >= DEEPEST_FILE:
        raise DataError(f"{place}: files lie over {DEEPEST_FILE} deep inside each other.")
    inner = replace(
        settings, input_format=None, encoding=None, otherwise="text", depth=settings.depth + 1
    )
    settings.allowance.spend(0, place)
    with unpacked(io.BytesIO(data), place, settings.max_unpacked_mb) as source:
        try:
            yield from read_source(source, inner)
        finally:
            settings.allowance.n_bytes += max(source.n_read - len(data), 0)


def _text_format(source: Source, stated: str | None, otherwise: str) -> InputFormat:
    suffix = suffix_of(source.place)
    refuse_binary(source.sample, source.place)
    if stated:
        return INPUTS[stated]
    named = _named(suffix)
    if found := None if named else _recognised(source, binary=False):
        return found
    if named is not INPUTS["html"]:  # XHTML opens as XML does
        refuse_foreign_text(sample_text(source.sample), suffix, source.place)
    if named and named.is_binary:
        raise DataError(
            f"{source.place}: this is no {suffix[1:].upper()} file, whatever its name says. It may "
            "be empty, or a failed download. To read it as it is, use --input-format text."
        )
    refuse_foreign_name(suffix, source.place)
    return named or INPUTS[otherwise]


def _named(suffix: str) -> InputFormat | None:
    return next((own for own in INPUTS.values() if suffix in own.suffixes), None)


def _recognised(source: Source, *, binary: bool) -> InputFormat | None:
    suffix = suffix_of(source.place)
    for own in INPUTS.values():
        if own.is_binary == binary and own.recognises and own.recognises(source.sample, suffix):
            return own
    return None
