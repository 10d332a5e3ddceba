"""Which words and sentences bear on a pair of entities."""

import torch
from torch import Tensor, nn

from spanwise.decoding.distances import N_SENTENCE_DISTANCES, N_WORD_DISTANCES
from spanwise.decoding.layout import N_SENTENCE_ROLES

_HEADS = 8
_HEAD_WIDTH = 32
_TINY = 1e-12


class PairAttention(nn.Module):
    """ATLOP's localised context: the words that both entities attend to.

    The attention is this layer's own, so it needs nothing from inside the encoder.
    """

    def __init__(self, state_width: int, mention_width: int) -> None:
        super().__init__()
        self.query = nn.Linear(mention_width, _HEADS * _HEAD_WIDTH)
        self.key = nn.Linear(state_width, _HEADS * _HEAD_WIDTH)
        self.word_bias = _fading_bias(N_WORD_DISTANCES, steepest=0.6)
        self.sentence_bias = _fading_bias(N_SENTENCE_DISTANCES, steepest=1.0)

    def forward(
        self,
        states: Tensor,
        vectors: Tensor,
        membership: Tensor,
        word_distances: Tensor,
        sentence_distances: Tensor,
    ) -> Tensor:
        """(head, tail, word), summing to one over the words."""
        queries = self.query(vectors).unflatten(-1, (_HEADS, _HEAD_WIDTH)).transpose(0, 1)
        keys = self.key(states).unflatten(-1, (_HEADS, _HEAD_WIDTH)).permute(1, 2, 0)
        bias = self.word_bias(word_distances) + self.sentence_bias(sentence_distances)
        scores = queries @ keys / _HEAD_WIDTH**0.5 + bias.permute(2, 0, 1)
        attention = (membership @ scores.softmax(dim=-1)).transpose(0, 1)  # (entity, heads, word)
        by_word = attention.permute(2, 0, 1).contiguous()
        both = (by_word @ by_word.transpose(1, 2)).permute(1, 2, 0).contiguous().float()
        weights: Tensor = both / (both.sum(dim=-1, keepdim=True) + _TINY)
        return weights


class EvidenceScorer(nn.Module):
    """Scores a sentence by its share of a pair's attention, given which of the two it names."""

    def __init__(self) -> None:
        super().__init__()
        self.roles = nn.Embedding.from_pretrained(torch.ones(N_SENTENCE_ROLES, 2), freeze=False)

    def forward(self, attention: Tensor, word_sentences: Tensor, sentence_roles: Tensor) -> Tensor:
        """(head, tail, sentence)"""
        share = (attention @ word_sentences).float()
        slope, bias = self.roles(sentence_roles).unbind(dim=-1)
        logits: Tensor = slope * torch.log(share + 1e-4) + bias
        return logits


def _fading_bias(n_buckets: int, *, steepest: float) -> nn.Embedding:
    """A bias for each signed distance. The heads start out from indifferent to short-sighted."""
    distance = (torch.arange(n_buckets) - n_buckets // 2).abs()
    bias = -distance.unsqueeze(1) * torch.linspace(0, steepest, _HEADS)
    table: nn.Embedding = nn.Embedding.from_pretrained(bias, freeze=False)
    return table
