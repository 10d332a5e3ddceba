"""On a GPU, the windows that several threads want encoded go through as one batch."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field

import torch
from torch import Tensor
from torch.nn import functional

_LENGTH_STEP = 64  # a window's padding depends on its own length alone, never on its batch mates'
_LARGEST_BATCH = 32


@dataclass(eq=False)
class _Request:
    embedded: Tensor  # (subword, width)
    segments: Tensor  # (subword,)
    states: Future[Tensor] = field(default_factory=Future)

    @property
    def padded_length(self) -> int:
        return -(-len(self.embedded) // _LENGTH_STEP) * _LENGTH_STEP


class Batcher:
    """Nobody waits for a batch to fill: it is whatever has arrived while the device was busy."""

    def __init__(
        self, encode: Callable[[Tensor, Tensor, Tensor], Tensor], *, longest: int, half: bool
    ) -> None:
        self._encode, self._longest, self._half = encode, longest, half
        self._waiting: list[_Request] = []
        self._changed, self._busy = threading.Condition(), False

    def __call__(self, embedded: Tensor, segments: Tensor | None) -> Tensor:
        """One window, (subword, width), to its states in single precision."""
        zeros = embedded.new_zeros(len(embedded), dtype=torch.long)
        own = _Request(embedded, zeros if segments is None else segments)
        with self._changed:
            self._waiting.append(own)
            self._changed.wait_for(lambda: own.states.done() or not self._busy)
            if own.states.done():
                return own.states.result()
            alike = [r for r in self._waiting if r.padded_length == own.padded_length and r != own]
            batch, self._busy = [own, *alike[: _LARGEST_BATCH - 1]], True
            self._waiting = [r for r in self._waiting if r not in batch]
        self._run(batch, min(own.padded_length, self._longest))
        self._release()
        return own.states.result()

    def _release(self) -> None:
        with self._changed:
            self._busy = False
            self._changed.notify_all()

    def _run(self, batch: list[_Request], length: int) -> None:
        try:
            gaps = [(r, length - len(r.embedded)) for r in batch]
            embedded = torch.stack([functional.pad(r.embedded, (0, 0, 0, n)) for r, n in gaps])
            segments = torch.stack([functional.pad(r.segments, (0, n)) for r, n in gaps])
            mask = torch.stack([functional.pad(r.segments >= 0, (0, n)) for r, n in gaps])
            with torch.autocast(embedded.device.type, torch.float16, enabled=self._half):
                states = self._encode(embedded, mask, segments).float()
        except BaseException as error:  # each thread of the batch must hear of it
            for request in batch:
                request.states.set_exception(error)
        else:
            for request, own in zip(batch, states, strict=True):
                request.states.set_result(own[: len(request.embedded)])
