"""The finished documents of a run, kept beside its output until that is whole."""

import hashlib
import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from spanwise.document import Document
from spanwise.errors import DataError, UsageError, warn
from spanwise.formats.exports.neo4j import FILES as NEO4J_FILES
from spanwise.formats.files import hidden_beside, locked, remove_scratch
from spanwise.formats.records import dump_json
from spanwise.view.console import say

_HEADER = b"spanwise journal, format 1\n"  # then on each line a digest and a document
_DIGEST = 32


class Journal:
    """A result is found by a digest of its text and the settings, so a stale one is never used."""

    def __init__(self, file: BinaryIO, settings: str, *, resume: bool) -> None:
        self._file, self._settings = file, settings
        self._offsets: dict[bytes, int] = {}
        self.complete = False
        if count := self._scan(resume):
            hint = "Resuming" if resume else "Starting afresh, though --resume would go on"
            say(f"{hint} from an unfinished run of {count:,} documents.")

    def results(
        self,
        texts: Iterable[Document],
        extract: Callable[[Iterator[Document]], Iterable[Document]],
        progress: Callable[[int], None],
    ) -> Iterator[Document]:
        """In the order of the texts, of which `extract` gets those that are not here yet."""
        waiting: deque[bytes] = deque()
        reused = 0

        def fresh() -> Iterator[Document]:
            for text in texts:
                waiting.append(self._digest(text))
                if waiting[-1] in self._offsets:
                    progress(len(text.text))
                else:
                    yield text

        def earlier() -> Iterator[Document]:
            nonlocal reused
            while waiting and waiting[0] in self._offsets:
                self._file.seek(self._offsets[waiting.popleft()])
                reused += 1
                yield Document.from_json(self._file.readline()[_DIGEST:])

        for document in extract(fresh()):
            yield from earlier()
            self._file.write(waiting.popleft() + document.to_json().encode() + b"\n")
            self._file.flush()
            yield document
        yield from earlier()
        if self._offsets and not reused:
            warn("The unfinished run had other texts, settings or a model. All was read afresh.")
        self.complete = True

    def _digest(self, text: Document) -> bytes:
        content = dump_json([self._settings, text.id, text.text, text.meta, text.pages])
        return hashlib.sha256(content.encode()).hexdigest()[:_DIGEST].encode()

    def _scan(self, resume: bool) -> int:
        """Count the entries, and cut off one that a kill has torn."""
        self._file.seek(0)
        header = self._file.readline()
        if not _HEADER.startswith(header):
            raise UsageError(f"{self._file.name} is of a newer spanwise. Upgrade, or delete it.")
        end, count = len(header) if header == _HEADER else 0, 0
        for line in self._file:
            if not line.endswith(b"}\n"):
                break
            with suppress(DataError, UnicodeError):  # damaged by a loss of power, so read again
                if resume and Document.from_json(line[_DIGEST:]):
                    self._offsets[line[:_DIGEST]] = end
            end, count = end + len(line), count + 1
        self._file.truncate(end)
        self._file.write(b"" if end else _HEADER)
        return count


@contextmanager
def journal_for(output: Path, settings: str, *, resume: bool) -> Iterator[Journal]:
    """It also keeps other runs off the output, and clears away what a killed one left."""
    output = output.resolve()
    path, lock = hidden_beside(output, "unfinished"), hidden_beside(output, "lock")
    with locked(lock, f"Another run is writing {output}. Choose another output."):
        _remove_leftovers(output)
        journal, written = None, output.stat().st_mtime_ns if output.exists() else None
        try:
            with path.open("a+b") as file:
                yield (journal := Journal(file, settings, resume=resume))
        finally:
            replaced = output.exists() and output.stat().st_mtime_ns != written
            if journal and ((journal.complete and replaced) or path.stat().st_size <= len(_HEADER)):
                path.unlink()
            with suppress(OSError):
                lock.unlink()


def _remove_leftovers(output: Path) -> None:
    """An output that is a folder has them inside: Neo4j's two files, or brat's hidden folder."""
    for path in (output, *(output / name for name in NEO4J_FILES)):
        remove_scratch(path)
    for scratch in filter(Path.is_dir, output.glob(".????????.part")):
        shutil.rmtree(scratch)
