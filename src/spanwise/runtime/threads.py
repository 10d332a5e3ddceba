"""Work on several threads, with results in order and bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

from spanwise.errors import UsageError

T = TypeVar("T")
R = TypeVar("R")

_MAX_DEFAULT_THREADS = 4  # each holds a window's activations, and decoding shares the GIL
_GPU_THREADS = 16  # their windows form the batches


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def thread_count(wanted: int | None, device: str = "cpu") -> int:
    if wanted is not None and wanted < 1:
        raise UsageError(f"threads must be at least 1, not {wanted}.")
    return wanted or (min(core_count(), _MAX_DEFAULT_THREADS) if device == "cpu" else _GPU_THREADS)


def ordered_map(function: Callable[[T], R], items: Iterable[T], *, threads: int) -> Iterator[R]:
    """Like `map`, reading only a few items ahead."""
    if threads == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(threads, thread_name_prefix="spanwise")
    try:
        yield from map_ahead(pool, function, items, ahead=2 * threads)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def map_ahead(
    pool: Executor, function: Callable[[T], R], items: Iterable[T], *, ahead: int
) -> Iterator[R]:
    """The results in order, with at most `ahead` items waiting in the pool."""
    pending: deque[Future[R]] = deque()
    remaining = iter(items)
    while True:
        try:
            item = next(remaining)
        except Exception as end:  # a failing source must not lose the items before it
            yield from (future.result() for future in pending)
            if isinstance(end, StopIteration):
                return
            raise
        pending.append(pool.submit(function, item))
        while pending and (len(pending) > ahead or pending[0].done()):
            yield pending.popleft().result()
