"""The SQLite file of an index: its tables, and how it is made, opened and written."""

import json
import re
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath

from spanwise.document import Document
from spanwise.errors import DataError
from spanwise.formats.files import atomic_path
from spanwise.formats.own_outputs import INDEX_MARK, is_index
from spanwise.text.english.questions import search_words
from spanwise.text.excerpts import excerpt_spans
from spanwise.text.segmentation import segment

FORMAT = 1
_WAIT_SECONDS = 30  # for another process that is writing
_LONGEST_TITLE = 150
# A text is packed, since SQLite's own cannot hold every string and has no checksum. A passage's
# row in `search` has the same rowid. A file whose `stamp` is null is read again at each update.
_TABLES = f"""
PRAGMA application_id = {int.from_bytes(INDEX_MARK)};
PRAGMA user_version = {FORMAT};
CREATE TABLE files (id INTEGER PRIMARY KEY, path BLOB UNIQUE NOT NULL, stamp TEXT);
CREATE TABLE documents (id INTEGER PRIMARY KEY, file INTEGER, name TEXT, pages TEXT, text BLOB);
CREATE TABLE passages (id INTEGER PRIMARY KEY, document INTEGER, start INTEGER, stop INTEGER);
CREATE INDEX documents_by_file ON documents (file);
CREATE INDEX passages_by_document ON passages (document);
CREATE VIRTUAL TABLE search USING fts5 (
    title, words, tokenize = 'porter unicode61 remove_diacritics 2'
);
"""


def in_memory() -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", check_same_thread=False)
    connection.executescript(_TABLES)
    return connection


def create(path: Path) -> None:
    with atomic_path(path) as scratch, closing(sqlite3.connect(scratch)) as connection:
        connection.executescript(f"BEGIN; {_TABLES} COMMIT;")


def connect(path: Path) -> sqlite3.Connection:
    """Even a reader opens it for writing if it may, to undo what a killed update has left."""
    if not path.exists():
        raise DataError(f"{path}: no such index. Make one with `spanwise index INPUT -o {path}`.")
    if not is_index(path):
        raise DataError(
            f"{path}: this is not a spanwise index, or its start is damaged. Make one with "
            "`spanwise index`."
        )
    with explained(str(path)):
        address = f"{path.resolve().as_uri()}?mode=rw"
        connection = sqlite3.connect(address, _WAIT_SECONDS, uri=True, check_same_thread=False)
        [version] = connection.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            connection.close()
            raise DataError(
                f"{path}: the index has format {version}, which is newer than format {FORMAT} that "
                "this spanwise reads. Upgrade spanwise, or index the files under another name."
            )
    return connection


@contextmanager
def explained(place: str) -> Iterator[None]:
    try:
        yield
    except (sqlite3.DatabaseError, zlib.error, json.JSONDecodeError) as error:
        kind = getattr(error, "sqlite_errorname", "")
        if kind.startswith("SQLITE_BUSY"):
            cause = "another run is updating the index. Try again when it has ended"
        elif re.match("SQLITE_(FULL|READONLY|IOERR|CANTOPEN|PERM)", kind):
            cause = f"the index cannot be used ({error}). Check the disk and the permissions"
        else:
            cause = f"the index is damaged ({error}). Delete it, and run `spanwise index` again"
        raise DataError(f"{place}: {cause}.") from None


def add_document(connection: sqlite3.Connection, document: Document, file: int = 0) -> None:
    packed = zlib.compress(document.text.encode(errors="surrogatepass"), 1)
    number = connection.execute(
        "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?)",
        (file, json.dumps(document.id), json.dumps(document.pages), packed),
    ).lastrowid
    words = segment(document.text)
    title = " ".join(search_words(f"{file_title(document)} {heading(document.text)}"))
    for span in excerpt_spans(words):
        first, last = words.covering_words(span.start, span.end) or (0, 0)
        passage = connection.execute(
            "INSERT INTO passages VALUES (NULL, ?, ?, ?)", (number, span.start, span.end)
        ).lastrowid
        connection.execute(
            "INSERT INTO search (rowid, title, words) VALUES (?, ?, ?)",
            (passage, title, " ".join(words.forms[first : last + 1])),
        )


def read_document(connection: sqlite3.Connection, number: int) -> Document | None:
    query = "SELECT name, pages, text FROM documents WHERE id = ?"
    for name, pages, packed in connection.execute(query, (number,)).fetchall():
        text, starts = zlib.decompress(packed).decode(errors="surrogatepass"), json.loads(pages)
        return Document(text, id=json.loads(name), pages=None if starts is None else tuple(starts))
    return None


def forget_file(connection: sqlite3.Connection, path: bytes) -> None:
    documents = "SELECT id FROM documents WHERE file = (SELECT id FROM files WHERE path = ?)"
    passages = f"SELECT id FROM passages WHERE document IN ({documents})"
    connection.execute(f"DELETE FROM search WHERE rowid IN ({passages})", (path,))
    connection.execute(f"DELETE FROM passages WHERE id IN ({passages})", (path,))
    connection.execute(f"DELETE FROM documents WHERE id IN ({documents})", (path,))
    connection.execute("DELETE FROM files WHERE path = ?", (path,))


def heading(text: str) -> str:
    """The first line, if it is short. It says what every passage of the text is about."""
    line = text[: 4 * _LONGEST_TITLE].lstrip().partition("\n")[0]
    return line.strip() if len(line) <= _LONGEST_TITLE else ""


def file_title(document: Document) -> str:
    """The words of the file's name, which may be all that tells one lease from another."""
    name = PurePath(document.id).stem if isinstance(document.id, str) else ""
    return " ".join(re.findall(r"[^\W\d_]{2,}", name))
