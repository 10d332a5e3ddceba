"""Scoring the candidates that a pronoun or a nominal may refer to, and the loss for that."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from spanwise.learning.layers.spans import rows, summed_rows

_TINY = 1e-12


class ReferenceScorer(nn.Module):
    """A small network on two mention vectors, their product and buckets that describe the pair."""

    def __init__(self, mention_width: int, width: int, *, n_buckets: int) -> None:
        super().__init__()
        self.project = nn.Sequential(
            nn.Linear(mention_width, mention_width), nn.GELU(), nn.Linear(mention_width, 4 * width)
        )
        self.products = nn.Linear(width, width)
        self.buckets = nn.Embedding(n_buckets, width)
        self.score = nn.Sequential(
            nn.GELU(), nn.Linear(width, width // 2), nn.GELU(), nn.Linear(width // 2, 1, bias=False)
        )
        self.bias = nn.Parameter(torch.tensor(-3.0))  # one of many candidates is right, at most
        nn.init.normal_(self.buckets.weight, std=0.3)

    def forward(
        self, vectors: Tensor, anaphors: Tensor, candidates: Tensor, reference_buckets: Tensor
    ) -> Tensor:
        """One logit for each pair (`anaphors[i]`, `candidates[i]`) of rows of `vectors`."""
        asking, answering = self.project(vectors).chunk(2, dim=-1)
        as_anaphor, query = rows(asking, anaphors).chunk(2, dim=-1)
        as_candidate, key = rows(answering, candidates).chunk(2, dim=-1)
        products = query * key
        hidden = as_anaphor + as_candidate + self.products(products)
        hidden = hidden + summed_rows(self.buckets.weight, reference_buckets)
        match = products.sum(dim=-1) / math.sqrt(products.shape[-1])
        return torch.flatten(self.score(hidden)) + match + self.bias


def reference_loss(choices: Tensor, owners: Tensor, wanted: Tensor) -> Tensor:
    """How unlikely each labelled anaphor is to reach its entity, by whichever way.

    `choices` holds logits, (anaphor, mention); the anaphors are the last mentions, and each may
    also choose "nothing". `owners` is one-hot, (mention, 1 + entity), where column 0 is "nothing";
    its row is empty for an anaphor without a label, which passes on what its own choices reach.
    `wanted` marks the right columns, (anaphor, 1 + entity), and none for those without a label.
    """
    n_anaphors = len(choices)
    probabilities = functional.pad(choices.float(), (1, 0)).softmax(dim=-1)
    directly = probabilities @ torch.cat([torch.eye(1, owners.shape[1]).to(owners), owners])
    onward = probabilities[:, -n_anaphors:] * (owners[-n_anaphors:].sum(dim=-1) == 0)
    # reached = directly + onward @ reached, and an anaphor only chooses earlier ones.
    reached = torch.linalg.solve_triangular(-onward, directly, upper=False, unitriangular=True)
    return -torch.log((reached * wanted).sum(dim=-1)[wanted.any(dim=-1)] + _TINY).sum()
