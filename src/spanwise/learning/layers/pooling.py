"""BERT's head for a whole sequence."""

import torch
from torch import Tensor, nn


class PooledClassifier(nn.Module):
    """A tanh pooler on the first subword, dropout and a linear layer."""

    def __init__(self, width: int, n_outputs: int, *, dropout: float) -> None:
        super().__init__()
        self.pooler, self.classify = nn.Linear(width, width), nn.Linear(width, n_outputs)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor) -> Tensor:
        """(batch, subword, width) to (batch, output)."""
        logits: Tensor = self.classify(self.dropout(torch.tanh(self.pooler(states[:, 0]))))
        return logits
