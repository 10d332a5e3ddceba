"""The coreference model: its stages for the runtime, and the same steps at once for training."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from spanwise.arrays import Ints
from spanwise.decoding import pruning
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.layers.coarse_to_fine import (
    AttendedSpans,
    CoarseScorer,
    FineScorer,
    Refiner,
    antecedent_loss,
)
from spanwise.learning.layers.losses import binary_loss
from spanwise.learning.task import Stage, TaskModel
from spanwise.learning.tasks.coref.examples import NO_CHAIN, CorefExample, LabelledWindow
from spanwise.learning.tasks.coref.options import CorefOptions
from spanwise.learning.training.hardware import fp32_on_cpu
from spanwise.learning.training.padding import tensors_beside
from spanwise.runtime.extraction.coref_settings import CorefSettings

_Axes = dict[str, tuple[str | None, ...]]
_SPANS: _Axes = {"states": ("piece", None)}
_SPANS |= dict.fromkeys(("span_starts", "span_ends", "span_widths"), ("span",))
_ANAPHORS: _Axes = {"vectors": ("span", None), "anaphors": ("anaphor",)}
_CHOICES = ("anaphor", "choice")
_FEATURES = ("antecedents", "same_speaker", "genres", "distances", "window_distances")
_STAGES = {
    "encode": Stage({"piece_ids": ("piece",), "piece_cases": ("piece",)}, ("states",)),
    "detect": Stage(_SPANS, ("mention_logits",)),
    "embed": Stage(_SPANS, ("vectors",)),
    "coarse": Stage(
        _ANAPHORS | {"mention_logits": ("span",), "distances": ("anaphor", "span")},
        ("coarse_logits",),
    ),
    "fine": Stage(_ANAPHORS | dict.fromkeys(_FEATURES, _CHOICES), ("fine_logits",)),
    "refine": Stage(_ANAPHORS | {"antecedents": _CHOICES, "logits": _CHOICES}, ("refined",)),
}


class CorefModel(TaskModel):
    def __init__(self, encoder: Encoder, options: CorefOptions, settings: CorefSettings) -> None:
        super().__init__()
        hidden, dropout = options.hidden_width, options.dropout
        self.encoder, self.settings = encoder, settings
        self.spans = AttendedSpans(
            encoder.width, hidden, longest=options.longest_span, dropout=dropout
        )
        self.coarse_scorer = CoarseScorer(self.spans.width, dropout=dropout)
        self.fine_scorer = FineScorer(
            self.spans.width,
            hidden,
            n_genres=1 + len(settings.genres),
            n_windows=options.windows,
            dropout=dropout,
        )
        self.refiner = Refiner(self.spans.width) if settings.order > 1 else nn.Identity()
        self.stages = {name: _STAGES[name] for name in settings.stages}
        self.loss_weights = {"antecedent": 1.0, "mention": options.mention_weight}

    def encode(self, piece_ids: Tensor, piece_cases: Tensor) -> tuple[Tensor]:
        return (self.encoder(piece_ids.unsqueeze(0), piece_cases.unsqueeze(0))[0],)

    def detect(self, **spans: Tensor) -> tuple[Tensor]:
        return (self.spans.logits(**spans),)

    def embed(self, **spans: Tensor) -> tuple[Tensor]:
        return (self.spans.vectors(**spans),)

    def coarse(self, **spans: Tensor) -> tuple[Tensor]:
        return (self.coarse_scorer(**spans),)

    def fine(self, **pairs: Tensor) -> tuple[Tensor]:
        return (self.fine_scorer(**pairs),)

    def refine(self, **pairs: Tensor) -> tuple[Tensor]:
        return (self.refiner(**pairs),)

    def forward(self, batch: dict[str, Any]) -> dict[str, Tensor]:
        encoded = iter(self.encoder(batch["piece_ids"], batch["piece_cases"], batch["mask"]))
        with fp32_on_cpu():
            losses = [
                self._losses([next(encoded).float() for _ in example.windows], example)
                for example in batch["examples"]
            ]
        return {name: torch.stack([x[name] for x in losses]).sum() for name in self.loss_weights}

    def _losses(self, states: list[Tensor], example: CorefExample) -> dict[str, Tensor]:
        windows = example.windows
        kept, logits, vectors, mention_losses = zip(
            *map(self._kept_spans, states, windows), strict=True
        )
        chosen = list(zip(windows, kept, strict=True))
        chains = np.concatenate([w.chains[k] for w, k in chosen])
        antecedents, scores = self.antecedent_logits(
            torch.cat(vectors),
            torch.cat(logits),
            speakers=np.concatenate(
                [w.speakers[w.spans[k, 0] - w.window.start] for w, k in chosen]
            ),
            windows=np.repeat(np.arange(len(kept)), [len(k) for k in kept]),
            genre=example.genre,
        )
        same = (chains[antecedents] == chains[:, None]) & (chains[:, None] != NO_CHAIN)
        right = torch.tensor(same, device=scores.device) & scores.isfinite()
        return {
            "antecedent": antecedent_loss(scores, right),
            "mention": torch.stack(mention_losses).sum(),
        }

    def _kept_spans(
        self, states: Tensor, labelled: LabelledWindow
    ) -> tuple[Ints, Tensor, Tensor, Tensor]:
        """Their indices, logits and vectors; and the mention loss of those and of the gold spans.

        No other span has a gradient, so all are scored without one, and these few once more.
        """
        spans = pruning.span_inputs(
            labelled.spans.astype(np.int64), labelled.window, labelled.inputs
        )

        def some(indices: Ints | slice) -> Any:
            return tensors_beside(states, {key: array[indices] for key, array in spans.items()})

        with torch.no_grad():
            everything = self.spans.eval().logits(states, **some(slice(None))).float().cpu().numpy()
        self.spans.train(self.training)
        count = self.settings.spans_to_keep(labelled.window)
        kept = pruning.prune_spans(labelled.spans, everything, count)
        is_gold = labelled.chains != NO_CHAIN
        scored = np.concatenate([kept, np.setdiff1d(np.flatnonzero(is_gold), kept)])
        logits = self.spans.logits(states, **some(scored))
        loss = binary_loss(logits, torch.tensor(is_gold[scored], device=states.device))
        return kept, logits[: len(kept)], self.spans.vectors(states, **some(kept)), loss

    def antecedent_logits(
        self, vectors: Tensor, mention_logits: Tensor, *, speakers: Ints, windows: Ints, genre: int
    ) -> tuple[Ints, Tensor]:
        """Each span's choices and their logits, both (span, choice)."""
        settings = self.settings
        distances = tensors_beside(vectors, pruning.coarse_inputs(len(vectors), first_new=0))
        coarse = self.coarse_scorer(vectors, mention_logits, **distances).float()
        best, penalty = pruning.prune_antecedents(
            coarse.detach().cpu().numpy(), settings.antecedents, reach=settings.reach
        )
        pairs = tensors_beside(
            vectors, pruning.fine_inputs(best, speakers=speakers, windows=windows, genre=genre)
        )
        coarse = coarse.gather(1, pairs["antecedents"]) + torch.tensor(penalty).to(coarse)
        logits = coarse + self.fine_scorer(vectors, **pairs)
        for _ in range(1, settings.order):
            vectors = self.refiner(vectors, pairs["anaphors"], pairs["antecedents"], logits)
            logits = coarse + self.fine_scorer(vectors, **pairs)
        return best, logits
