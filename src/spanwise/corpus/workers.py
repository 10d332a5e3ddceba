"""Work on local processes or on a Dask cluster, with the same results in the same order."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from spanwise.errors import DataError, UsageError, require_extra
from spanwise.runtime.threads import core_count, map_ahead
from spanwise.view.console import say

T = TypeVar("T")
R = TypeVar("R")

_CONNECT_SECONDS = 10
_MOST_ON_WINDOWS = 61  # it waits on 63 handles at most, and the pool needs two
_LOST = (
    "A worker died, perhaps for lack of memory. To go on, give the same command again, with "
    "--resume if it has that flag."
)


@dataclass(frozen=True, slots=True)
class Workers:
    """Items and results travel by value, so a cluster's machines need no shared disk."""

    pool: Executor | None = None
    size: int = 1

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        if self.pool is None:
            return map(function, items)
        return map_ahead(self.pool, function, items, ahead=2 * self.size)


@contextmanager
def start_workers(processes: int | None, scheduler: str | None) -> Iterator[Workers]:
    if scheduler:
        with _cluster(scheduler, processes) as workers:
            yield workers
    elif (size := processes or core_count()) == 1:
        yield Workers()
    else:
        size = min(size, _MOST_ON_WINDOWS) if sys.platform == "win32" else size
        pool = ProcessPoolExecutor(size, multiprocessing.get_context("spawn"), _follow_parent)
        try:
            yield Workers(pool, size)
        except BrokenExecutor:
            raise DataError(_LOST) from None
        finally:
            pool.shutdown(cancel_futures=True)


def batched_by_size(
    items: Iterable[T], size: int, length: Callable[[Any], int] = len
) -> Iterator[list[T]]:
    """Lists whose items' lengths add up to about `size`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += max(length(item), 100)
        if total >= size:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


@contextmanager
def _cluster(address: str, size: int | None) -> Iterator[Workers]:
    require_extra("cluster", "--scheduler")
    from distributed import Client, KilledWorker

    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`."
        ) from None
    with client:
        if not client.nthreads():
            say(f"Waiting for a worker. Start one with: dask worker {address}")
            client.wait_for_workers(1)
        try:
            yield Workers(client.get_executor(pure=False), size or sum(client.nthreads().values()))
        except KilledWorker:
            raise DataError(_LOST) from None


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it when it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(name, "1")

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
