"""The state of an unfinished preparation, in SQLite.

Each batch's results and the place in the sources change in one transaction, so a kill at
any moment neither loses nor doubles a record.
"""

import json
import shutil
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from spanwise.corpus.prepare.shards import FORMAT, MANIFEST, Shard, Split, write_shard
from spanwise.errors import DataError, UsageError

FOLDER = "spanwise-unfinished"
SHARD_RECORDS = 2000

_TABLES = """
CREATE TABLE IF NOT EXISTS run (identity TEXT);
CREATE TABLE IF NOT EXISTS progress (name TEXT PRIMARY KEY, value INTEGER);
CREATE TABLE IF NOT EXISTS counts (name TEXT PRIMARY KEY, value INTEGER);
CREATE TABLE IF NOT EXISTS titles (title TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS failures (message TEXT);
CREATE TABLE IF NOT EXISTS waiting (split TEXT, line BLOB);
CREATE TABLE IF NOT EXISTS shards (split TEXT, name TEXT, records INTEGER, sha256 TEXT);
"""


class Ledger:
    def __init__(self, output: Path, database: sqlite3.Connection) -> None:
        self._output, self.database = output, database
        self.counts = Counter(dict(database.execute("SELECT name, value FROM counts")))
        self._waiting = Counter(
            dict(database.execute("SELECT split, count() FROM waiting GROUP BY 1"))
        )

    def progress(self, name: str) -> int:
        """A stage's finished batches, or what `set_progress` has noted."""
        rows = self.database.execute("SELECT value FROM progress WHERE name = ?", [name])
        return int(next(rows, [0])[0])

    def set_progress(self, **values: int) -> None:
        self.database.executemany("REPLACE INTO progress VALUES (?, ?)", values.items())

    def finish_batch(self, stage: str) -> None:
        self.set_progress(**{stage: self.progress(stage) + 1})
        self.database.executemany("REPLACE INTO counts VALUES (?, ?)", self.counts.items())
        self.database.commit()

    def is_new(self, title: str) -> bool:
        return bool(
            self.database.execute("INSERT OR IGNORE INTO titles VALUES (?)", [title]).rowcount
        )

    def note_failure(self, message: str) -> None:
        self.database.execute("INSERT INTO failures VALUES (?)", [json.dumps(message)])

    def failures(self) -> list[str]:
        return [
            json.loads(message) for [message] in self.database.execute("SELECT * FROM failures")
        ]

    def add(self, split: Split, lines: Iterable[bytes]) -> None:
        for line in lines:
            self.database.execute("INSERT INTO waiting VALUES (?, ?)", [split, line])
            self._waiting[split] += 1
            if self._waiting[split] == SHARD_RECORDS:
                self._write(split)

    def write_rest(self) -> list[Shard]:
        """Returns all the shards."""
        for split in ("train", "dev"):
            if self._waiting[split]:
                self._write(split)
        return [Shard(*row) for row in self.database.execute("SELECT * FROM shards ORDER BY name")]

    def _write(self, split: Split) -> None:
        execute = self.database.execute
        rows = execute("SELECT line FROM waiting WHERE split = ? ORDER BY rowid", [split])
        [number] = execute("SELECT count() FROM shards WHERE split = ?", [split]).fetchone()
        shard = write_shard(self._output, split, number, [line for [line] in rows])
        execute(
            "INSERT INTO shards VALUES (?, ?, ?, ?)",
            [split, shard.name, shard.records, shard.sha256],
        )
        execute("DELETE FROM waiting WHERE split = ?", [split])
        self._waiting[split] = 0


@contextmanager
def open_ledger(output: Path, identity: dict[str, Any], *, overwrite: bool) -> Iterator[Ledger]:
    """`identity` describes the run. The ledger of any other is refused, or replaced."""
    identity = json.loads(json.dumps({"format": FORMAT} | identity))
    path = output / FOLDER / "ledger.sqlite"
    saved = _saved_identity(path)
    if saved and saved != identity and not overwrite:
        changed = ", ".join(key for key in saved if saved[key] != identity.get(key))
        raise UsageError(
            f"{output} holds an unfinished run that differs in: {changed}. Repeat that run's "
            "command to resume it, or start afresh with --overwrite."
        )
    if saved != identity:
        path.parent.mkdir(exist_ok=True)
        for old in (*path.parent.iterdir(), output / MANIFEST, *output.glob("*-[0-9]*.jsonl.gz")):
            old.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(path)) as database:
            database.executescript("PRAGMA cache_size = -20000;" + _TABLES)
            if saved != identity:
                with database:
                    database.execute("INSERT INTO run VALUES (?)", [json.dumps(identity)])
            yield Ledger(output, database)
    except sqlite3.DatabaseError as error:
        raise DataError(
            f"{path}: {error}. Check the free space and give the same command again, or delete "
            f"{output} and start afresh."
        ) from None


def discard_ledger(output: Path) -> None:
    shutil.rmtree(output / FOLDER)


def _saved_identity(path: Path) -> dict[str, Any] | None:
    if not path.exists():
        return None
    try:
        with closing(sqlite3.connect(path)) as database:
            row = database.execute("SELECT identity FROM run").fetchone()
    except sqlite3.DatabaseError:
        return None
    return dict(json.loads(row[0])) if row else None
