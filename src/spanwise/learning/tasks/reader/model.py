"""An encoder with an extractor, and PMR's loss."""

from collections.abc import Mapping
from typing import Any

import msgspec
from torch import Tensor

from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.layers.extractors import PmrExtractor, StartEndExtractor
from spanwise.learning.layers.losses import binary_loss, ranking_loss
from spanwise.learning.layers.spans import span_grid
from spanwise.learning.task import Stage, TaskModel
from spanwise.learning.tasks.reader.options import PmrLoss, ReaderOptions
from spanwise.runtime.reading.settings import ReaderSettings

READ = Stage(
    {
        "piece_ids": ("piece",),
        "piece_cases": ("piece",),
        "piece_segments": ("piece",),
        "first_pieces": ("word",),
        "last_pieces": ("word",),
    },
    ("span_logits", "relevance"),
)


class HeadShape(msgspec.Struct, frozen=True, kw_only=True):
    """By default that of PMR's released checkpoints, for every size of encoder."""

    inner_width: int = 1024
    rotary_width: int = 0


class Architecture(msgspec.Struct, kw_only=True):
    head: HeadShape
    encoder: dict[str, Any]


class ReaderModel(TaskModel):
    def __init__(
        self, encoder: Encoder, settings: ReaderSettings, options: ReaderOptions, shape: HeadShape
    ) -> None:
        super().__init__()
        self.encoder = encoder
        self.extractor = (
            PmrExtractor(encoder.width, **msgspec.structs.asdict(shape), dropout=options.dropout)
            if settings.head == "pmr"
            else StartEndExtractor(encoder.width)
        )
        self.shape, self.longest_span = shape, settings.longest_span
        self.stages = {"read": READ}
        self.loss_weights = {"span": 1.0, "relevance": 1.0}
        self._loss = options.loss

    def read(
        self,
        piece_ids: Tensor,
        piece_cases: Tensor,
        piece_segments: Tensor,
        first_pieces: Tensor,
        last_pieces: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Logits of (first word, width - 1), where spans past the end are noise; and relevance."""
        states = self.encoder(piece_ids[None], piece_cases[None], segments=piece_segments[None])[0]
        logits, relevance = self.extractor.words(states, first_pieces, last_pieces)
        _, last = span_grid(first_pieces.shape[0], self.longest_span, logits.device)
        return logits.gather(1, last), relevance

    def forward(self, batch: dict[str, Any]) -> dict[str, Tensor]:
        states = self.encoder(
            batch["piece_ids"], batch["piece_cases"], batch["mask"], batch["piece_segments"]
        )
        return pmr_losses(self.extractor(states), batch, self._loss)


def pmr_losses(logits: Tensor, batch: Mapping[str, Any], loss: PmrLoss) -> dict[str, Tensor]:
    """PMR's equations 3 and 4 on (batch, first token, last token), over every span of the text."""
    text = batch["extracts_from"]
    spans = (text.unsqueeze(2) & text.unsqueeze(1)).triu().flatten(1)
    span_loss = ranking_loss if loss == "ranking" else binary_loss
    return {
        "span": span_loss(logits.flatten(1), batch["gold"].flatten(1), counted=spans),
        "relevance": binary_loss(logits[:, 0, 0], batch["relevant"]),
    }
