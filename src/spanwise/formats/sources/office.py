"""What Word files and workbooks share: they are ZIP archives, which may be bombs."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from spanwise.errors import DataError, SpanwiseError
from spanwise.limits import unpacks_too_far

WORD_BODY = re.compile(r"word/document\d*\.xml")
_MEDIA = re.compile(r"/(media|embeddings|fonts)/")  # never unpacked


@contextmanager
def open_archive(data: bytes, place: str, max_unpacked_mb: int) -> Iterator[zipfile.ZipFile]:
    """No member can unpack to more than it declares, so the declared sizes are the limit."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            if any(member.flag_bits & 1 for member in members):
                raise DataError(f"{place}: the file is encrypted. Save it without its password.")
            read = (
                m
                for m in members
                if m.filename.endswith((".xml", ".rels")) or not _MEDIA.search(m.filename)
            )
            if sum(member.file_size for member in read) > max_unpacked_mb * 1_000_000:
                raise unpacks_too_far(place, max_unpacked_mb)
            yield archive
    except SpanwiseError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise damaged(place, error) from None


def office_kind(archive: zipfile.ZipFile, place: str) -> Literal["docx", "xlsx"]:
    names = archive.namelist()
    if any(map(WORD_BODY.fullmatch, names)):
        return "docx"
    if "xl/workbook.xml" in names:
        return "xlsx"
    raise DataError(
        f"{place}: this is a ZIP archive or an Office file, but neither DOCX nor XLSX. Unpack it, "
        "or save it as one of those or as PDF."
    )


def damaged(place: str, cause: object) -> DataError:
    return DataError(f"{place}: the file is damaged or cut off ({cause}). Save or fetch it again.")
