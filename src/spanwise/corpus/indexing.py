"""Keep an index in step with files: read the new and changed ones, and forget the deleted."""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from spanwise.errors import DataError, UsageError
from spanwise.formats.files import STDIN
from spanwise.formats.inputs import InputReader
from spanwise.formats.own_outputs import is_index
from spanwise.limits import MAX_CHARACTERS, MAX_UNPACKED_MB
from spanwise.runtime.retrieval import store

_SECONDS_PER_COMMIT = 1.0  # what a kill can lose, beside the file that is being read


@dataclass(slots=True)
class IndexUpdate:
    """How many files were read, left as they were and forgotten, and what the index now holds."""

    read: int = 0
    unchanged: int = 0
    forgotten: int = 0
    documents: int = 0
    passages: int = 0


def update_index(
    *paths: str | os.PathLike[str],
    output: str | os.PathLike[str],
    text_column: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    max_characters: int = MAX_CHARACTERS,
    max_unpacked_mb: int = MAX_UNPACKED_MB,
) -> IndexUpdate:
    """Make or update the index of files and folders.

    If one cannot be read, the others are still indexed, and then its `DataError` is raised.
    """
    reader = InputReader(None, max_characters, max_unpacked_mb, text_column, encoding, header)
    errors: list[DataError] = []
    inputs = [os.fspath(path) for path in paths]
    update = index_inputs(inputs, reader, Path(output).expanduser(), errors.append)
    if errors:
        raise errors[0]
    return update


def index_inputs(
    inputs: Iterable[str],
    reader: InputReader,
    output: Path,
    fail: Callable[[DataError], None],
    progress: Callable[[int], None] = lambda characters: None,
) -> IndexUpdate:
    is_new = not output.exists()
    if not is_new and not is_index(output):
        raise UsageError(
            f"{output} is not a spanwise index, and would be lost. Choose another output."
        )
    if is_new:
        store.create(output)
    with store.explained(str(output)), closing(store.connect(output)) as connection:
        reader.skip = output.stat()
        files = _Files(connection, output.resolve().parent, reader, fail, progress)
        update = files.update(dict.fromkeys(inputs))
    if is_new and not update.documents:
        output.unlink()
    return update


@dataclass(frozen=True, slots=True)
class _Files:
    connection: sqlite3.Connection
    home: Path
    reader: InputReader
    fail: Callable[[DataError], None]
    progress: Callable[[int], None]

    def update(self, inputs: Collection[str]) -> IndexUpdate:
        """A transaction ends only between files, so a file is in the index whole or as it was."""
        connection, update, listed = self.connection, IndexUpdate(), dict[bytes, Path | str]()
        stamps = dict(connection.execute("SELECT path, stamp FROM files"))
        for name in inputs:
            try:
                listed |= {self._key(path): path for path in self.reader.files(name)}
            except DataError as error:
                self.fail(error)
        connection.execute("PRAGMA secure_delete = ON")  # a forgotten text is overwritten
        for key in stamps.keys() - {STDIN.encode()}:
            if not os.path.lexists(self.home / os.fsdecode(key)):
                store.forget_file(connection, key)
                update.forgotten += 1
        committed = time.monotonic()
        for key, path in listed.items():
            stamp = self._stamp(path)
            if stamp is not None and stamp == stamps.get(key):
                update.unchanged += 1
                continue
            update.read += self._read(path, key, stamp, is_named=path in inputs)
            if time.monotonic() - committed > _SECONDS_PER_COMMIT:
                connection.commit()
                committed = time.monotonic()
        connection.commit()
        update.documents, update.passages = connection.execute(
            "SELECT (SELECT count(*) FROM documents), (SELECT count(*) FROM passages)"
        ).fetchone()
        return update

    def _read(self, path: Path | str, key: bytes, stamp: str | None, *, is_named: bool) -> bool:
        """A file with a fault keeps its good records, and is tried again at the next update."""
        store.forget_file(self.connection, key)
        file = self.connection.execute("INSERT INTO files VALUES (NULL, ?, NULL)", (key,)).lastrowid
        n_texts, is_whole = 0, True
        for item in self.reader.read_file(path, is_named=is_named):
            if isinstance(item, DataError):
                self.fail(item)
                is_whole = False
            else:
                store.add_document(self.connection, item, file or 0)
                self.progress(len(item.text))
                n_texts += 1
        if is_whole:
            self.connection.execute("UPDATE files SET stamp = ? WHERE id = ?", (stamp, file))
        elif not n_texts:
            store.forget_file(self.connection, key)
        return is_whole or n_texts > 0

    def _key(self, path: Path | str) -> bytes:
        """The path from the index's folder, so that the two can be moved together."""
        if path == STDIN:
            return STDIN.encode()
        place = Path(path).absolute().parent.resolve() / Path(path).name
        with suppress(ValueError):  # on another drive
            place = Path(os.path.relpath(place, self.home))
        return os.fsencode(place.as_posix())

    def _stamp(self, path: Path | str) -> str | None:
        """All that the file's texts depend on; None for a pipe or a missing file."""
        if path == STDIN or not os.path.isfile(path):
            return None
        status, own = os.stat(path), self.reader
        flags = own.input_format, own.text_column, own.encoding, own.header
        return json.dumps([status.st_size, status.st_mtime_ns, *flags])
