"""SpanBERT's span boundary objective: a span's subwords from the two states around it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from spanwise.learning.encoders.masked_lm import MaskedLmEncoder
from spanwise.learning.encoders.released import SPAN_BOUNDARY_HEAD
from spanwise.learning.layers.losses import span_loss
from spanwise.learning.pretraining.objective import Batch, Objective
from spanwise.learning.pretraining.options import PretrainingOptions
from spanwise.learning.training.padding import padded_rows

_EPSILON, _INITIAL_SPREAD = 1e-12, 0.02  # BERT's


class SpanBoundary(Objective):
    """Its weights are named as in the released checkpoint. The decoder is the input embedding."""

    masking = "span"
    saved_under = SPAN_BOUNDARY_HEAD

    def __init__(self, encoder: MaskedLmEncoder, options: PretrainingOptions) -> None:
        super().__init__(encoder, options)
        vocabulary, embedded = encoder.transformer.get_input_embeddings().weight.shape
        self.position_embeddings = nn.Embedding(options.boundary_targets, options.position_width)
        self.mlp_layer_norm = nn.ModuleDict(
            {
                "linear1": nn.Linear(2 * encoder.width + options.position_width, encoder.width),
                "layer_norm1": nn.LayerNorm(encoder.width, eps=_EPSILON),
                "linear2": nn.Linear(encoder.width, embedded),
                "layer_norm2": nn.LayerNorm(embedded, eps=_EPSILON),
            }
        )
        self.bias = nn.Parameter(torch.zeros(vocabulary))
        for weight in self.parameters():
            if weight.ndim == 2:
                nn.init.normal_(weight, std=_INITIAL_SPREAD)

    def count(self, batch: Batch) -> int:
        return len(batch["boundaries"])

    def loss(self, encoder: MaskedLmEncoder, states: Tensor, batch: Batch) -> Tensor:
        before, after, place, originals = batch["boundaries"].unbind(dim=1)
        subwords, layers = states.flatten(0, 1), self.mlp_layer_norm
        x = padded_rows(
            torch.cat([subwords[before], subwords[after], self.position_embeddings(place)], 1)
        )
        x = layers["layer_norm1"](functional.gelu(layers["linear1"](x)))
        x = layers["layer_norm2"](functional.gelu(layers["linear2"](x)))
        logits = functional.linear(x, encoder.transformer.get_input_embeddings().weight, self.bias)
        return span_loss(logits[: len(originals)], originals)
