"""The three heads. Each gives a summed loss for a batch, and the scores of one window."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import BertConfig
from transformers.models.bert.modeling_bert import BertLayer

from spanwise.learning.layers.losses import IGNORED, span_loss
from spanwise.learning.layers.spans import rows, span_grid

_FEED_FORWARD_PER_HEAD = 256
_WIDEST_TAGGER = 1024


class SpanHead(nn.Module):
    """A softmax over starts and one over ends, in which the first subword means "no answer"."""

    outputs: tuple[str, ...] = ("span_logits", "no_answer")

    def __init__(self, width: int, longest_span: int) -> None:
        super().__init__()
        self.qa_outputs, self._longest_span = nn.Linear(width, 2), longest_span

    def loss(self, states: Tensor, batch: dict[str, Any]) -> Tensor:
        return self._boundary_loss(states, batch) / 2

    def scores(self, states: Tensor, first: Tensor, last: Tensor) -> tuple[Tensor, ...]:
        """Logits of (first word, width - 1), where spans past the end are noise; and of none."""
        logits = self.qa_outputs(states)
        starts, ends = rows(logits, first)[:, :1], rows(logits, last)[:, 1]
        _, last_words = span_grid(first.shape[0], self._longest_span, states.device)
        return starts + ends[last_words], logits[:1].sum(dim=1)

    def _boundary_loss(self, states: Tensor, batch: dict[str, Any]) -> Tensor:
        """Over all the gold spans in "cells", which is (batch, span, 2)."""
        logits = self.qa_outputs(states).float().where(batch["mask"].unsqueeze(-1), -math.inf)
        cells = batch["cells"]
        gold = logits.log_softmax(dim=1).gather(1, cells.clamp(min=0))
        loss: Tensor = -gold.where(cells != IGNORED, 0).sum()
        return loss


class CountHead(SpanHead):
    """CorefBERT's: one more layer to reason with, and the number of spans from the first token."""

    outputs = (*SpanHead.outputs, "count_logits")

    def __init__(self, config: Any, longest_span: int, most_spans: int, *, dropout: float) -> None:
        width = config.hidden_size
        super().__init__(width, longest_span)
        n_heads = math.gcd(max(config.num_attention_heads // 4, 1), width)
        shape: dict[str, Any] = {
            "hidden_size": width,
            "num_attention_heads": n_heads,
            "intermediate_size": _FEED_FORWARD_PER_HEAD * n_heads,
            "hidden_dropout_prob": dropout,
            "attention_probs_dropout_prob": dropout,
            "layer_norm_eps": getattr(config, "layer_norm_eps", 1e-12),
            "attn_implementation": "eager",
        }
        self.coref_layer = BertLayer(BertConfig(**shape))
        self.qa_classifier = nn.Linear(width, 1 + most_spans)

    def loss(self, states: Tensor, batch: dict[str, Any]) -> Tensor:
        hidden = torch.zeros_like(batch["mask"], dtype=states.dtype).where(batch["mask"], -math.inf)
        states = self._reasoned(states, hidden[:, None, None])
        counting = span_loss(self.qa_classifier(states[:, 0]), batch["n_spans"])
        return self._boundary_loss(states, batch) + counting

    def scores(self, states: Tensor, first: Tensor, last: Tensor) -> tuple[Tensor, ...]:
        states = self._reasoned(states.unsqueeze(0), None)[0]
        return *super().scores(states, first, last), self.qa_classifier(states[:1])[0]

    def _reasoned(self, states: Tensor, mask: Tensor | None) -> Tensor:
        reasoned: Tensor = self.coref_layer(states, mask)
        return reasoned


class TagHead(nn.Module):
    """TASE's: a tag for each subword, trained on the sum over all the taggings that are right."""

    outputs: tuple[str, ...] = ("tag_scores",)

    def __init__(self, width: int, n_tags: int, *, dropout: float) -> None:
        super().__init__()
        inner = min(width, _WIDEST_TAGGER)
        last = nn.Linear(inner, n_tags)
        self.tagger = nn.Sequential(nn.Linear(width, inner), nn.ReLU(), nn.Dropout(dropout), last)
        last.bias.data[0] = math.log(100)  # about one subword in a hundred is in an answer

    def loss(self, states: Tensor, batch: dict[str, Any]) -> Tensor:
        """Each of "taggings" is (tagging, subword of the text), and "starts" says where that is."""
        scores = functional.log_softmax(self.tagger(states).float(), dim=-1)
        likelihoods = [
            own[start : start + taggings.shape[1]].gather(1, taggings.T).sum(dim=0).logsumexp(dim=0)
            for own, start, taggings in zip(scores, batch["starts"], batch["taggings"], strict=True)
        ]
        return -torch.stack(likelihoods).sum()

    def scores(self, states: Tensor, first: Tensor, last: Tensor) -> tuple[Tensor, ...]:
        return (self.tagger(states).log_softmax(dim=-1),)
