"""PMR's wiki anchor extraction: find what a definition describes, or find that it is not there."""

from collections.abc import Sequence

import torch
from torch import Tensor

from spanwise.learning.encoders.masked_lm import MaskedLmEncoder
from spanwise.learning.encoders.released import PMR_HEAD
from spanwise.learning.layers.extractors import PmrExtractor
from spanwise.learning.layers.losses import binary_loss
from spanwise.learning.pretraining.objective import Batch, Objective, Tally
from spanwise.learning.pretraining.options import PretrainingOptions
from spanwise.learning.tasks.reader.examples import ReaderExample
from spanwise.learning.tasks.reader.model import HeadShape, pmr_losses


class AnchorExtraction(Objective):
    """The extractor has the shape of PMR's, so the output reads like a released checkpoint."""

    corpus = "anchors"
    saved_under = PMR_HEAD
    metrics = ("anchor_f1", "best_span_accuracy", "relevance_accuracy")

    def __init__(self, encoder: MaskedLmEncoder, options: PretrainingOptions) -> None:
        super().__init__(encoder, options)
        self.extractor = PmrExtractor(
            encoder.width, HeadShape().inner_width, rotary_width=0, dropout=options.dropout
        )

    @property
    def head(self) -> torch.nn.Module:
        return self.extractor

    def count(self, batch: Batch) -> int:
        firsts = int(batch["extracts_from"].sum()) * (self.options.anchor_loss == "released")
        return int(batch["counts"]["span"]) + firsts

    def loss(self, encoder: MaskedLmEncoder, states: Tensor, batch: Batch) -> Tensor:
        logits = self.extractor(states)
        losses = pmr_losses(logits, batch, self.options.anchor_loss)
        total = losses["span"] + losses["relevance"]
        if self.options.anchor_loss == "released":  # it also counts spans from the first subword
            firsts = logits[:, 0]
            total += binary_loss(firsts, torch.zeros_like(firsts), counted=batch["extracts_from"])
        return total

    def tally(
        self,
        encoder: MaskedLmEncoder,
        states: Tensor,
        batch: Batch,
        examples: Sequence[ReaderExample],
    ) -> Tally:
        """A span of whole words is extracted if its logit is above zero."""
        hits = claims = best_hits = judged = 0
        for logits, example in zip(self.extractor(states).cpu(), examples, strict=True):
            first, last = (example.inputs[name] for name in ("first_pieces", "last_pieces"))
            spans = logits[first][:, last]
            spans[torch.ones_like(spans).triu() == 0] = -torch.inf
            gold = set(example.cells or [])
            found = {(first[a], last[b]) for a, b in (spans > 0).nonzero().tolist()}
            a, b = divmod(int(spans.argmax()), len(last))
            hits, claims = hits + len(found & gold), claims + len(found) + len(gold)
            best_hits += (first[a], last[b]) in gold
            judged += bool(logits[0, 0] > 0) == example.relevant
        return {
            "anchor_f1": (200 * hits, claims),
            "best_span_accuracy": (100 * best_hits, sum(e.relevant for e in examples)),
            "relevance_accuracy": (100 * judged, len(examples)),
        }
