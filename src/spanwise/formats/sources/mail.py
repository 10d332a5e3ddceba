"""An e-mail as a document, and each of its attachments as another."""

import mimetypes
import quopri
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from email import errors
from email.message import Message
from email.utils import parsedate_to_datetime
from typing import Any, cast

from spanwise.document import Document
from spanwise.errors import DataError, note, warn
from spanwise.formats.encodings import decode_declared, sample_text, wide_encoding
from spanwise.formats.files import Source, recoded
from spanwise.formats.sources.kinds import going_on, is_readable, read_embedded
from spanwise.formats.sources.mail_parts import (
    addresses,
    decoded,
    file_name,
    parse_message,
    raw_header,
)
from spanwise.formats.sources.settings import InputSettings
from spanwise.formats.sources.web import html_text
from spanwise.limits import too_long

_SHOWN = ("From", "To", "Cc", "Date", "Subject")
_HEADERS = re.compile(r"([!-9;-~]+:.*\n([ \t].*\n)*)+")
_BY_A_PROGRAM = re.compile(r"^(message-id|mime-version|received|return-path):", re.I | re.M)
_ENCODED = re.compile(
    r"^content-(type: *multipart/|transfer-encoding: *(base64|quoted-printable))", re.I | re.M
)
_SOFT_BREAK = re.compile(rb"=[ \t]*(\r\n?|\n)")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_CUT_OFF = (errors.CloseBoundaryNotFoundDefect, errors.InvalidBase64PaddingDefect)
_DAMAGED = errors.InvalidBase64LengthDefect
_LONGEST_STUB = 300  # characters of a plain text that only points to its HTML twin


def is_message(sample: bytes, suffix: str) -> bool:
    """A memo that someone typed with "From:" and "To:" stays a text."""
    headers = _HEADERS.match(sample_text(sample))
    telling = _ENCODED if suffix in (".txt", ".md") else _BY_A_PROGRAM
    return bool(headers and telling.search(headers[0]))


def read_message(source: Source, settings: InputSettings) -> Iterator[Document | DataError]:
    mail = MailReader(settings)
    yield from mail.read(narrow(source).read_whole(settings.max_unpacked_mb), source.place)
    mail.report(source.place)


def read_saved_page(source: Source, settings: InputSettings) -> Iterator[Document]:
    """MHTML, in which browsers and Word save a page with its pictures."""
    data, place = source.read_whole(settings.max_unpacked_mb), source.place
    message = parse_message(data, place, settings.max_unpacked_mb)
    yield settings.from_markup(MailReader(settings, is_page=True).body(message, place, []), place)


def narrow(source: Source) -> Source:
    """UTF-16, as some editors and shells save a file, becomes UTF-8."""
    wide = wide_encoding(source.sample)
    return recoded(source, wide) if wide else source


@dataclass(slots=True)
class MailReader:
    settings: InputSettings
    is_page: bool = False
    _unread: Counter[str] = field(default_factory=Counter)  # attachments, by name

    def read(self, data: bytes, place: str) -> Iterator[Document | DataError]:
        yield from self._documents(parse_message(data, place, self.settings.max_unpacked_mb), place)

    def report(self, place: str) -> None:
        if self._unread:
            names = ", ".join(list(self._unread)[:5])
            note(
                f"{place}: attachments in formats that spanwise does not read, such as {names}: "
                f"{self._unread.total()}."
            )

    def body(self, part: Message, place: str, attached: list[Message]) -> str:
        """The text that a mail program shows. The other parts go into `attached`."""
        kind = part.get_content_type()
        if kind in _ENCRYPTED:
            raise DataError(f"{place}: the message is encrypted. Save a decrypted copy.")
        if kind.startswith("multipart/"):
            _check(part, place)
            children = cast(list[Message], part.get_payload())
            if kind == "multipart/alternative":
                return self._alternative(children, place, attached)
            if kind == "multipart/related":  # a page, and then its pictures and frames
                start = part.get_param("start")
                children = sorted(children, key=lambda own: not start or own["content-id"] != start)
                attached += (own for own in children[1:] if not _is_piece_of_a_page(own))
            shown = children[:1] if kind in ("multipart/related", "multipart/signed") else children
            return "\n\n".join(filter(None, (self.body(own, place, attached) for own in shown)))
        if kind not in ("text/plain", "text/html") or _is_attachment(part):
            attached.append(part)
            return ""
        data, charset = _content(part, place), part.get_content_charset()
        if kind == "text/html":
            return html_text(
                data, place, self.settings.max_characters, charset, is_message=not self.is_page
            )
        if len(data) > 4 * (self.settings.max_characters + 1):  # no encoding takes more
            raise too_long(place, self.settings.max_characters)
        return _unflowed(decode_declared(data, charset, place), part).strip()

    def _alternative(self, children: list[Message], place: str, attached: list[Message]) -> str:
        """The plain text, unless it is a stub. The others may hold attachments all the same."""
        best, *others = [self.body(child, place, attached) for child in children] or [""]
        fullest = max(others, key=len, default="")
        return fullest if len(best) < min(_LONGEST_STUB, len(fullest) / 2) else best

    def _documents(self, message: Message, place: str) -> Iterator[Document | DataError]:
        if not len(message):
            raise DataError(
                f"{place}: this is no e-mail, since it has no headers. To read it as it is, use "
                "--input-format text."
            )
        names = (*_SHOWN, "Bcc", "Message-ID")
        headers = {name: raw_header(message, name.lower(), place) for name in names}
        attached: list[Message] = []
        opening = "\n".join(f"{name}: {decoded(headers[name])}" for name in _SHOWN if headers[name])
        text = f"{opening}\n\n{self.body(message, place, attached)}".strip()
        meta, files = _meta(headers), self._readable(attached, place)
        self.settings.saw_collection |= bool(files)
        yield replace(self.settings.document(text, place), meta=meta)
        for name, part in files.items():
            own = {} if part.is_multipart() else meta
            own = own | {"attached_to": place, "attachment": name}
            for found in going_on(self._attachment(part, inner := f"{place}/{name}"), inner):
                yield (
                    replace(found, meta=own | found.meta) if isinstance(found, Document) else found
                )

    def _readable(self, attached: list[Message], place: str) -> dict[str, Message]:
        """Each under a name of its own, whose suffix tells its format."""
        files: dict[str, Message] = {}
        for number, part in enumerate(attached, start=1):
            kind, name = part.get_content_type(), file_name(part, place)
            if not is_readable(name) and ("." not in name or kind != "text/plain"):
                suffix = mimetypes.guess_extension(kind) or ""
                name = name if name and not is_readable(f"a{suffix}") else (name or "part") + suffix
            if is_readable(name):
                files[f"{number}-{name}" if name in files else name] = part
            elif not (kind.startswith("image/") and "content-id" in part):  # as a logo is
                self._unread[name] += 1
        return files

    def _attachment(self, part: Message, place: str) -> Iterator[Document | DataError]:
        if part.is_multipart():  # a forwarded message, which is parsed already
            yield from self._documents(cast(Message, part.get_payload(0)), place)
            return
        data, charset = _content(part, place), part.get_content_charset()
        if charset and part.get_content_maintype() == "text":
            data = decode_declared(data, charset, place).encode()
        yield from read_embedded(data, place, self.settings)


def _is_attachment(part: Message) -> bool:
    return part.get_content_disposition() == "attachment"


def _is_piece_of_a_page(part: Message) -> bool:
    return part.get_content_maintype() in ("text", "image") and not _is_attachment(part)


def _content(part: Message, place: str) -> bytes:
    is_quoted = str(part["content-transfer-encoding"]).lower() == "quoted-printable"
    if is_quoted:  # Python's decoder stumbles over the spaces that a mail server may add
        del part["content-transfer-encoding"]
    data = cast(bytes, part.get_payload(decode=True))
    _check(part, place)
    return quopri.decodestring(_SOFT_BREAK.sub(b"", data)) if is_quoted else data


def _check(part: Message, place: str) -> None:
    has_no_parts = part.get_content_maintype() == "multipart" and not part.is_multipart()
    if has_no_parts or any(isinstance(defect, _DAMAGED) for defect in part.defects):
        raise DataError(f"{place}: the message is damaged or cut off. Save or fetch it again.")
    if any(isinstance(defect, _CUT_OFF) for defect in part.defects):
        warn(f"{place}: a part of the message stops before its end, and may be cut off.")


def _unflowed(text: str, part: Message) -> str:
    """In format=flowed (RFC 3676), a line that ends in a space goes on in the next."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if str(part.get_param("format", "")).lower() != "flowed":
        return text
    space = "" if str(part.get_param("delsp", "")).lower() == "yes" else " "
    return re.sub(r"(?<!^--) \n(?=.)(>+ ?| )?", space, text, flags=re.MULTILINE)


def _meta(headers: dict[str, str]) -> dict[str, Any]:
    date = headers["Date"]
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(date).isoformat()
    found = {
        "sender": ", ".join(addresses(headers["From"])),
        "recipients": [own for name in ("To", "Cc", "Bcc") for own in addresses(headers[name])],
        "date": date,
        "subject": decoded(headers["Subject"]),
        "message_id": headers["Message-ID"],
    }
    return {key: value for key, value in found.items() if value}
