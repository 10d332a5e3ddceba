"""Bytes to text, in the encodings that people save files in."""

import codecs
from collections.abc import Iterable, Iterator
from contextlib import suppress

from spanwise.errors import DataError, UsageError, warn

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_BINARY_KINDS = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a ZIP archive or an Office file",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # also the wrapper of a new file with a password
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\v\f\r\x1a\x1b"))
_ASCII_BYTES = bytes(range(128))
SAMPLE_BYTES = 4096


def wide_encoding(sample: bytes) -> str | None:
    """UTF-16 or UTF-32 if the first bytes of a file say so, with or without a byte-order mark."""
    for mark, encoding in _MARKS:
        if sample.startswith(mark):
            return encoding
    for encoding, high, low in (("utf-16-le", 1, 0), ("utf-16-be", 0, 1)):
        if (
            sample[high::2].count(0) > len(sample) / 3
            and sample[low::2].count(0) <= len(sample) / 50
        ):
            return encoding
    return None


def sample_text(sample: bytes) -> str:
    """The start of a file as text, near enough to tell its format by."""
    return sample.decode(wide_encoding(sample) or "utf-8", errors="ignore").removeprefix("\ufeff")


def refuse_binary(sample: bytes, place: str) -> None:
    if sample.startswith(_OLD_OFFICE):
        raise DataError(
            f"{place}: this Office file is encrypted, or has an old format. Save it as DOCX or "
            "XLSX, without a password."
        )
    kind = next((kind for magic, kind in _BINARY_KINDS.items() if sample.startswith(magic)), None)
    if kind is None and wide_encoding(sample) is None:
        controls = len(sample) - len(sample.translate(None, _CONTROL_BYTES))
        kind = "binary data" if controls > max(1, len(sample) // 50) else None
    if kind:
        raise DataError(f"{place}: this is {kind}, not text. Save it as plain text first.")


def check_encoding(name: str) -> None:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise UsageError(
            f"There is no encoding {name!r}. Give one that Python knows, such as cp1252 or latin2."
        ) from None


def decode(data: bytes, place: str) -> str:
    """The text without its byte-order mark. Line ends stay, and a guessed encoding is reported."""
    encoding = wide_encoding(data[:SAMPLE_BYTES]) or "utf-8"
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        fault = error.start
    if encoding == "utf-8" and (guess := _legacy_encoding(data)):
        with suppress(UnicodeDecodeError):
            text = data.decode(guess)
            _warn_of_guess(place, guess)
            return text
    raise DataError(
        f"{place}: byte {fault:,} is not valid {encoding.upper()}. The text is cut off or mixes "
        "encodings; save it again as UTF-8."
    )


def decode_stream(blocks: Iterable[bytes], sample: bytes, place: str) -> Iterator[str]:
    """As `decode`, for a file of any size. Bytes that fit no encoding become lone surrogates."""
    wide = wide_encoding(sample)
    errors = "surrogatepass" if wide else "surrogateescape"
    decoder = codecs.getincrementaldecoder(wide or "utf-8")(errors)
    settled, opening, blocks = bool(wide), True, iter(blocks)
    for block in blocks:
        if not settled and not block.isascii():
            settled = True
            if not block[-1:].isascii():  # half a character of UTF-8 would pass for a code page
                block += next(blocks, b"")
            if guess := _legacy_encoding(block):
                _warn_of_guess(place, guess)
                decoder = codecs.getincrementaldecoder(guess)(errors)
        try:
            text = decoder.decode(block)
        except UnicodeDecodeError:
            raise DataError(f"{place}: the text mixes encodings; save it again as UTF-8.") from None
        yield text.removeprefix("\ufeff") if opening else text
        opening = False


def _legacy_encoding(data: bytes) -> str | None:
    high_bytes = len(data.translate(None, _ASCII_BYTES))
    stray_bytes = len(data) - len(data.decode(errors="ignore").encode())
    # A code page would garble mostly good UTF-8. Half of Shift JIS can be valid UTF-8 by chance.
    if stray_bytes < 0.4 * high_bytes:
        return None
    import chardet

    # Among all that it knows, it takes a few accents in English for a DOS or Mac code page.
    era = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(data, encoding_era=era, max_bytes=len(data))["encoding"]


def _warn_of_guess(place: str, encoding: str) -> None:
    warn(
        f"{place}: not UTF-8, so it was read as {encoding}. If letters come out wrong, save it as "
        "UTF-8, or name an input's encoding with --encoding."
    )
