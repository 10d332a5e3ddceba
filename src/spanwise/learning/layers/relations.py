"""Scoring relations between entities."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from spanwise.decoding.layout import N_PAIR_BUCKETS
from spanwise.learning.layers.spans import rows, summed_rows


def pool_entities(vectors: Tensor, membership: Tensor) -> Tensor:
    """ATLOP's logsumexp, over a mean so that fifty mentions weigh no more than five.

    Each row of `membership` (entity, mention) sums to one. The vectors are normalised, so the
    exponential cannot overflow in single precision.
    """
    with torch.autocast(vectors.device.type, enabled=False):
        return torch.log(membership @ vectors.float().exp())


class PairEncoder(nn.Module):
    """The head's and the tail's vector for each pair of entities.

    Each side sees its entity, its mention nearest to the other entity, the words that both
    attend to, and buckets that describe the pair's layout.
    """

    def __init__(self, state_width: int, mention_width: int, width: int) -> None:
        super().__init__()
        self.entities = nn.Linear(mention_width, 2 * width)
        self.nearest = nn.Linear(mention_width, 2 * width, bias=False)
        self.context = nn.Linear(state_width, 2 * width, bias=False)
        self.layout = nn.Embedding(N_PAIR_BUCKETS, 2 * width)
        nn.init.normal_(self.layout.weight, std=0.05)

    def forward(
        self,
        states: Tensor,
        vectors: Tensor,
        attention: Tensor,
        membership: Tensor,
        nearest_mentions: Tensor,
        pair_buckets: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Two of (head, tail, width)."""
        as_head, as_tail = self.entities(pool_entities(vectors, membership)).chunk(2, dim=-1)
        near_head, near_tail = self.nearest(vectors).chunk(2, dim=-1)
        shared = attention @ self.context(states) + summed_rows(self.layout.weight, pair_buckets)
        for_head, for_tail = shared.chunk(2, dim=-1)
        head = as_head.unsqueeze(1) + rows(near_head, nearest_mentions[..., 0]) + for_head
        tail = as_tail.unsqueeze(0) + rows(near_tail, nearest_mentions[..., 1]) + for_tail
        return torch.tanh(head), torch.tanh(tail)


class GroupedBilinear(nn.Module):
    """ATLOP's classifier: outer products of blocks, scored against a learned threshold class."""

    def __init__(self, width: int, *, block: int, n_relations: int) -> None:
        super().__init__()
        self.block = block
        self.classify = nn.Linear(width * block, 1 + n_relations)
        with torch.no_grad():
            self.classify.bias[0] = 6.0  # hardly any pair holds any one relation

    def forward(self, head: Tensor, tail: Tensor) -> Tensor:
        """(..., relation): each relation's margin over the threshold."""
        head, tail = (side.unflatten(-1, (-1, self.block)) for side in (head, tail))
        scores: Tensor = self.classify(
            (head.unsqueeze(-1) * tail.unsqueeze(-2)).flatten(-3)
        ).float()
        return scores[..., 1:] - scores[..., :1]


class PathReasoner(nn.Module):
    """Corrects a pair's logits from the graph around it: its reverse edge and all two-step paths.

    This is where "born in a town that lies in a country" becomes citizenship. The edge
    projections have no bias, so unrelated entities add nothing, however many there are.
    """

    def __init__(self, pair_width: int, width: int, *, n_relations: int) -> None:
        super().__init__()
        self.forwards = nn.Linear(n_relations, 3 * width, bias=False)
        self.backwards = nn.Linear(n_relations, 3 * width, bias=False)
        self.paths = nn.Linear(width, width)
        self.pair = nn.Linear(2 * pair_width, width)
        self.correct = nn.Linear(width, n_relations)
        nn.init.normal_(self.forwards.weight, std=0.5)
        nn.init.normal_(self.backwards.weight, std=0.5)
        nn.init.zeros_(self.correct.weight)
        nn.init.zeros_(self.correct.bias)

    def forward(self, logits: Tensor, head: Tensor, tail: Tensor) -> Tensor:
        """All are (head, tail, ...), and so is the result."""
        index = torch.arange(logits.shape[0], device=logits.device)
        edges = logits.detach().sigmoid() * (index.unsqueeze(1) != index).unsqueeze(-1)
        both_ways = self.forwards(edges) + self.backwards(edges).transpose(0, 1)
        direct, first_step, second_step = both_ways.chunk(3, dim=-1)
        steps = [step.permute(2, 0, 1).contiguous() for step in (first_step, second_step)]
        paths = (steps[0] @ steps[1]).flatten(1).T.contiguous().view_as(direct)
        hidden = direct + self.paths(torch.tanh(paths)) + self.pair(torch.cat([head, tail], dim=-1))
        corrected: Tensor = logits + self.correct(functional.gelu(hidden))
        return corrected
