"""Open files for reading, list folders and write files atomically."""

from __future__ import annotations

import bz2
import codecs
import glob
import gzip
import io
import os
import re
import secrets
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from spanwise.errors import DataError, UsageError
from spanwise.formats.encodings import SAMPLE_BYTES, decode, refuse_binary
from spanwise.limits import MAX_UNPACKED_MB, unpacks_too_far

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

STDIN = "-"
_LOCK = ".lock"
_BZIP2 = re.compile(rb"BZh[1-9]1AY&SY")
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}


class Source(io.BufferedReader):
    """The bytes of a file, unpacked if it is gzip or bzip2, with a `sample` of the first ones."""

    def __init__(self, stream: io.BufferedIOBase, name: str, max_unpacked_mb: int | None) -> None:
        self.place = name
        self.sample = b""
        # A live pipe is not waited on for more than its first line.
        while b"\n" not in self.sample.lstrip() and (
            block := stream.read1(SAMPLE_BYTES - len(self.sample))
        ):
            self.sample += block
        self._replay = _Replay(self.sample, stream, name, max_unpacked_mb)
        super().__init__(self._replay)

    @property
    def n_read(self) -> int:
        return self._replay.total

    def read_at_most(self, size: int) -> bytes | None:
        """All the bytes, or None if there are more than that."""
        data = io.BytesIO()
        while data.tell() <= size and (block := self.read(1 << 20)):
            data.write(block)
        return data.getvalue() if data.tell() <= size else None

    def read_whole(self, max_mb: int) -> bytes:
        data = self.read_at_most(max_mb * 1_000_000)
        if data is None:
            raise DataError(
                f"{self.place}: the file is larger than {max_mb} MB. Split it, or raise the limit "
                "with --max-unpacked-mb."
            )
        return data


class _Replay(io.RawIOBase):
    """Gives back the sample and then the rest, since a pipe cannot be rewound."""

    def __init__(
        self, sample: bytes, rest: io.BufferedIOBase, name: str, max_mb: int | None
    ) -> None:
        self._sample, self._rest = io.BytesIO(sample), rest
        self._name, self._max_mb, self.total = name, max_mb, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: WriteableBuffer) -> int:
        count = self._sample.readinto(buffer) or self._rest.readinto1(buffer)
        self.total += count
        if self._max_mb is not None and self.total > self._max_mb * 1_000_000:
            raise unpacks_too_far(self._name, self._max_mb)
        return count


class _Recoded(io.RawIOBase):
    def __init__(self, source: Source, encoding: str) -> None:
        self._texts = codecs.iterdecode(iter(source.read1, b""), encoding)
        self._place, self._encoding, self._ready = source.place, encoding, io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: WriteableBuffer) -> int:
        if count := self._ready.readinto(buffer):
            return count
        try:
            self._ready = io.BytesIO(next(self._texts, "").encode())
        except UnicodeError:
            raise DataError(
                f"{self._place}: this is not valid {self._encoding}. Give another --encoding, or "
                "none to have it detected."
            ) from None
        return self._ready.readinto(buffer)


def recoded(source: Source, encoding: str) -> Source:
    """A source in a stated encoding as UTF-8, so that no reader has anything left to detect."""
    return Source(io.BufferedReader(_Recoded(source, encoding)), source.place, None)


@contextmanager
def unpacked(stream: io.BufferedIOBase, name: str, max_unpacked_mb: int | None) -> Iterator[Source]:
    try:
        source = Source(stream, name, None)
        if source.sample.startswith(b"\x1f\x8b"):
            source = Source(gzip.GzipFile(fileobj=source), name, max_unpacked_mb)
        elif _BZIP2.match(source.sample):
            source = Source(bz2.BZ2File(source), name, max_unpacked_mb)
        yield source
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise DataError(
            f"{name}: the compressed data is cut off or damaged. Fetch it again."
        ) from None


@contextmanager
def open_source(
    path: Path | str, *, max_unpacked_mb: int | None = MAX_UNPACKED_MB, binary: bool = False
) -> Iterator[Source]:
    """Open a file, or standard input for "-". Any fault while reading becomes a `DataError`."""
    name = "stdin" if path == STDIN else str(path)
    try:
        with ExitStack() as stack:
            stream = sys.stdin.buffer if path == STDIN else stack.enter_context(open(path, "rb"))
            source = stack.enter_context(unpacked(stream, name, max_unpacked_mb))  # type: ignore[arg-type]
            if not binary:
                refuse_binary(source.sample, name)
            yield source
    except FileNotFoundError:
        raise DataError(f"{name}: no such file or folder. Check the path.") from None
    except OSError as error:
        raise DataError(f"{name}: cannot be read: {error.strerror or error}.") from None


def files_under(path: Path) -> list[Path]:
    """The path itself, or a folder's visible files at any depth, in natural order."""
    if not path.is_dir():
        return [path]
    found: list[Path] = []

    def note_unreadable(error: OSError) -> None:
        found.append(Path(error.filename))  # opening it will then report the cause

    visited = set()
    for folder, subfolders, names in os.walk(path, onerror=note_unreadable, followlinks=True):
        real = os.path.realpath(folder)
        subfolders[:] = [] if real in visited else sorted(filter(_visible, subfolders))
        if real not in visited:
            found += (Path(folder, name) for name in filter(_visible, names))
        visited.add(real)
    if not found:
        raise DataError(f"{path}: the folder has no files.")
    return sorted(found, key=_natural_order)


def _visible(name: str) -> bool:
    return not name.startswith((".", "~$")) and name.lower() not in _SYSTEM_FILES


def _natural_order(path: Path) -> tuple[str, str]:
    """Puts chapter2 before chapter10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), str(path).casefold()), str(path)


def hidden_beside(path: Path, suffix: str) -> Path:
    return path.with_name(f".{path.name[:100]}.{suffix}")


def remove_scratch(path: Path) -> None:
    """What killed writers of the path have left. No other may be at work."""
    stem = glob.escape(hidden_beside(path, "").name)
    for scratch in path.parent.glob(f"{stem}{'[0-9a-f]' * 8}.part"):
        scratch.unlink()


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A scratch path that replaces `path` when the block succeeds, and vanishes when it fails."""
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = hidden_beside(path, f"{secrets.token_hex(4)}.part")
    try:
        scratch.touch(exist_ok=False)
        mode = (path if path.exists() else scratch).stat().st_mode
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        scratch.chmod(mode)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def atomic_writer(path: Path) -> Iterator[BinaryIO]:
    if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
        with path.open("wb") as stream:
            yield stream
    else:
        with atomic_path(path) as scratch, scratch.open("wb") as stream:
            yield stream


def write_atomically(path: Path, content: str | bytes) -> None:
    with atomic_writer(path) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)


def claimed(folder: Path) -> AbstractContextManager[None]:
    """Keep other runs out of the folder."""
    return locked(folder / _LOCK, f"Another run is writing into {folder}. Choose another folder.")


@contextmanager
def locked(path: Path, refusal: str) -> Iterator[None]:
    """The system frees the lock of a killed run."""
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path, timeout=0).acquire()
    except Timeout:
        raise UsageError(refusal) from None
    with lock:
        yield


def check_output(
    folder: Path, *, unfinished: str, finished: Sequence[str], overwrite: bool
) -> None:
    """A run may go into a folder that is empty or its own, as told by those names in it."""
    if (folder / unfinished).exists():
        return
    if all((folder / name).exists() for name in finished):
        if not overwrite:
            raise UsageError(f"{folder} already holds a finished run. Replace it with --overwrite.")
    elif folder.is_file() or (folder.is_dir() and any(p.name != _LOCK for p in folder.iterdir())):
        raise UsageError(f"{folder} holds other files. Choose a new or empty folder.")


def read_text(path: Path) -> str:
    with open_source(path) as source:
        return decode(source.read(), source.place)
