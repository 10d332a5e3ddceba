"""An NLI model that reads claims packed or jointly, with a head for the spans of a type."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional

from spanwise.errors import ModelError
from spanwise.learning.encoders.encoder import Encoder, load_pretrained
from spanwise.learning.layers.losses import binary_loss, ranking_loss
from spanwise.learning.layers.packed import Pack, distance_rows, encode_packs
from spanwise.learning.layers.spans import rows, span_grid, span_means
from spanwise.learning.task import Stage, TaskModel
from spanwise.text.subwords import SubwordTokenizer

_SPAN_WIDTH = 256
_STAGES = {
    "encode": Stage(
        {
            "passage_ids": ("token",),
            "query_ids": ("query token",),
            "query_slots": ("query", "slot"),
            "query_mask": ("query", "slot"),
            "query_places": ("query token",),
        },
        ("passage_logit", "query_logits", "states", "queries"),
    ),
    "spans": Stage(
        {
            "states": ("token", None),
            "queries": ("query", None),
            "first_pieces": ("word",),
            "last_pieces": ("word",),
        },
        ("span_logits",),
    ),
}


class NliEncoder(Encoder):
    """A DeBERTa with its classifier, one of whose classes is entailment."""

    family: ClassVar[Any] = transformers.AutoModelForSequenceClassification

    @classmethod
    def pretrained(cls, base: str, *, dropout: float) -> tuple[Self, SubwordTokenizer]:
        transformer, tokenizer, _ = load_pretrained(base, cls.family, dropout=dropout)
        if not _packs(transformer.config):
            raise ModelError(
                f"The base {base!r} is no DeBERTa-v3 model, and packing claims needs its relative "
                "positions. Use reader-en, or one such as cross-encoder/nli-deberta-v3-xsmall."
            )
        return cls(transformer), SubwordTokenizer(tokenizer.backend_tokenizer.to_str())

    def entailment(self, firsts: Tensor) -> Tensor:
        """(sequence, width) to the log-odds of entailment against all other classes."""
        logits = self.transformer.classifier(self.transformer.pooler(firsts[:, None])).float()
        names = {name.lower(): index for name, index in self.transformer.config.label2id.items()}
        entails = names.get("entailment", 0)
        others = [index for index in range(logits.shape[1]) if index != entails]
        odds: Tensor = logits[:, entails] - logits[:, others].logsumexp(dim=1)
        return odds


def _packs(config: Any) -> bool:
    return bool(
        config.model_type == "deberta-v2"
        and config.relative_attention
        and getattr(config, "share_att_key", False)
        and set(config.pos_att_type or ()) == {"c2p", "p2c"}
        and not config.position_biased_input
        and not getattr(config, "conv_kernel_size", 0)
    )


class TypedSpanScorer(nn.Module):
    """A span's vector, from its ends, its mean and its width, times a vector for each query."""

    def __init__(self, state_width: int, longest: int) -> None:
        super().__init__()
        self.project = nn.Linear(state_width, 3 * _SPAN_WIDTH)
        self.widths = nn.Parameter(torch.zeros(longest, _SPAN_WIDTH))
        self.query = nn.Linear(state_width, _SPAN_WIDTH)
        self.any_type = nn.Parameter(torch.zeros(_SPAN_WIDTH))
        self.bias = nn.Parameter(torch.tensor(-4.0))  # hardly any span has a given type

    def forward(self, states: Tensor, queries: Tensor, first: Tensor, last: Tensor) -> Tensor:
        """Logits of (query, first word, width - 1). Spans past the end are noise."""
        opens, closes, insides = self.project(states).split(_SPAN_WIDTH, dim=-1)
        starts, ends = span_grid(first.shape[0], self.widths.shape[0], states.device)
        starts, ends = first[starts], last[ends]
        hidden = rows(opens, starts) + rows(closes, ends) + span_means(insides, starts, ends)
        spans = functional.gelu(hidden + self.widths)
        wanted = self.query(queries) * _SPAN_WIDTH**-0.5 + self.any_type
        logits: Tensor = (spans @ wanted.T).permute(2, 0, 1) + self.bias
        return logits


class ClaimModel(TaskModel):
    encoder: NliEncoder
    distance_rows: Tensor
    scales_rows = True

    def __init__(self, encoder: NliEncoder, *, longest_span: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.span_scorer = TypedSpanScorer(encoder.width, longest_span)
        self.register_buffer("distance_rows", distance_rows(encoder.transformer.config), False)
        self.stages = _STAGES
        self.loss_weights = {"packed": 1.0, "joint": 0.3, "span": 0.1}

    def encode(self, **pack: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        [(states, queries)] = self._encode([pack])
        logits = self.encoder.entailment(torch.cat([states[:1], queries]))
        return logits[:1], logits[1:], states, queries

    def spans(
        self, states: Tensor, queries: Tensor, first_pieces: Tensor, last_pieces: Tensor
    ) -> tuple[Tensor]:
        return (self.span_scorer(states, queries, first_pieces, last_pieces),)

    def forward(self, batch: dict[str, Any]) -> dict[str, Tensor]:
        """In each pack the claims come first and the types after them."""
        packs = batch["packs"]
        losses = dict.fromkeys(self.loss_weights, self.span_scorer.bias * 0)
        doubted = []
        for pack, (states, queries) in zip(packs, self._encode(packs), strict=True):
            stated = pack["stated"]
            if len(stated):
                logits = self.encoder.entailment(queries[: len(stated)])
                losses["packed"] = losses["packed"] + binary_loss(logits, stated)
                doubted += [(pack, index) for index in _doubted(logits, pack["joint_claims"])]
            if len(pack["gold_spans"]):
                first, last = pack["first_pieces"], pack["last_pieces"]
                scores = self.span_scorer(states, queries[len(stated) :], first, last)
                losses["span"] = losses["span"] + ranking_loss(
                    scores.flatten(1),
                    pack["gold_spans"].flatten(1),
                    counted=pack["spans"].flatten(),
                )
        if doubted:
            encoded = self._encode([pack["joint_packs"][index] for pack, index in doubted])
            logits = self.encoder.entailment(torch.stack([states[0] for states, _ in encoded]))
            stated = torch.stack([pack["stated"][index] for pack, index in doubted])
            losses["joint"] = binary_loss(logits, stated)
        return losses

    def _encode(self, packs: Sequence[Pack]) -> list[tuple[Tensor, Tensor]]:
        return encode_packs(self.encoder.transformer.base_model, self.distance_rows, packs)


def _doubted(logits: Tensor, count: int) -> list[int]:
    """Claims to read jointly, drawn as inference meets them: those that the packed pass lets by.

    The draw never looks at a label, so the joint pass stays calibrated.
    """
    if not count:
        return []
    chances = logits.detach().sigmoid()
    weights = chances**0.75 * (1 - chances) ** 0.5 + 1e-6
    drawn: list[int] = torch.multinomial(weights, count).tolist()
    return drawn
