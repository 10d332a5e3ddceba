"""What kind of file a source is, by its first bytes and then by its name."""

from pathlib import PurePath
from typing import Literal

from spanwise.errors import DataError
from spanwise.formats.encodings import refuse_binary, sample_text
from spanwise.formats.files import Source
from spanwise.formats.records import opens_records
from spanwise.formats.sources.web import looks_like_html

InputFormat = Literal["text", "jsonl", "csv", "html"]
Kind = Literal[InputFormat, "pdf", "office"]

_BY_SUFFIX: dict[str, InputFormat] = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".csv", ".tsv", ".tab"], "csv"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
}
_PACKED = (".pdf", ".docx", ".xlsx")


def suffix_of(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz").removesuffix(".bz2")).suffix


def source_kind(
    source: Source, stated: InputFormat | None, otherwise: InputFormat = "text"
) -> Kind:
    suffix, sample = suffix_of(source.place), source.sample
    if sample.lstrip().startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in sample):
        return "pdf"
    if sample.startswith(b"PK\x03\x04"):
        return "office"
    refuse_binary(sample, source.place)
    if stated or suffix in _BY_SUFFIX:
        return stated or _BY_SUFFIX[suffix]
    if suffix in _PACKED:
        raise DataError(
            f"{source.place}: this is no {suffix[1:].upper()} file, whatever its name says. It may "
            "be empty, or a failed download. To read it as it is, use --input-format text."
        )
    text = sample_text(sample)
    if text.startswith("{\\rtf"):
        raise DataError(f"{source.place}: this is RTF. Save it as DOCX or as plain text.")
    if not suffix and opens_records(text):
        return "jsonl"
    return "html" if suffix not in (".txt", ".md") and looks_like_html(text) else otherwise
