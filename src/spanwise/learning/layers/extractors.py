"""Heads that score every span of a window against the query that precedes it.

Their weights are named as in released checkpoints. `words` gives a window's logits for
(first word, last word), and its relevance to the query.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from spanwise.learning.layers.spans import rows

_LONGEST_WAVE = 1000  # in subwords per radian


class PmrExtractor(nn.Module):
    """PMR's equation 2: logit[i, j] = FFN(h_i) . h_j, where cell (0, 0) is the relevance.

    The first `rotary_width` dimensions of both sides are turned by their positions (Su et al.
    2021), so that a logit knows the span's length. That adds no weight, and the paper has none.
    """

    def __init__(self, width: int, inner_width: int, *, rotary_width: int, dropout: float) -> None:
        super().__init__()
        self.classifier1 = nn.Linear(width, inner_width)
        self.classifier2 = nn.Linear(inner_width, width)
        self.dropout = nn.Dropout(dropout)
        self.rotary_width = rotary_width

    def forward(self, states: Tensor) -> Tensor:
        """(batch, subword, width) to (batch, first subword, last subword)."""
        places = torch.arange(states.shape[1], device=states.device)
        return self._logits(states, places, states, places)

    def words(self, states: Tensor, first: Tensor, last: Tensor) -> tuple[Tensor, Tensor]:
        first, last = functional.pad(first, (1, 0)), functional.pad(last, (1, 0))
        logits = self._logits(rows(states, first), first, rows(states, last), last)
        return logits[1:, 1:], logits[0, :1]

    def _logits(self, starts: Tensor, first: Tensor, ends: Tensor, last: Tensor) -> Tensor:
        projected = self.classifier2(self.dropout(functional.gelu(self.classifier1(starts))))
        with torch.autocast(starts.device.type, enabled=False):  # half precision blurs near ties
            left, right = self._turned(projected.float(), first), self._turned(ends.float(), last)
            return left @ right.transpose(-1, -2)

    def _turned(self, vectors: Tensor, places: Tensor) -> Tensor:
        half = self.rotary_width // 2
        if not half:
            return vectors
        rates = _LONGEST_WAVE ** -(torch.arange(half, device=places.device) / half)
        angles = places.unsqueeze(1) * rates  # (place, half)
        x, y, rest = vectors[..., :half], vectors[..., half : 2 * half], vectors[..., 2 * half :]
        cos, sin = angles.cos(), angles.sin()
        return torch.cat([x * cos - y * sin, x * sin + y * cos, rest], dim=-1)


class StartEndExtractor(nn.Linear):
    """A softmax over starts and one over ends, in which the first subword means "no answer"."""

    def __init__(self, width: int) -> None:
        super().__init__(width, 2)

    def words(self, states: Tensor, first: Tensor, last: Tensor) -> tuple[Tensor, Tensor]:
        """Log-probabilities. Adding the relevance gives a span's log-odds against no answer."""
        logits = self(states)
        starts = rows(logits, functional.pad(first, (1, 0)))[:, 0].log_softmax(dim=0)
        ends = rows(logits, functional.pad(last, (1, 0)))[:, 1].log_softmax(dim=0)
        return starts[1:].unsqueeze(1) + ends[1:], -(starts[:1] + ends[:1])
