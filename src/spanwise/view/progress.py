"""Progress on stderr: a bar on a terminal, and for training a line now and then in a log."""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from typing import Self, TypeVar

from rich import progress as bars

from spanwise.view.console import printable, say, stderr

T = TypeVar("T")

_QUIET_SECONDS = 1.0  # work that ends sooner shows no bar
_SECONDS_BETWEEN_LINES = 60.0


class Bar:
    """Appears once the work has proved long, and leaves no trace. Any thread may advance it."""

    def __init__(
        self, title: str, total: float | None, *, done: float = 0, hidden: bool = False
    ) -> None:
        self._bar = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.TaskProgressColumn(),
            bars.TextColumn("{task.fields[note]}", markup=False),
            bars.TimeRemainingColumn(),
            console=stderr,
            transient=True,
            redirect_stdout=False,
            speed_estimate_period=120,
        )
        self._task = self._bar.add_task(printable(title), total=total, completed=int(done), note="")
        self._hidden = hidden or not stderr.is_terminal
        self._screen = threading.Lock()
        self._created = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def advance(self, amount: float, *, note: str | None = None) -> None:
        self._bar.advance(self._task, amount)
        if note is not None:
            self._bar.update(self._task, note=note)
        if time.monotonic() - self._created > _QUIET_SECONDS:
            with self._screen:
                if not self._hidden:
                    self._bar.start()

    def count(self, items: Iterable[T], noun: str, *, pause: bool) -> Iterator[T]:
        """Show how many items have passed. With `pause`, make way while each is printed."""
        hidden = self._hidden
        for number, item in enumerate(items, start=1):
            if pause:
                self.close()
            yield item
            self._hidden = hidden
            self._bar.update(self._task, note=f"{noun}: {number:,}")

    def close(self) -> None:
        with self._screen:
            self._hidden = True
            if self._bar.live.is_started:
                self._bar.stop()


def tracked(items: Sequence[T], title: str) -> Iterator[T]:
    with Bar(title, len(items)) as bar:
        for item in items:
            yield item
            bar.advance(1)


class StepProgress:
    """Training steps, with the recent loss and an estimate of the time left."""

    def __init__(self, total: int, *, done: int, hidden: bool) -> None:
        self._bar = Bar("Training", total, done=done, hidden=hidden)
        self._total, self._done, self._resumed_at = total, done, done
        self._logs = not hidden and not stderr.is_terminal
        self._started = self._last_line = time.monotonic()
        self._loss: float | None = None

    def advance(self, loss: float) -> None:
        self._done += 1
        self._loss = loss if self._loss is None else 0.95 * self._loss + 0.05 * loss
        note = f"step {self._done:,} of {self._total:,}, loss {self._loss:.3f}"
        self._bar.advance(1, note=note)
        now = time.monotonic()
        if self._logs and now - self._last_line > _SECONDS_BETWEEN_LINES:
            pace = (now - self._started) / (self._done - self._resumed_at)
            say(f"At {note}; {timedelta(seconds=round(pace * (self._total - self._done)))} left.")
            self._last_line = now

    def close(self) -> None:
        self._bar.close()
