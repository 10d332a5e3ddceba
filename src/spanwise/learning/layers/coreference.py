"""Scoring pairs of mentions as one entity."""

import torch
from torch import Tensor, nn

from spanwise.learning.layers.spans import rows


class LinkScorer(nn.Module):
    """A small network on two mention vectors, their product and features of the pair."""

    def __init__(self, mention_width: int, width: int, *, n_features: int) -> None:
        super().__init__()
        self.project = nn.Linear(mention_width, 3 * width)
        self.products = nn.Linear(width, width)
        self.features = nn.Linear(n_features, width)
        self.score = nn.Sequential(
            nn.GELU(), nn.Linear(width, width), nn.GELU(), nn.Linear(width, 1)
        )
        nn.init.normal_(self.features.weight, std=0.5)  # spelling is the strongest clue at first

    def forward(
        self, vectors: Tensor, later: Tensor, earlier: Tensor, pair_features: Tensor
    ) -> Tensor:
        """One logit for each pair (`later[i]`, `earlier[i]`) of rows of `vectors`."""
        as_later, as_earlier, shared = self.project(vectors).chunk(3, dim=-1)
        hidden = rows(as_later, later) + rows(as_earlier, earlier)
        hidden = hidden + self.products(rows(shared, later) * rows(shared, earlier))
        return torch.flatten(self.score(hidden + self.features(pair_features)))
