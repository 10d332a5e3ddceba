"""The messages of an mbox file, one at a time.

The standard library's `mailbox` needs a file on disk, so it can read neither a pipe nor gzip.
"""

import re
from collections.abc import Iterator
from functools import partial

from spanwise.document import Document
from spanwise.errors import DataError
from spanwise.formats.encodings import sample_text
from spanwise.formats.files import Source
from spanwise.formats.sources.kinds import going_on
from spanwise.formats.sources.mail import MailReader, narrow
from spanwise.formats.sources.settings import InputSettings

# Not every program escapes a sentence that begins with "From", so the line must have a time and a
# year or no more than an address, and a header must follow.
_SEPARATOR = re.compile(
    rb"\nFrom (?:(?=.{0,300}\d:\d\d)(?=.{0,300}\d{4}).{1,350}|(?:-|[^\s@]{1,99}@\S{1,99})? ?\r?)"
    rb"(?=\n[!-9;-~]{1,80}:)"
)
_ESCAPED = re.compile(rb"\n>(?=>{0,99}From )")
_BLOCK, _LONGEST_SEPARATOR = 1 << 20, 500


def is_mailbox(sample: bytes, suffix: str) -> bool:
    opening = b"\n" + sample_text(sample).lstrip().encode()
    return suffix not in (".txt", ".md") and bool(_SEPARATOR.match(opening))


def read_mailbox(source: Source, settings: InputSettings) -> Iterator[Document | DataError]:
    """The limits hold for each message, so the mailbox may have any size."""
    settings.saw_collection = True
    mail, limit = MailReader(settings), settings.max_unpacked_mb
    for number, data in enumerate(_messages(narrow(source), limit * 1_000_000), start=1):
        place = f"{source.place}:{number}"
        settings.start_file()
        if data is None:
            yield DataError(
                f"{place}: the message is larger than {limit} MB. Raise the limit with "
                "--max-unpacked-mb."
            )
        else:
            yield from going_on(mail.read(_ESCAPED.sub(b"\n", data), place), place)
    mail.report(source.place)


def _messages(source: Source, most_bytes: int) -> Iterator[bytes | None]:
    """None in place of one that is too large."""
    pieces: list[bytes] = []
    size = 0
    for piece, ends in _pieces(source):
        size += len(piece)
        pieces = [*pieces, piece] if size <= most_bytes else []
        if ends:
            data, pieces = b"".join(pieces), []
            if size > most_bytes or data.strip():
                yield data or None
            size = 0


def _pieces(source: Source) -> Iterator[tuple[bytes, bool]]:
    """The bytes between separators in bounded pieces, and whether each ends its message."""
    is_old = b"\n" not in source.sample  # so its lines end in a carriage return
    rest = b"\n" + source.read(3).removeprefix(b"\xef\xbb\xbf")
    for block in iter(partial(source.read, _BLOCK), b""):
        *ended, rest = _SEPARATOR.split(rest + (block.replace(b"\r", b"\n") if is_old else block))
        yield from ((piece, True) for piece in ended)
        yield rest[:-_LONGEST_SEPARATOR], False
        rest = rest[-_LONGEST_SEPARATOR:]
    yield rest, True
