"""A few threads for the models and a bounded number of places, apart from the event loop."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from fastapi import HTTPException

from spanwise.runtime.stopping import stopped_by

T = TypeVar("T")

RETRY = {"Retry-After": "1"}


class WorkQueue:
    """A request has a place from its first byte until its reply is ready or its client leaves."""

    def __init__(self, threads: int, waiting: int) -> None:
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="spanwise")
        self._places: set[asyncio.Event] = set()
        self.capacity = threads + waiting

    @property
    def pending(self) -> int:
        return len(self._places)

    @contextmanager
    def place(self) -> Iterator[asyncio.Event]:
        """The event is set when the request has to give up its place."""
        if self.pending >= self.capacity:
            message = "The queue is full. Try again shortly, or raise the limit with --queue."
            raise HTTPException(503, message, RETRY)
        self._places.add(dismissed := asyncio.Event())
        try:
            yield dismissed
        finally:
            self._places.remove(dismissed)

    def dismiss_all(self) -> None:
        for dismissed in self._places:
            dismissed.set()

    async def run(self, work: Callable[[], T]) -> T:
        """Cancelling this drops work that waits, and stops work that runs at its next window."""
        unwanted, held = threading.Event(), [work]

        def job() -> T:
            with stopped_by(unwanted):
                return held.pop()()

        try:
            return await asyncio.wrap_future(self._pool.submit(job))
        finally:
            unwanted.set()
            held.clear()  # the pool keeps a cancelled job until its turn, but not its text

    def join(self) -> None:
        self._pool.shutdown(cancel_futures=True)
