"""An encoder under ATLOP's or CorefBERT's head."""

from typing import Any

import torch
from torch import Tensor, nn

from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.layers.entity_pairs import AtlopHead, BilinearHead
from spanwise.learning.layers.losses import adaptive_threshold_loss, binary_loss
from spanwise.learning.layers.spans import rows, span_means
from spanwise.learning.task import Stage, TaskModel
from spanwise.learning.tasks.relations.options import RelationsOptions
from spanwise.learning.training.hardware import fp32_on_cpu
from spanwise.runtime.extraction.given_predictor import DISTANCE_BUCKETS

_Axes = dict[str, tuple[str | None, ...]]
_SUBWORDS: _Axes = {
    "piece_ids": ("piece",),
    "piece_cases": ("piece",),
    "mention_starts": ("mention",),
}
_ENTITIES: _Axes = {"vectors": ("mention", None), "membership": ("entity", "mention")}
_STAGES = {
    "atlop": {
        "encode": Stage(_SUBWORDS, ("vectors", "states", "attention")),
        "relate": Stage(
            _ENTITIES | {"states": ("piece", None), "attention": ("mention", None, "piece")},
            ("relation_logits",),
        ),
    },
    "corefbert": {
        "encode": Stage(_SUBWORDS | {"mention_ends": ("mention",)}, ("vectors",)),
        "relate": Stage(_ENTITIES | {"distances": ("entity", "entity")}, ("relation_logits",)),
    },
}
LABEL_WEIGHTS = ("head.classifier.", "head.forms", "head.bias")


class RelationsModel(TaskModel):
    def __init__(self, encoder: Encoder, options: RelationsOptions, n_relations: int) -> None:
        super().__init__()
        self.encoder, self.dropout = encoder, nn.Dropout(options.dropout)
        self._atlop = options.head == "atlop"
        self.head: nn.Module
        if self._atlop:
            encoder.use_plain_attention()  # the fused kernels keep no attention weights
            self.head = AtlopHead(
                encoder.width,
                options.pair_width,
                block=options.block,
                n_relations=n_relations,
                context_width=encoder.width,
            )
        else:
            self.head = BilinearHead(
                encoder.width,
                options.entity_width,
                n_distances=DISTANCE_BUCKETS,
                n_relations=n_relations,
            )
        self.stages, self.loss_weights = _STAGES[options.head], {"relation": 1.0}

    def encode(
        self, piece_ids: Tensor, piece_cases: Tensor, **mentions: Tensor
    ) -> tuple[Tensor, ...]:
        output = self._encoded(piece_ids.unsqueeze(0), piece_cases.unsqueeze(0), None)
        return tuple(self._mentions(output, 0, mentions).values())

    def relate(self, **inputs: Tensor) -> tuple[Tensor]:
        logits = self.head(**inputs)
        return (logits if self._atlop else logits[..., 1:],)

    def forward(self, batch: dict[str, Any]) -> dict[str, Tensor]:
        output = self._encoded(batch["piece_ids"], batch["piece_cases"], batch["mask"])
        total = 0 * output[0].float().mean()  # a batch may have no pair at all
        with fp32_on_cpu():
            for row, window in enumerate(batch["windows"]):
                mentions = self._mentions(output, row, window) if window["groups"] else {}
                for group in window["groups"]:
                    inputs = mentions | group
                    logits = self.head(**{key: inputs[key] for key in self.stages["relate"].axes})
                    total = total + self._loss(logits, group)
        return {"relation": total}

    def _encoded(self, piece_ids: Tensor, piece_cases: Tensor, mask: Tensor | None) -> Any:
        embedded = self.encoder.embed(piece_ids, piece_cases)
        return self.encoder.run(embedded, mask, output_attentions=self._atlop)

    def _mentions(self, output: Any, row: int, places: dict[str, Tensor]) -> dict[str, Tensor]:
        """For ATLOP a mention is its opening star, with that subword's last-layer attention."""
        states, starts = self.dropout(output[0][row].float()), places["mention_starts"]
        if not self._atlop:
            return {"vectors": span_means(states, starts, places["mention_ends"])}
        attention = output.attentions[-1][row].float().index_select(1, starts).transpose(0, 1)
        return {"vectors": rows(states, starts), "states": states, "attention": attention}

    def _loss(self, logits: Tensor, group: dict[str, Tensor]) -> Tensor:
        gold, counted, known = group["gold"], group["counted"], group["known"]
        if self._atlop:
            return adaptive_threshold_loss(logits, gold, counted=counted, known=known)
        related = gold.any(dim=-1, keepdim=True)
        known = torch.cat([related | known.all(dim=-1, keepdim=True), known], dim=-1)
        classes = torch.cat([~related, gold], dim=-1)
        return binary_loss(logits, classes, counted=known & counted.unsqueeze(-1))
