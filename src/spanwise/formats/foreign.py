"""Known formats that spanwise does not read. Each is refused by name, never read as text."""

import re
from collections.abc import Collection
from pathlib import PurePath

from spanwise.errors import DataError

_SAVE = "Save it as DOCX, PDF or plain text."
_SHEET = "Save it as XLSX or CSV."
_SLIDES = "Save it as PPTX or PDF."
_UNPACK = "Unpack it first."
_MAIL = "Export it as .eml or mbox."
_OCR = "Run OCR on it first."
_TRANSCRIBE = "Transcribe it first."
_RECORDS = "Export its texts as CSV or JSON Lines."
_CONVERT = "Convert it to plain text."

# What it is, the remedy, its suffixes, and how it opens if that tells it.
_BINARY: list[tuple[str, str, str, bytes | None]] = [
    ("an old Word file (DOC)", _SAVE, ".doc .dot", None),
    ("an old Excel file (XLS)", _SHEET, ".xls", None),
    ("a binary Excel file (XLSB)", _SHEET, ".xlsb", None),
    ("an old PowerPoint file (PPT)", _SLIDES, ".ppt .pps", None),
    ("an Outlook message (MSG)", _MAIL, ".msg", None),
    ("an Outlook mailbox (PST)", _MAIL, ".pst .ost", rb"!BDN"),
    ("an OpenDocument text (ODT)", _SAVE, ".odt", rb"PK.{28}mimetype.{0,60}opendocument\.text"),
    ("an OpenDocument sheet (ODS)", _SHEET, ".ods", rb"PK.{28}mimetype.{0,60}opendocument\.spr"),
    ("OpenDocument slides (ODP)", _SLIDES, ".odp", rb"PK.{28}mimetype.{0,60}opendocument\.pres"),
    ("an EPUB book", _SAVE, ".epub", rb"PK.{28}mimetype.{0,60}epub"),
    ("a Kindle book (MOBI)", _SAVE, ".mobi .azw .azw3", rb".{60}BOOKMOBI"),
    ("an Apple Pages file", _SAVE, ".pages", None),
    ("an Apple Numbers file", _SHEET, ".numbers", None),
    ("an Apple Keynote file", _SLIDES, ".key", None),
    ("a WordPerfect file", _SAVE, ".wpd", rb"\xffWPC"),
    ("a OneNote file", _SAVE, ".one", None),
    ("an XPS document", _SAVE, ".xps .oxps", None),
    ("a DjVu document", _SAVE, ".djvu", rb"AT&TFORM"),
    ("a Safari web archive", "Save it as HTML.", ".webarchive", None),
    ("a tar archive", _UNPACK, ".tar .tgz", rb".{257}ustar[\0 ]"),
    ("a 7z archive", _UNPACK, ".7z", rb"7z\xbc\xaf"),
    ("a RAR archive", _UNPACK, ".rar", rb"Rar!\x1a"),
    ("compressed with xz", _UNPACK, ".xz", rb"\xfd7zXZ"),
    ("compressed with Zstandard", _UNPACK, ".zst", rb"\x28\xb5\x2f\xfd"),
    ("an SQLite database", _RECORDS, ".sqlite", rb"SQLite format 3\0"),
    ("a Parquet file", _RECORDS, ".parquet", rb"PAR1\x15"),
    ("an image (PNG)", _OCR, ".png", rb"\x89PNG"),
    ("an image (JPEG)", _OCR, ".jpg .jpeg", rb"\xff\xd8\xff"),
    ("an image (GIF)", _OCR, ".gif", rb"GIF8[79]a.{0,9}[\0-\x08\x80-\xff]"),
    ("an image (TIFF)", _OCR, ".tif .tiff", rb"II\*\0|MM\0\*"),
    ("an image", _OCR, ".webp .bmp .heic", rb"RIFF.{4}WEBP|\0.{3}ftyphei"),
    ("audio or video", _TRANSCRIBE, ".mp3 .wav .m4a .mp4 .mov", rb"ID3[\2-\4]|\0.{3}ftyp"),
]
_MARKUP: list[tuple[str, str, str, bytes | None]] = [
    ("RTF", _SAVE, ".rtf", rb"\{\\rtf"),
    ("PostScript", "Convert it to PDF.", ".ps .eps", rb"%!PS"),
    ("a flat OpenDocument file", _SAVE, ".fodt .fods .fodp", rb"<\?xml.{0,300}<office:document"),
    ("an Office XML file", _SAVE, "", rb"<\?xml.{0,300}<\?mso-application"),
    ("an image (SVG)", _OCR, ".svg", rb"(<\?xml.{0,400})?<svg\b"),
    ("GraphML", _RECORDS, ".graphml", None),
    ("XML", _CONVERT, ".xml .rss .atom .tei .fb2", rb"<\?xml\s"),
    ("LaTeX", _CONVERT, ".tex", rb"\\documentclass"),
    ("a Jupyter notebook", "Export it as Markdown or HTML.", ".ipynb", None),
    ("a calendar (iCalendar)", _RECORDS, ".ics", rb"BEGIN:VCALENDAR"),
    ("a list of contacts (vCard)", _RECORDS, ".vcf", rb"BEGIN:VCARD"),
    ("subtitles (WebVTT)", _CONVERT, ".vtt", rb"WEBVTT\s"),
    ("subtitles (SRT)", _CONVERT, ".srt", None),
    ("an Apple Mail message (EMLX)", _MAIL, ".emlx", None),
    ("a web archive (WARC)", _UNPACK, ".warc", rb"WARC/1"),
    ("RDF in Turtle", _RECORDS, ".ttl", None),
    ("a file of brat annotations", "Give the text beside it.", ".ann", None),
    ("a file of CoNLL columns", _CONVERT, ".conll .conllu", None),
]
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # also the wrapper of a new file with a password
_AS_TEXT = " To read it as it is, use --input-format text."


def refuse_foreign_binary(sample: bytes, place: str, *, is_binary: bool) -> None:
    """A name counts only where the bytes are no text."""
    suffix = PurePath(place).suffix.lower()
    found = _by_opening(_BINARY, sample) or (_by_suffix(_BINARY, suffix) if is_binary else None)
    if found:
        raise DataError(f"{place}: {found}")
    if sample.startswith(_OLD_OFFICE):
        raise DataError(
            f"{place}: this Office file is encrypted, or has an old format. Save it as DOCX, XLSX "
            "or PPTX, without a password."
        )


def refuse_foreign_text(opening: str, suffix: str, place: str) -> None:
    """A file that is named as plain text is that, unless it is RTF, as TextEdit saves it."""
    kinds = _MARKUP[:1] if suffix in (".txt", ".md") else _MARKUP
    if found := _by_opening(kinds, opening.lstrip().encode()):
        raise DataError(f"{place}: {_by_suffix(kinds, suffix) or found}{_AS_TEXT}")


def refuse_foreign_name(suffix: str, place: str) -> None:
    if found := _by_suffix([*_MARKUP, *_BINARY], suffix):
        raise DataError(f"{place}: {found}{_AS_TEXT}")


def foreign_archive(sample: bytes, members: Collection[str], place: str) -> DataError:
    """For a ZIP archive that is not DOCX, XLSX or PPTX."""
    suffix = ".xlsb" if "xl/workbook.bin" in members else PurePath(place).suffix.lower()
    found = _by_opening(_BINARY, sample) or _by_suffix(_BINARY, suffix)
    return DataError(f"{place}: {found or _refusal('a ZIP archive', _UNPACK)}")


def _by_opening(kinds: list[tuple[str, str, str, bytes | None]], sample: bytes) -> str | None:
    found = (own for own in kinds if own[3] and re.match(own[3], sample, re.DOTALL))
    return next((_refusal(name, remedy) for name, remedy, *_ in found), None)


def _by_suffix(kinds: list[tuple[str, str, str, bytes | None]], suffix: str) -> str | None:
    found = (own for own in kinds if suffix in own[2].split())
    return next((_refusal(name, remedy) for name, remedy, *_ in found), None)


def _refusal(name: str, remedy: str) -> str:
    return f"this is {name}, which spanwise does not read. {remedy}"
