"""Bytes to text, in the encodings that people save files in."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from spanwise.errors import DataError, UsageError, warn
from spanwise.formats.foreign import refuse_foreign_binary

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_DOCUMENTS = {b"%PDF-": "a PDF", b"PK\x03\x04": "a ZIP archive or an Office file"}
_SEVEN_BITS = ("iso2022", "utf-7", "hz")  # their bytes would pass for UTF-8
_AS_BROWSERS_READ = {"iso8859-1": "cp1252", "gb2312": "gb18030", "euc_kr": "cp949"}
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\v\f\r\x1a\x1b"))
_ASCII_BYTES = bytes(range(128))
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
# As Windows-1252, a sign inside a word ("Wa³êsa", "£ódŸ") or a word of accents alone ("Òîëñòîé").
_NOT_WESTERN = re.compile(
    rb"[A-Za-z\xc0-\xff][\xb3\xb9\xbe\xbf][a-z\xe0-\xff]|[\xa3\xaf][a-z\xe0-\xff]{3}|[\xc0-\xff]{4}"
)
_ACCENTED_WORD = re.compile(rb"[A-Za-z]{0,30}+[\x80-\xff][!-\xff]*")
_CLOSE = 0.75  # of the best guess's confidence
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
    controls = len(sample) - len(sample.translate(None, _CONTROL_BYTES))
    is_binary = controls > max(1, len(sample) // 50) and wide_encoding(sample) is None
    refuse_foreign_binary(sample, place, is_binary=is_binary)
    kind = next((kind for magic, kind in _DOCUMENTS.items() if sample.startswith(magic)), None)
    if kind or is_binary:
        raise DataError(
            f"{place}: this is {kind or 'binary data'}, not text. Save it as plain text first."
        )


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


def codec_of(label: str) -> str:
    """A page or a message may use more letters than the encoding that it declares has."""
    name = codecs.lookup(label).name
    return _AS_BROWSERS_READ.get(name, name)


def decode_declared(data: bytes, declared: str | None, place: str) -> str:
    """As `decode`, for a page or a message. Valid UTF-8 is that, since labels are often stale."""
    with suppress(LookupError, ValueError):
        name = codec_of(declared or "utf-8")
        if name.startswith(_SEVEN_BITS) and data.isascii():
            return data.decode(name)
        if not wide_encoding(data[:SAMPLE_BYTES]):
            with suppress(UnicodeError):
                return data.decode("utf-8-sig")
            if not name.startswith("utf"):
                return data.decode(name)
    try:
        return decode(data, place)
    except DataError:
        warn(f"{place}: some bytes fit no encoding, and are read as \ufffd.")
        return data.decode(wide_encoding(data[:SAMPLE_BYTES]) or "utf-8-sig", "replace")


class LineDecoder:
    """As `decode` for each line of a file, with one guess for all that are not UTF-8."""

    def __init__(self, place: str, ahead: Callable[[], bytes]) -> None:
        self._place, self._ahead = place, ahead
        self._guess: str | None = None

    def decode(self, line: bytes, number: int) -> str:
        with suppress(UnicodeDecodeError):
            return line.decode("utf-8-sig")
        if not self._guess and _legacy_encoding(line):
            self._guess = _legacy_encoding(line + self._ahead()) or _legacy_encoding(line)
            _warn_of_guess(self._place, self._guess or "")
        if self._guess:
            with suppress(UnicodeDecodeError):
                return line.decode(self._guess)
        return decode(line, f"{self._place}, line {number}")


def decode_stream(blocks: Iterable[bytes], sample: bytes, place: str) -> Iterator[str]:
    """As `decode`, for a file of any size. Bytes that fit no encoding become lone surrogates."""
    wide = wide_encoding(sample)
    errors = "surrogatepass" if wide else "surrogateescape"
    decoder = codecs.getincrementaldecoder(wide or "utf-8")(errors)
    settled, opening, warned, blocks = bool(wide), True, False, iter(blocks)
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
        if not warned and _STRAY_BYTE.search(text):
            warned = True
            warn(f"{place}: it mixes encodings, so some letters are wrong. Save it again as UTF-8.")
        yield text.removeprefix("\ufeff") if opening else text
        opening = False


def _legacy_encoding(data: bytes) -> str | None:
    high_bytes = len(data.translate(None, _ASCII_BYTES))
    stray_bytes = len(data) - len(data.decode(errors="ignore").encode())
    # A code page would garble mostly good UTF-8. Half of Shift JIS can be valid UTF-8 by chance.
    if stray_bytes < 0.4 * high_bytes:
        return None
    import chardet

    if _NOT_WESTERN.search(data):  # the English around a few names would outvote them
        data = b" ".join(_ACCENTED_WORD.findall(data))
    # Among all that it knows, it takes a few accents in English for a DOS or Mac code page.
    era = chardet.EncodingEra.MODERN_WEB
    guesses = chardet.detect_all(data, ignore_threshold=True, encoding_era=era, max_bytes=len(data))
    best, sure = guesses[0]["encoding"], {own["encoding"]: own["confidence"] for own in guesses}
    is_close = best == "Windows-1250" and sure.get("Windows-1252", 0) >= _CLOSE * sure[best]
    return "Windows-1252" if is_close else best  # by far the commoner, and "naïve" fits both


def _warn_of_guess(place: str, encoding: str) -> None:
    warn(
        f"{place}: not UTF-8, so it was read as {encoding}. If letters come out wrong, save it as "
        "UTF-8, or name an input's encoding with --encoding."
    )
