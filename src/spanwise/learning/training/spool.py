"""Sequences for training data that may be larger than memory."""

import pickle
import tempfile
import threading
import weakref
import zlib
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import TypeVar, overload

T = TypeVar("T")

_IN_MEMORY_BYTES = 4_000_000


class _Indexed(Sequence[T]):
    def _item(self, index: int) -> T:
        raise NotImplementedError

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> T | list[T]:
        chosen = range(len(self))[index]
        return list(map(self._item, chosen)) if isinstance(chosen, range) else self._item(chosen)


class Spool(_Indexed[T]):
    """Items packed into a temporary file, which has no name and so cannot outlive the process."""

    def __init__(self, items: Iterable[T]) -> None:
        self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._offsets, self._reading = array("q", [0]), threading.Lock()
        for item in items:
            self._append(zlib.compress(pickle.dumps(item, pickle.HIGHEST_PROTOCOL), level=1))

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def _append(self, packed: bytes) -> None:
        try:
            self._offsets.append(self._offsets[-1] + self._file.write(packed))
        except OSError as error:
            raise OSError(
                f"The training data cannot be kept in {tempfile.gettempdir()} ({error.strerror}). "
                "Set TMPDIR to a folder with more room"
            ) from None

    def _item(self, index: int) -> T:
        start, end = self._offsets[index : index + 2]
        with self._reading:
            self._file.seek(start)
            packed = self._file.read(end - start)
        item: T = pickle.loads(zlib.decompress(packed))
        return item


class Joined(_Indexed[T]):
    """Several sequences as one, without a copy."""

    def __init__(self, parts: Sequence[Sequence[T]]) -> None:
        self._parts, self._starts = parts, [0, *accumulate(map(len, parts))]

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(self._parts)

    def _item(self, index: int) -> T:
        part = bisect_right(self._starts, index) - 1
        return self._parts[part][index - self._starts[part]]


def filtered(items: Sequence[T], keep: Callable[[T], bool]) -> Sequence[T]:
    """What is on disk stays there."""
    kept = filter(keep, items)
    return Spool(kept) if isinstance(items, Spool) else list(kept)
