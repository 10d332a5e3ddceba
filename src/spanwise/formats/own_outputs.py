"""Which files spanwise itself wrote, as told by their first bytes or by a stamp beside them."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path

from spanwise.errors import DataError
from spanwise.formats.encodings import sample_text, wide_encoding
from spanwise.formats.files import hidden_beside, open_source, write_atomically

# Only "documents" give their texts again, and "annotations" their entities and relations.
KINDS = ("documents", "annotations", "export")
SQLITE_START, INDEX_MARK = b"SQLite format 3\0", b"spwi"  # the second is its application id

# As in `datasets.annotation`, whose import would slow down the start of every command.
_BAGGAGE, _BRAT_SETTINGS, _BRAT_COMMENT = "spanwise", "annotation.conf", "# spanwise reads the"
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_RESULT = rf'[\s\[]*\{{\s*"format": ?\d+,\s*(?:"id": ?(?:{_STRING}|\w+),\s*)?'
_DOCUMENTS = re.compile(rf'{_RESULT}"text": ?{_STRING},\s*"(?:pages|entities|relations)":')
_FOR_A_TOOL = re.compile(rf'(\[\s*\{{"data": )?\{{"text": {_STRING}, .*"{_BAGGAGE}": ')
_MAY_BE_JSON_OF_OURS = re.compile(rf'{_RESULT}|(\[\s*\{{"data": )?\{{"text": ')
_LINES, _LONGEST_LINE = 6, 100_000_000  # enough to get past the first text
# How the format `table` begins: with headings that have no table, or with a table's columns.
_NOTHING = r": 0 entities(?:, 0 relations)?|\(no answer\)"
_TABLES = "Entity +Type|Head +Relation|Answer +Score|Label +Score"
_EXPORTS = re.compile(
    "|".join(
        [
            rf'{_RESULT}"(?:entities|question|label|fields)":',
            r"document,head,head_type,relation,property,tail,",
            r"document,label,(?:text,score,start,end|score,rationale)\b",
            r"id,question,answer,score,source,start,end\b",
            r"id:ID,name,type,aliases,documents,:LABEL",
            r":START_ID,:END_ID,:TYPE,label,property,score:double",
            r"<!doctype html>.{0,1500}<title>spanwise</title>",
            r'<\?xml[^>]*>\s*<graphml[^>]*>\s*<key id="node_label" for="node"',
            r"@prefix sw: <urn:spanwise:>",
            rf'\[\s*\{{"title": {_STRING}, "sents": \[',
            r'<View>\s*<Relations choice="multiple">',
            rf"(?:[^\n]*(?:{_NOTHING})\s+)*+(?:$(?<=\n)|[^\n]*\s+(?:{_TABLES})[^\n]*\n[\u2500-]{{9}})",
            r"#begin document \(",
            r"# newdoc\b.{0,500}# global\.Entity",
        ]
    ),
    re.DOTALL,
)


def own_output(path: Path) -> str | None:
    """One of `KINDS`, or None for a file of the user's."""
    if not path.is_file():  # a pipe can be read only once
        return None
    if is_index(path) or _is_stamped(path):
        return "export"
    if (
        path.suffix in (".txt", ".ann", f".{_BAGGAGE}")
        and path.with_suffix(f".{_BAGGAGE}").exists()
    ):
        return "documents" if path.suffix == ".txt" else "annotations"  # a brat collection
    opening = _opening(path.with_name(_BRAT_SETTINGS) if path.name == "visual.conf" else path)
    if _DOCUMENTS.match(opening):
        return "documents"
    if opening.startswith(_BRAT_COMMENT) or _FOR_A_TOOL.match(opening):
        return "annotations"
    return "export" if _EXPORTS.match(opening) else None


def is_index(path: Path) -> bool:
    if not path.is_file():
        return False
    with suppress(OSError), path.open("rb") as stream:  # reading will report it
        return stream.read(16) == SQLITE_START and stream.read(56)[-4:] == INDEX_MARK
    return False


def stamp(path: Path) -> None:
    """For an output that nothing in it tells from a user's text. Once edited, it is the user's."""
    write_atomically(hidden_beside(path, _BAGGAGE), _digest(path))


def _is_stamped(path: Path) -> bool:
    with suppress(OSError):
        return hidden_beside(path, _BAGGAGE).read_bytes() == _digest(path)
    return False


def _digest(path: Path) -> bytes:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest().encode()


def _opening(path: Path) -> str:
    with suppress(DataError), open_source(path, binary=True) as source:  # reading will report it
        if not _MAY_BE_JSON_OF_OURS.match(opening := sample_text(source.sample)):
            return opening
        lines = b""
        for _ in range(_LINES):
            lines += source.readline(_LONGEST_LINE - len(lines))
        return lines.decode(wide_encoding(source.sample) or "utf-8", "ignore").lstrip("\ufeff")
    return ""
