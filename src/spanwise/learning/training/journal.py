"""What a run reports: progress on stderr, metrics.jsonl and, if asked, TensorBoard."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spanwise.formats.files import write_atomically
from spanwise.view.console import say
from spanwise.view.progress import StepProgress

METRICS = "metrics.jsonl"


class Journal:
    """Entries after `resumed_at` are dropped first, since those steps will run again.

    A `silent` journal, as on every process but the first, does nothing.
    """

    def __init__(
        self, output: Path, *, total_steps: int, resumed_at: int, tensorboard: bool, silent: bool
    ) -> None:
        self._path, self._silent = output / METRICS, silent
        self._progress = StepProgress(total_steps, done=resumed_at, hidden=silent)
        self._board: Any = None
        if silent:
            return
        lines = self._path.read_text().splitlines(keepends=True) if self._path.exists() else []
        whole = [line for line in lines if resumed_at and line.endswith("}\n")]
        write_atomically(
            self._path, "".join(x for x in whole if json.loads(x)["step"] <= resumed_at)
        )
        if tensorboard:
            from torch.utils.tensorboard import SummaryWriter

            self._board = SummaryWriter(output / "tensorboard", purge_step=resumed_at + 1)

    def say(self, message: str) -> None:
        if not self._silent:
            say(message)

    def advance(self, loss: float) -> None:
        self._progress.advance(loss)

    def record(self, split: str, step: int, values: Mapping[str, float]) -> None:
        if self._silent:
            return
        with self._path.open("a") as log:
            log.write(json.dumps({"step": step, "split": split, **values}) + "\n")
        if self._board:
            for name, value in values.items():
                self._board.add_scalar(f"{split}/{name}", value, step)

    def close(self) -> None:
        self._progress.close()
        if self._board:
            self._board.close()
