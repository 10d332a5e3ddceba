"""CorefBERT's mention reference prediction: a hidden mention is copied from its referents."""

import math
from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from spanwise.learning.encoders.masked_lm import MaskedLmEncoder
from spanwise.learning.encoders.released import COPY_HEAD
from spanwise.learning.pretraining.cloze import Cloze
from spanwise.learning.pretraining.objective import Batch, Objective, Tally
from spanwise.learning.pretraining.options import PretrainingOptions


class MentionReference(Objective):
    masking = "word"
    saved_under = COPY_HEAD
    metrics = ("copy_accuracy", "nearest_mention_accuracy", "commonest_mention_accuracy")

    def __init__(self, encoder: MaskedLmEncoder, options: PretrainingOptions) -> None:
        super().__init__(encoder, options)
        self.coef = nn.Parameter(torch.full((encoder.width,), 1 / encoder.width))  # the paper's V

    def count(self, batch: Batch) -> int:
        first, last = batch["copy_mentions"].unbind(dim=1)
        return len(first) + int((first != last).sum()) * (self.options.copy_loss == "released")

    def loss(self, encoder: MaskedLmEncoder, states: Tensor, batch: Batch) -> Tensor:
        """Equations 3 and 4. In the released code, each end of a word is a query of its own."""
        ends = self._log_probabilities(states, batch).gather(2, batch["referents"].mT)
        absent = ~batch["is_referent"]
        if self.options.copy_loss == "paper":
            return -ends.sum(dim=1).masked_fill(absent, -math.inf).logsumexp(dim=1).sum()
        starts, lasts = ends.masked_fill(absent[:, None], -math.inf).logsumexp(dim=2).unbind(dim=1)
        first, last = batch["copy_mentions"].unbind(dim=1)
        return -torch.sum(starts + lasts * (first != last))

    def tally(
        self, encoder: MaskedLmEncoder, states: Tensor, batch: Batch, examples: Sequence[Cloze]
    ) -> Tally:
        """The model and two baselines each choose among the mentions that are in sight."""
        copies = [(example, copy) for example in examples for copy in example.mask.copies]
        tables = self._log_probabilities(states, batch).tolist()
        right: Counter[str] = Counter()
        for (example, copy), (starts, ends), (first, _) in zip(
            copies, tables, batch["copy_mentions"].tolist(), strict=True
        ):
            offset, hidden = first - copy.mention[0], example.mask.hidden
            visible = [
                [(a, b) for a, b in g if not hidden[a : b + 1].any()] for g in example.groups
            ]
            gaps = {
                (a, b): max(a - copy.mention[1], copy.mention[0] - b)
                for group in visible
                for a, b in group
            }
            sizes = {run: len(group) for group in visible for run in group}
            chosen = (
                max(gaps, key=lambda run: starts[run[0] + offset] + ends[run[1] + offset]),
                min(gaps, key=gaps.__getitem__),
                max(gaps, key=lambda run: (sizes[run], -gaps[run])),
            )
            right.update(
                n for n, run in zip(self.metrics, chosen, strict=True) if run in copy.referents
            )
        return {name: (100 * right[name], len(copies)) for name in self.metrics}

    def _log_probabilities(self, states: Tensor, batch: Batch) -> Tensor:
        """Equation 2 for each mention's first and last subword: (mention, 2, subword)."""
        rows = batch["copy_rows"]
        with torch.autocast(states.device.type, enabled=False):
            queries = states[rows[:, None], batch["copy_mentions"]].float() * self.coef
            scores = torch.zeros((*queries.shape[:2], states.shape[1]), device=states.device)
            for row, keys in enumerate(states.float()):  # spares a copy of the row for each mention
                scores[rows == row] = queries[rows == row] @ keys.T
        return scores.masked_fill(~batch["mask"][rows, None], -math.inf).log_softmax(dim=2)
