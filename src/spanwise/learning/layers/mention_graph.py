"""The mention-level layers of Xu and Choi 2022, on the vectors g of a window's n candidates.

Relation scores are margins over the threshold class, (head, tail, relation), because ATLOP's
loss fixes the raw scores only up to a constant for each pair.
"""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from spanwise.learning.layers.spans import rows

_CHUNK_CELLS = 1 << 22


class RelationMatrices(nn.Linear):
    """A square matrix for each relation, held as one, since int8 needs a weight of two axes."""

    def __init__(self, width: int, count: int, *, spread: float) -> None:
        super().__init__(width, count * width, bias=False)
        nn.init.normal_(self.weight, std=spread)

    def forward(self, input: Tensor) -> Tensor:
        """(n, width) to (relation, n, width)."""
        each: Tensor = super().forward(input).unflatten(-1, (-1, self.in_features))
        return each.transpose(0, 1)


class BoundaryEmbedder(nn.Linear):
    """A mention's vector from its first and last word, projected so that R matrices stay small."""

    def __init__(self, state_width: int, width: int) -> None:
        super().__init__(2 * state_width, width)
        nn.init.orthogonal_(self.weight)  # like spellings then start out with like vectors

    def spans(self, states: Tensor, first_words: Tensor, last_words: Tensor) -> Tensor:
        ends = torch.cat([rows(states, first_words), rows(states, last_words)], dim=-1)
        return functional.layer_norm(self(ends), (self.out_features,))


class BilinearLinks(nn.Module):
    """s_c(x, y) = g_x W g_y + s_m(x) + s_m(y), as (n, n)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.form = nn.Linear(width, width, bias=False)
        nn.init.zeros_(self.form.weight)

    def forward(self, vectors: Tensor, mention_logits: Tensor) -> Tensor:
        # W is held as its difference from the identity, at the scale of attention.
        products: Tensor = (vectors + self.form(vectors)) @ vectors.T / math.sqrt(vectors.shape[1])
        return products + mention_logits.unsqueeze(1) + mention_logits


class BiaffineRelations(nn.Module):
    """s_r(x, y) = g_x W_r g_y + s_head(x) + s_tail(y), with W_r of rank `width`."""

    threshold = 6.0  # added to the threshold class, since hardly any pair holds any one relation

    def __init__(self, mention_width: int, width: int, *, n_relations: int) -> None:
        super().__init__()
        self.project = nn.Linear(mention_width, 2 * width, bias=False)
        self.forms = RelationMatrices(width, 1 + n_relations, spread=0)
        self.head_prior, self.tail_prior = (
            nn.Sequential(
                nn.Linear(mention_width, width), nn.GELU(), nn.Linear(width, 1 + n_relations)
            )
            for _ in range(2)
        )

    def forward(self, vectors: Tensor) -> Tensor:
        heads, tails = self.project(vectors).chunk(2, dim=-1)
        products = self.forms(heads) @ tails.T / math.sqrt(tails.shape[1])  # (class, head, tail)
        priors = self.head_prior(vectors).unsqueeze(1) + self.tail_prior(vectors)
        scores: Tensor = products.permute(1, 2, 0) + priors
        return scores[..., 1:] - scores[..., :1] - self.threshold


class GraphPropagation(nn.Module):
    """Equations 1 to 3: each relation's subgraph updates a node, as a head and as a tail."""

    def __init__(self, width: int, *, n_relations: int) -> None:
        super().__init__()
        self.transforms = RelationMatrices(width, n_relations, spread=width**-0.5)

    def forward(self, vectors: Tensor, margins: Tensor) -> Tensor:
        edges = margins.relu().permute(2, 0, 1)  # (relation, head, tail)
        attention = torch.cat([edges, edges.transpose(1, 2)], dim=1).softmax(dim=-1)
        updates = torch.tanh(attention @ self.transforms(vectors)).mean(dim=0)  # (2 n, width)
        return vectors + (updates[: vectors.shape[0]] + updates[vectors.shape[0] :]) / 2


class GraphCompatibility(nn.Module):
    """Equations 4 and 5: the distance between two nodes' edges to the same neighbours.

    Beta is kept positive, or a relation could reward disagreement. It starts at 1 / (k R), which
    makes the distance a mean and so of the size of the contrastive margin.
    """

    def __init__(self, *, n_relations: int, neighbours: int) -> None:
        super().__init__()
        start = math.log(math.expm1(1 / (neighbours * n_relations)))
        self.importance = nn.Parameter(torch.full((n_relations,), start))

    @property
    def weights(self) -> Tensor:
        return functional.softplus(self.importance)

    def forward(self, margins: Tensor, neighbours: Tensor) -> Tensor:
        graphs = margins.index_select(1, neighbours) * self.weights
        distances: Tensor = _PairwiseL1.apply(graphs.flatten(1).float())  # type: ignore[no-untyped-call]
        return distances  # (n, n)


class _PairwiseL1(torch.autograd.Function):
    """Never holds (n, n, k R): autograd would keep every chunk, so the backward pass is by hand."""

    @staticmethod
    def forward(context: Any, points: Tensor) -> Tensor:
        context.save_for_backward(points)
        return torch.cdist(points, points, p=1)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        [points] = context.saved_tensors
        both, size = gradient + gradient.T, max(_CHUNK_CELLS // points.numel(), 1)
        parts = zip(points.split(size), both.split(size), strict=True)
        return torch.cat([(g[:, None] @ (p[:, None] - points).sign_())[:, 0] for p, g in parts])


def contrastive_loss(distances: Tensor, same: Tensor, *, margin: float) -> Tensor:
    """Equation 6, summed over the pairs x < y."""
    return distances.where(same, (margin - distances).relu()).square().triu(diagonal=1).sum()
