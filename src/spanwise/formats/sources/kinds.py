"""Which input format a source has, by its first bytes and then by its name."""

from pathlib import PurePath

from spanwise.errors import DataError
from spanwise.formats.encodings import refuse_binary, sample_text
from spanwise.formats.files import Source
from spanwise.formats.sources.table import INPUTS, InputFormat


def suffix_of(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz").removesuffix(".bz2")).suffix


def binary_format(source: Source) -> InputFormat | None:
    return _recognised(source, binary=True)


def text_format(source: Source, stated: str | None, otherwise: str) -> InputFormat:
    """For a source that has no `binary_format`."""
    refuse_binary(source.sample, source.place)
    if stated:
        return INPUTS[stated]
    suffix = suffix_of(source.place)
    named = next((own for own in INPUTS.values() if suffix in own.suffixes), None)
    if named and named.is_binary:
        raise DataError(
            f"{source.place}: this is no {suffix[1:].upper()} file, whatever its name says. It may "
            "be empty, or a failed download. To read it as it is, use --input-format text."
        )
    if not named and sample_text(source.sample).startswith("{\\rtf"):
        raise DataError(f"{source.place}: this is RTF. Save it as DOCX or as plain text.")
    return named or _recognised(source, binary=False) or INPUTS[otherwise]


def _recognised(source: Source, *, binary: bool) -> InputFormat | None:
    suffix = suffix_of(source.place)
    for own in INPUTS.values():
        if own.is_binary == binary and own.recognises and own.recognises(source.sample, suffix):
            return own
    return None
