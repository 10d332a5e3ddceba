"""An e-mail's MIME parts and headers, parsed by the standard library within limits."""

import re
from email import policy
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.parser import BytesFeedParser
from email.utils import collapse_rfc2231_value, getaddresses
from typing import Any

from spanwise.errors import DataError
from spanwise.formats.encodings import codec_of, decode_declared

# The parser keeps every line as an object, checks each against every open boundary, and takes
# quadratic time over a long header.
_MOST_PARTS, _DEEPEST, _MOST_HEADERS, _BYTES_PER_LINE = 1000, 30, 10_000, 60
_LONGEST_HEADER, _LONGEST_MIME_HEADER = 200_000, 5000
_BLOCK = 1 << 20
_ENCODED_WORD = r"=\?[\w.:-]{1,40}\?[bBqQ]\?[ ->@-~]*\?="
_ENCODED_WORDS = re.compile(rf"{_ENCODED_WORD}(?: ?{_ENCODED_WORD})*")


def parse_message(data: bytes, place: str, max_mb: int) -> Message:
    """The parts keep their headers as written, since the modern policy is slow on long ones."""
    n_parts = n_headers = 0

    def refuse(cause: str) -> DataError:
        return DataError(
            f"{place}: the message {cause}. Save its text or its attachments as files."
        )

    class Part(Message):
        depth = 0

        def attach(self, payload: Any) -> None:
            nonlocal n_parts
            n_parts, payload.depth = n_parts + 1, self.depth + 1
            if n_parts > _MOST_PARTS:
                raise refuse(f"has over {_MOST_PARTS:,} parts")
            if payload.depth > _DEEPEST:
                raise refuse("has parts that nest too deeply")
            super().attach(payload)

        def set_raw(self, name: str, value: Any) -> None:
            nonlocal n_headers
            is_mime = name.lower().startswith("content-")
            if (n_headers := n_headers + 1) > _MOST_HEADERS:
                raise refuse(f"has over {_MOST_HEADERS:,} headers")
            if len(value) > (_LONGEST_MIME_HEADER if is_mime else _LONGEST_HEADER):
                raise refuse(f"has an overlong header, {name[:40]}")
            super().set_raw(name, value.strip() if is_mime else value)

    if max(data.count(b"\n"), data.count(b"\r")) * _BYTES_PER_LINE > max_mb * 1_000_000:
        raise DataError(f"{place}: the message has too many lines. Raise --max-unpacked-mb.")
    parser = BytesFeedParser(Part, policy=policy.compat32)
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    for start in range(0, len(data), _BLOCK):
        parser.feed(data[start : start + _BLOCK])
    return parser.close()


def raw_header(message: Message, name: str, place: str) -> str:
    """On one line, with its encoded words as they are. Repeats of it are joined."""
    values = (value for key, value in message.raw_items() if key.lower() == name)
    written = " ".join(", ".join(values)[:_LONGEST_HEADER].split())
    if written.isascii():
        return written
    charset = next(filter(None, message.get_charsets()), None)
    return decode_declared(written.encode("utf-8", "surrogateescape"), charset, place)


def decoded(value: str) -> str:
    """With letters in place of encoded words such as =?utf-8?q?Zo=C3=AB?=."""

    def letters(run: re.Match[str]) -> str:
        try:
            parts = decode_header(run[0])
            return "".join(
                data.decode(codec_of(name or "ascii"), "replace") for data, name in parts
            )
        except (HeaderParseError, LookupError, ValueError):
            return run[0]

    return " ".join(_ENCODED_WORDS.sub(letters, value).split())


def addresses(value: str) -> list[str]:
    """They are split before they are decoded, since a name may hold a comma."""
    try:
        pairs = [pair for pair in getaddresses([value]) if any(pair)]
    except RecursionError:  # comments inside comments
        pairs = []
    if not pairs or not all("@" in address for _, address in pairs):
        return [decoded(value)] if value else []
    return [f"{decoded(name)} <{address}>" if name else address for name, address in pairs]


def file_name(part: Message, place: str) -> str:
    """Without any folders, or empty if it has none."""
    plain = Message()
    for name in ("content-disposition", "content-type"):
        plain[name] = raw_header(part, name, place)
    written = plain.get_param("filename", header="content-disposition") or plain.get_param("name")
    return re.split(r"[/\\]", decoded(collapse_rfc2231_value(written or "")))[-1].strip()
