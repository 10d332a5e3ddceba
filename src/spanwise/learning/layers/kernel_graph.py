"""KGAT's graph of evidence, in which attention goes by kernels over cosines of subwords."""

import math

import torch
from torch import Tensor, nn

_MEANS = [1.0, *(0.95 - 0.1 * index for index in range(20))]
_SPREADS = [0.001] + [0.1] * 20  # the first kernel counts exact matches
_LEAST_MASS = 1e-10
_GATE_WIDTH = 128


class KernelGraph(nn.Module):
    """A node is the claim beside one sentence of evidence."""

    def __init__(self, width: int, n_labels: int, *, dropout: float) -> None:
        super().__init__()
        self.pooler, self.dropout = nn.Linear(width, width), nn.Dropout(dropout)
        # A bias would change nothing under a softmax.
        self.select, self.attend = (nn.Linear(len(_MEANS), 1, bias=False) for _ in range(2))
        for layer in (self.select, self.attend):  # the features reach -23, so start uniform
            nn.init.zeros_(layer.weight)
        self.gate = nn.Sequential(
            nn.Linear(2 * width, _GATE_WIDTH), nn.ReLU(), nn.Linear(_GATE_WIDTH, 1, bias=False)
        )
        self.classify = nn.Linear(2 * width, n_labels)

    def forward(self, states: Tensor, mask: Tensor, sides: Tensor) -> tuple[Tensor, Tensor]:
        """(node, token, width) of one claim to log-probabilities of its labels and of its nodes."""
        with torch.autocast(states.device.type, enabled=False):  # the first kernel is too narrow
            states = states.float()
            pooled = self.dropout(torch.tanh(self.pooler(states[:, 0])))
            states = self.dropout(states)
            counted = mask & (torch.arange(mask.shape[1], device=mask.device) > 0)
            unit = nn.functional.normalize(states, dim=-1)
            nodes = self._node_scores(unit, counted & (sides == 0), counted & (sides == 1))
            gathered = self._gathered(states, unit, counted, pooled)
            labels = self.classify(torch.cat([pooled, gathered], dim=-1)).log_softmax(dim=-1)
            return (nodes.unsqueeze(1) + labels).logsumexp(dim=0), nodes

    def _node_scores(self, unit: Tensor, claim: Tensor, evidence: Tensor) -> Tensor:
        features = kernel_features(unit @ unit.transpose(1, 2), evidence.unsqueeze(1))
        weights = claim.float().unsqueeze(-1)
        means = (features * weights).sum(dim=1) / weights.sum(dim=1).clamp(min=1)
        scores: Tensor = self.select(means)[:, 0].log_softmax(dim=0)
        return scores

    def _gathered(self, states: Tensor, unit: Tensor, counted: Tensor, pooled: Tensor) -> Tensor:
        """What each node p takes from every node q, itself included."""
        cosines = unit.unsqueeze(0) @ unit.transpose(1, 2).unsqueeze(1)  # (p, q, q's subword, p's)
        logits = self.attend(kernel_features(cosines, counted[:, None, None]))[..., 0]
        attention = logits.where(counted.unsqueeze(0), -math.inf).softmax(dim=-1)
        messages = (attention.unsqueeze(2) @ states.unsqueeze(0))[:, :, 0]  # (p, q, width)
        pairs = torch.cat([pooled.unsqueeze(1).expand_as(messages), messages], dim=-1)
        gathered: Tensor = (self.gate(pairs).softmax(dim=1) * messages).sum(dim=1)
        return gathered


def kernel_features(cosines: Tensor, counted: Tensor) -> Tensor:
    """(..., token, other token) to (..., token, kernel): the log of each kernel's soft count."""
    means, spreads = cosines.new_tensor(_MEANS), cosines.new_tensor(_SPREADS)
    exponents = (cosines.unsqueeze(-1) - means).square() * (-0.5 / spreads.square())
    # Far below the floor exp() only makes denormal numbers, which a CPU is very slow on.
    masses = exponents.clamp(min=-50).exp() * counted.unsqueeze(-1)
    return masses.sum(dim=-2).clamp(min=_LEAST_MASS).log()
