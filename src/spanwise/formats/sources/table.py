"""The table of input formats."""

from dataclasses import dataclass

from spanwise.lazy import Lazy


@dataclass(frozen=True, slots=True)
class InputFormat:
    """`read` takes a `Source` and the `InputSettings`, and yields documents or errors.

    `recognises` takes a file's first bytes and its suffix. It alone tells a binary format. For the
    others it is asked only if neither --input-format nor the suffix decides.
    """

    title: str  # for the help
    read: Lazy
    suffixes: tuple[str, ...] = ()
    recognises: Lazy | None = None
    is_binary: bool = False
    is_mostly_text: bool = True  # so that its size tells the progress bar how much is to come


def _own(name: str) -> Lazy:
    return Lazy(f"formats.sources.{name}")


INPUTS = {
    "text": InputFormat("text", _own("plain:read_plain")),
    "jsonl": InputFormat(
        "JSON Lines", _own("rows:read_jsonl"), (".jsonl", ".ndjson", ".json"), _own("rows:is_jsonl")
    ),
    "csv": InputFormat("CSV", _own("rows:read_csv"), (".csv", ".tsv", ".tab")),
    "html": InputFormat(
        "HTML",
        _own("web:read_html"),
        (".html", ".htm", ".xhtml"),
        _own("web:is_html"),
        is_mostly_text=False,
    ),
    "mhtml": InputFormat(
        "MHTML", _own("mail:read_saved_page"), (".mht", ".mhtml"), is_mostly_text=False
    ),
    "eml": InputFormat(
        "e-mail",
        _own("mail:read_message"),
        (".eml",),
        _own("mail:is_message"),
        is_mostly_text=False,
    ),
    "mbox": InputFormat(
        "mbox",
        _own("mailboxes:read_mailbox"),
        (".mbox", ".mbx"),
        _own("mailboxes:is_mailbox"),
        is_mostly_text=False,
    ),
    "pdf": InputFormat(
        "PDF",
        _own("pdf:read_pdf"),
        (".pdf",),
        _own("pdf:is_pdf"),
        is_binary=True,
        is_mostly_text=False,
    ),
    "office": InputFormat(
        "DOCX, XLSX, PPTX",
        _own("office_files:read_office"),
        (".docx", ".docm", ".xlsx", ".xlsm", ".pptx", ".pptm", ".ppsx"),
        _own("office_files:is_office"),
        is_binary=True,
        is_mostly_text=False,
    ),
}
