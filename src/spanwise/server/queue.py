"""A few threads for the models and a bounded line before them, apart from the event loop."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fastapi import HTTPException

T = TypeVar("T")


class WorkQueue:
    def __init__(self, threads: int, waiting: int) -> None:
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="spanwise")
        self._lock = threading.Lock()
        self.capacity, self.pending = threads + waiting, 0

    async def run(self, work: Callable[[], T]) -> T:
        with self._lock:
            if self.pending >= self.capacity:
                message = "The queue is full. Try again shortly, or raise the limit with --queue."
                raise HTTPException(503, message, {"Retry-After": "1"})
            self.pending += 1
        future = self._pool.submit(work)
        future.add_done_callback(self._leave)  # a place is taken until the work itself has ended
        return await asyncio.wrap_future(future)

    def _leave(self, _: object) -> None:
        with self._lock:
            self.pending -= 1
