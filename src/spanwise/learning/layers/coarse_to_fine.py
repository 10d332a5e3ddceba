"""The layers of Lee et al. 2018, as SpanBERT has them (Joshi et al. 2020).

A network's first layer is split by the parts of its input, so that a part which many spans or
pairs share is projected once. The function is that of one layer on the joined parts.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from spanwise.decoding.pruning import N_ANTECEDENT_DISTANCES
from spanwise.learning.layers.spans import rows

FEATURE_WIDTH = 20


def _features(count: int) -> nn.Embedding:
    table = nn.Embedding(count, FEATURE_WIDTH)
    nn.init.normal_(table.weight, std=0.02)
    return table


def _top(hidden: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(nn.ReLU(), nn.Dropout(dropout), nn.Linear(hidden, 1))


class AttendedSpans(nn.Module):
    """A span's vector is its first and last token, its width and an attention over its tokens."""

    def __init__(self, state_width: int, hidden: int, *, longest: int, dropout: float) -> None:
        super().__init__()
        self.width = 3 * state_width + FEATURE_WIDTH
        self.attend = nn.Linear(state_width, 1)
        self.widths, self.width_priors = _features(longest), _features(longest)
        self.dropout = nn.Dropout(dropout)
        self.from_states = nn.Linear(state_width, 3 * hidden, bias=False)
        self.from_width = nn.Linear(FEATURE_WIDTH, hidden)
        self.score = _top(hidden, dropout)
        self.prior = nn.Sequential(nn.Linear(FEATURE_WIDTH, hidden), _top(hidden, dropout))

    def vectors(
        self, states: Tensor, span_starts: Tensor, span_ends: Tensor, span_widths: Tensor
    ) -> Tensor:
        heads = self._attention(states, span_starts, span_ends) @ states
        widths = self.dropout(self.widths(span_widths))
        return torch.cat([rows(states, span_starts), rows(states, span_ends), widths, heads], -1)

    def logits(
        self, states: Tensor, span_starts: Tensor, span_ends: Tensor, span_widths: Tensor
    ) -> Tensor:
        """The mention score of each span, with no need for its vector."""
        opens, closes, heads = self.from_states(states).chunk(3, dim=-1)
        hidden = self._attention(states, span_starts, span_ends) @ heads
        hidden = hidden + rows(opens, span_starts) + rows(closes, span_ends)
        hidden = hidden + rows(self.from_width(self.dropout(self.widths.weight)), span_widths)
        prior = rows(self.prior(self.width_priors.weight), span_widths)
        return torch.flatten(self.score(hidden) + prior)

    def _attention(self, states: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
        subword = torch.arange(states.shape[0], device=states.device)
        inside = (starts.unsqueeze(1) <= subword) & (subword <= ends.unsqueeze(1))
        weights = torch.where(inside, torch.flatten(self.attend(states)), -math.inf)
        return weights.softmax(dim=-1)  # (span, subword)


class CoarseScorer(nn.Module):
    """Both mention scores, a bilinear term and a prior on the distance."""

    def __init__(self, span_width: int, *, dropout: float) -> None:
        super().__init__()
        self.bilinear = nn.Linear(span_width, span_width)
        nn.init.normal_(self.bilinear.weight, std=1 / span_width)  # logits of about unit size
        self.distances = _features(N_ANTECEDENT_DISTANCES)
        self.prior = nn.Linear(FEATURE_WIDTH, 1)
        self.dropout = nn.Dropout(dropout)

    def forward(
        self, vectors: Tensor, mention_logits: Tensor, anaphors: Tensor, distances: Tensor
    ) -> Tensor:
        queries = self.dropout(self.bilinear(rows(vectors, anaphors)))
        prior = rows(self.prior(self.dropout(self.distances.weight)), distances).squeeze(-1)
        mentions = rows(mention_logits.unsqueeze(1), anaphors) + mention_logits
        logits: Tensor = mentions + queries @ self.dropout(vectors).T + prior
        return logits  # (anaphor, span)


class FineScorer(nn.Module):
    """A network on two span vectors, their product, and the speaker, genre and distances."""

    def __init__(
        self, span_width: int, hidden: int, *, n_genres: int, n_windows: int, dropout: float
    ) -> None:
        super().__init__()
        self.speakers, self.genres = _features(2), _features(n_genres)
        self.distances, self.windows = _features(N_ANTECEDENT_DISTANCES), _features(n_windows)
        self.dropout = nn.Dropout(dropout)
        self.from_anaphor = nn.Linear(span_width, hidden)
        self.from_antecedent = nn.Linear(span_width, hidden, bias=False)
        self.from_product = nn.Linear(span_width, hidden, bias=False)
        self.from_features = nn.Linear(4 * FEATURE_WIDTH, hidden, bias=False)
        self.score = _top(hidden, dropout)

    def forward(
        self,
        vectors: Tensor,
        anaphors: Tensor,
        antecedents: Tensor,
        same_speaker: Tensor,
        genres: Tensor,
        distances: Tensor,
        window_distances: Tensor,
    ) -> Tensor:
        features = [
            self.speakers(same_speaker),
            self.genres(genres),
            self.distances(distances),
            self.windows(window_distances.clamp(max=self.windows.num_embeddings - 1)),
        ]
        own = rows(vectors, anaphors).unsqueeze(1)
        hidden = self.from_product(own * rows(vectors, antecedents)) + self.from_anaphor(own)
        hidden = hidden + rows(self.from_antecedent(vectors), antecedents)
        hidden = hidden + self.from_features(self.dropout(torch.cat(features, dim=-1)))
        logits: Tensor = self.score(hidden).squeeze(-1)
        return logits  # (anaphor, choice)


class Refiner(nn.Module):
    """A higher order: a gate mixes each span with the antecedent that it expects."""

    def __init__(self, span_width: int) -> None:
        super().__init__()
        self.gate = nn.Linear(2 * span_width, span_width)

    def forward(
        self, vectors: Tensor, anaphors: Tensor, antecedents: Tensor, logits: Tensor
    ) -> Tensor:
        own = rows(vectors, anaphors)
        weights = functional.pad(logits, (1, 0)).softmax(dim=-1)  # "none" stands for the span
        expected = weights[:, :1] * own + (weights[:, None, 1:] @ rows(vectors, antecedents))[:, 0]
        gate = torch.sigmoid(self.gate(torch.cat([own, expected], dim=-1)))
        return gate * expected + (1 - gate) * own


def antecedent_loss(logits: Tensor, right: Tensor) -> Tensor:
    """How unlikely all right choices are together. "None" is right in a row where no other is."""
    logits = functional.pad(logits.float(), (1, 0))
    right = torch.cat([~right.any(dim=1, keepdim=True), right], dim=1)
    return (logits.logsumexp(dim=1) - logits.masked_fill(~right, -math.inf).logsumexp(dim=1)).sum()
