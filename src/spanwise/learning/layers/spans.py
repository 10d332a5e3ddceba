"""Spans of words: scoring every candidate, and a vector for each chosen one."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def rows(table: Tensor, indices: Tensor) -> Tensor:
    """`table[indices]`, with a gradient that is summed in a fixed order on the CPU."""
    return functional.embedding(indices, table)


def summed_rows(table: Tensor, indices: Tensor) -> Tensor:
    """`table[indices].sum(dim=-2)`. Outside an export, without the large tensor in between."""
    if torch.compiler.is_exporting():
        return rows(table, indices).sum(dim=-2)
    sums: Tensor = functional.embedding_bag(indices.flatten(0, -2), table, mode="sum")
    return sums.view(*indices.shape[:-1], table.shape[1])


def word_states(subwords: Tensor, first_pieces: Tensor, last_pieces: Tensor) -> Tensor:
    return (rows(subwords, first_pieces) + rows(subwords, last_pieces)) / 2


def span_grid(n_words: int, longest: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Each span's first word, (word, 1), and its last, (word, width - 1), clamped to the end."""
    first = torch.arange(n_words, device=device).unsqueeze(1)
    return first, (first + torch.arange(longest, device=device)).clamp(max=n_words - 1)


def span_means(states: Tensor, first: Tensor, last: Tensor) -> Tensor:
    """The mean of `states[first : last + 1]` for index tensors that broadcast together."""
    totals = functional.pad(states.float().cumsum(dim=0), (0, 0, 1, 0))
    return (rows(totals, last + 1) - rows(totals, first)) / (last - first + 1).unsqueeze(-1)


class SpanScorer(nn.Module):
    """Classifies each span of up to `longest` words from its ends, its mean and its width."""

    def __init__(
        self, state_width: int, width: int, *, longest: int, n_labels: int, means: bool = True
    ) -> None:
        super().__init__()
        self.project = nn.Linear(state_width, (2 + means) * width)
        self.widths = nn.Parameter(torch.zeros(longest, width))
        self.classify = nn.Linear(width, 1 + n_labels)
        with torch.no_grad():
            self.classify.bias[0] = 6.0  # hardly any span is a mention

    def forward(self, states: Tensor) -> Tensor:
        """(word, state) to (first word, width - 1, 1 + label). Spans past the end are noise."""
        opens, closes, *insides = self.project(states).split(self.widths.shape[1], dim=-1)
        first, last = span_grid(states.shape[0], self.widths.shape[0], states.device)
        hidden = opens.unsqueeze(1) + rows(closes, last)
        if insides:
            hidden = hidden + span_means(insides[0], first, last)
        logits: Tensor = self.classify(functional.gelu(hidden + self.widths))
        return logits


class MentionEmbedder(nn.Module):
    """A mention's vector, from its ends, its mean, and a name's label or an anaphor's kind."""

    def __init__(self, state_width: int, width: int, *, n_labels: int, n_kinds: int = 0) -> None:
        super().__init__()
        self.project = nn.Linear(3 * state_width, width)
        self.labels = nn.Embedding(n_labels, width)
        self.norm = nn.LayerNorm(width)
        nn.init.normal_(self.labels.weight, std=0.1)
        self.kinds = nn.Parameter(0.1 * torch.randn(n_kinds, width)) if n_kinds else None

    def forward(
        self, states: Tensor, first_words: Tensor, last_words: Tensor, labels: Tensor, kinds: Tensor
    ) -> Tensor:
        """Kind 0 is a name."""
        mean = span_means(states, first_words, last_words)
        parts = torch.cat([rows(states, first_words), rows(states, last_words), mean], dim=-1)
        marks = self.labels(labels)
        if self.kinds is not None:
            marks = marks.where((kinds == 0).unsqueeze(-1), rows(self.kinds, kinds))
        vectors: Tensor = self.norm(self.project(parts) + marks)
        return vectors  # (mention, width)
