"""The published heads for pairs of entities: ATLOP's and CorefBERT's.

`membership` is (entity, mention), 1 where the mention is the entity's.
"""

import torch
from torch import Tensor, nn

from spanwise.learning.layers.relations import GroupedBilinear

_TINY = 1e-30
_DISTANCE_WIDTH = 20


class AtlopHead(nn.Module):
    """Zhou et al. 2021. With no `context_width` it lacks the localised context."""

    def __init__(
        self,
        mention_width: int,
        width: int,
        *,
        block: int,
        n_relations: int,
        context_width: int = 0,
    ) -> None:
        super().__init__()
        self.entities = nn.Linear(mention_width, 2 * width)
        self.context = nn.Linear(context_width, 2 * width, bias=False) if context_width else None
        self.classifier = GroupedBilinear(width, block=block, n_relations=n_relations)

    def forward(
        self,
        vectors: Tensor,
        membership: Tensor,
        states: Tensor | None = None,
        attention: Tensor | None = None,
    ) -> Tensor:
        """Margins, (head, tail, relation). `attention` is (mention, attention head, subword)."""
        pooled = (vectors + membership.log().unsqueeze(-1)).logsumexp(dim=1)
        as_head, as_tail = self.entities(pooled).chunk(2, dim=-1)
        head, tail = as_head.unsqueeze(1), as_tail.unsqueeze(0)
        if self.context is not None and states is not None and attention is not None:
            shares = membership / membership.sum(dim=1, keepdim=True)
            attended = (shares @ attention.transpose(0, 1)).permute(
                2, 1, 0
            )  # (subword, entity, heads)
            both = (attended @ attended.transpose(1, 2)).permute(1, 2, 0)
            context = both / (both.sum(dim=-1, keepdim=True) + _TINY) @ self.context(states)
            for_head, for_tail = context.chunk(2, dim=-1)
            head, tail = head + for_head, tail + for_tail
        margins: Tensor = self.classifier(torch.tanh(head), torch.tanh(tail))
        return margins


class BilinearHead(nn.Module):
    """CorefBERT's head for DocRED: mean-pooled entities, each with a signed distance."""

    def __init__(self, state_width: int, width: int, *, n_distances: int, n_relations: int) -> None:
        super().__init__()
        self.project = nn.Linear(state_width, width)
        self.distances = nn.Embedding(n_distances, _DISTANCE_WIDTH, padding_idx=n_distances // 2)
        side = width + _DISTANCE_WIDTH
        self.forms = nn.Parameter(torch.zeros(1 + n_relations, side, side))
        self.bias = nn.Parameter(torch.full((1 + n_relations,), -4.0))

    def forward(self, vectors: Tensor, membership: Tensor, distances: Tensor) -> Tensor:
        """Logits, (head, tail, 1 + relation), where class 0 is "none"."""
        entities = membership / membership.sum(dim=1, keepdim=True) @ self.project(vectors)
        shape = (*distances.shape, entities.shape[1])
        head = torch.cat([entities.unsqueeze(1).expand(shape), self.distances(distances)], dim=-1)
        tail = torch.cat([entities.unsqueeze(0).expand(shape), self.distances(distances.T)], dim=-1)
        turned = (head @ self.forms.transpose(0, 1).flatten(1)).unflatten(-1, self.forms.shape[:2])
        logits: Tensor = (turned @ tail.unsqueeze(-1)).squeeze(-1) + self.bias
        return logits
