"""A way for another thread to end a call between two windows, whichever model it runs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_SIGNAL: ContextVar[threading.Event | None] = ContextVar("stop signal", default=None)


class Stopped(Exception):
    """Ends a call whose result nobody waits for any more."""


@contextmanager
def stopped_by(signal: threading.Event) -> Iterator[None]:
    """Once the signal is set, the next stage that this thread runs raises `Stopped`."""
    token = _SIGNAL.set(signal)
    try:
        yield
    finally:
        _SIGNAL.reset(token)


def raise_if_stopped() -> None:
    if (signal := _SIGNAL.get()) and signal.is_set():
        raise Stopped
