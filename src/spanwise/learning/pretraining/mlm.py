"""Masked language modelling, with logits over the vocabulary at the hidden subwords only."""

from torch import Tensor

from spanwise.learning.encoders.masked_lm import MaskedLmEncoder
from spanwise.learning.layers.losses import span_loss
from spanwise.learning.pretraining.objective import Batch, Objective
from spanwise.learning.training.padding import padded_rows


class MaskedLanguageModel(Objective):
    def count(self, batch: Batch) -> int:
        return len(batch["hidden"])

    def loss(self, encoder: MaskedLmEncoder, states: Tensor, batch: Batch) -> Tensor:
        logits = encoder.vocabulary_logits(padded_rows(states.flatten(0, 1)[batch["hidden"]]))
        return span_loss(logits[: len(batch["hidden"])], batch["originals"])
