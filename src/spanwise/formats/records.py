"""JSON records with the place that each came from, whether saved as lines or as one list."""

import difflib
import io
import json
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TypeVar

import msgspec

from spanwise.errors import DataError
from spanwise.formats.encodings import LineDecoder, decode, wide_encoding
from spanwise.formats.files import Source

T = TypeVar("T")

# JSON allows these raw, but they split lines in some readers, steer terminals or break UTF-8.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_BLANK = re.compile(r"[\s\ufeff\x1a]*")
_OPENS_RECORDS = re.compile(r'[\s\ufeff]*(\{\s*"[^"]*"\s*:|\[\s*\{|[\[{]\s*$)')
_LEADING_BLANKS = b"\xef\xbb\xbf \t\r\n"  # a byte-order mark too
# NaN and infinities could not be written back as JSON, so they count as missing values.
_DECODER = json.JSONDecoder(
    strict=False,
    parse_constant=lambda _: None,
    parse_float=lambda digits: float(digits) if math.isfinite(float(digits)) else None,
)


@dataclass(frozen=True, slots=True)
class Record:
    place: str  # such as "train.jsonl, line 41"
    number: int
    value: Any

    @property
    def fields(self) -> dict[str, Any]:
        if not isinstance(self.value, dict):
            raise self.error(f"expected a JSON object, found {dump_json(self.value)[:40]}.")
        return self.value

    def parse(self, schema: type[T]) -> T:
        try:
            return msgspec.convert(self.value, schema, strict=False)  # 12.0 and "12" are 12
        except msgspec.ValidationError as error:
            raise self.error(f"{explain(error)}.") from None

    def error(self, cause: str) -> DataError:
        return DataError(f"{self.place}: {cause}")


def explain(error: msgspec.DecodeError) -> str:
    """msgspec's complaint as part of a sentence."""
    message = str(error).replace(" - at `$.", " at `").replace("Object missing", "Missing")
    message = message.replace("Object contains unknown", "Unknown")
    return message if message.startswith("JSON") else message[0].lower() + message[1:]


def keys_outside(
    fields: dict[str, Any], schema: type[msgspec.Struct], lists: Mapping[str, type[msgspec.Struct]]
) -> Iterator[tuple[str, set[str]]]:
    """Each key that the schema lacks, with the known keys that its object lacks.

    `lists` gives the schema of the objects under each key that holds some, at any depth.
    """
    known = set(schema.__struct_encode_fields__)
    for key, value in fields.items():
        if key not in known:
            yield key, known - fields.keys()
        elif key in lists and isinstance(value, list):
            for child in chain.from_iterable(x if isinstance(x, list) else [x] for x in value):
                if isinstance(child, dict):
                    yield from keys_outside(child, lists[key], lists)


def nearest(word: str, known: Collection[str]) -> str | None:
    """The known word that this one is probably a misspelling of."""
    by_folded = {choice.casefold(): choice for choice in known}
    matches = difflib.get_close_matches(word.strip().casefold(), by_folded, n=1, cutoff=0.75)
    return by_folded[matches[0]] if matches else None


def dump_json(value: Any, *, indent: int | None = None) -> str:
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def opens_records(sample: str) -> bool:
    return bool(_OPENS_RECORDS.match(sample))


def read_records(source: Source) -> Iterator[Record | DataError]:
    """Stream JSON Lines, going on past a bad line; or read a list or indented objects."""
    lines = _numbered_lines(source)
    opening = list(islice(lines, 1))
    if opening and _may_span_lines(opening[0][1]):
        opening += islice(lines, 1)
        number, first = opening[0]
        # If the next line is a record of its own, the first is only a cut-off one.
        if first.lstrip(_LEADING_BLANKS).startswith(b"[") or not opening[-1][1].startswith(b'{"'):
            text = decode(b"".join(line for _, line in chain(opening, lines)), source.place)
            yield from parse_records(text, source.place, first_line=number)
            return
    decoder = LineDecoder(source.place, source.peek)
    for number, line in chain(opening, lines):
        try:
            yield from parse_records(decoder.decode(line, number), source.place, first_line=number)
        except DataError as error:
            yield error


def whole(items: Iterable[T | DataError]) -> Iterator[T]:
    """For a reader that takes all or nothing: the first fault is raised."""
    for item in items:
        if isinstance(item, DataError):
            raise item
        yield item


def parse_records(text: str, name: str, *, first_line: int = 1) -> Iterator[Record | DataError]:
    """The objects in a run of JSON values, each an object or a list of objects."""
    position, line = 0, first_line
    while (start := _skip_blank(text, position)) < len(text):
        line += text.count("\n", position, start)
        try:
            value, position = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise _syntax_error(error, name, first_line) from None
        except (RecursionError, ValueError):
            raise DataError(f"{name}, line {line}: the JSON is too deep or too large.") from None
        items = [(f"{name}, line {line}", line, value)]
        if isinstance(value, list):
            where = name if line == 1 else f"{name}, line {line}"
            items = [(f"{where}, record {n}", n, item) for n, item in enumerate(value, start=1)]
        for place, number, item in items:
            if isinstance(item, dict | list):
                yield Record(place, number, item)
            else:
                yield DataError(f"{place}: expected a JSON object, found {dump_json(item)[:40]}.")
        line += text.count("\n", start, position)


def _skip_blank(text: str, position: int) -> int:
    blank = _BLANK.match(text, position)
    return blank.end() if blank else position


def _syntax_error(error: json.JSONDecodeError, name: str, first_line: int) -> DataError:
    content = error.doc.rstrip()
    if error.pos >= len(content) or error.msg.startswith("Unterminated"):
        line = first_line + content.count("\n")
        return DataError(f"{name}, line {line}: the JSON stops before its end. Is it cut off?")
    return DataError(
        f"{name}, line {first_line + error.lineno - 1}, column {error.colno}: not valid JSON "
        f"({error.msg.lower()})."
    )


def _may_span_lines(first_line: bytes) -> bool:
    opening = first_line.lstrip(_LEADING_BLANKS).rstrip()
    return opening.startswith(b"[") or opening.endswith((b"{", b"[", b","))


def _numbered_lines(source: Source) -> Iterator[tuple[int, bytes]]:
    """The lines from the first that is not blank, in an encoding that ASCII is a part of."""
    lines: Iterable[bytes] = source
    if wide_encoding(source.sample):
        lines = io.BytesIO(decode(source.read(), source.place).encode())
    started = False
    for number, line in enumerate(lines, start=1):
        started = started or bool(line.lstrip(_LEADING_BLANKS))
        if started:
            yield number, line
