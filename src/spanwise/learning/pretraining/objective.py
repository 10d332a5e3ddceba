"""What a pre-training objective is: a head, a summed loss, its count and its dev tallies."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from torch import Tensor, nn

from spanwise.corpus.prepare.shards import Kind
from spanwise.learning.encoders.masked_lm import MaskedLmEncoder
from spanwise.learning.pretraining.options import Masking, PretrainingOptions

Batch = Mapping[str, Any]
Tally = dict[str, tuple[float, float]]  # a metric's numerator and denominator


class Objective(nn.Module, ABC):
    """`states` are the encoder's for the batch of its kind of corpus: (row, subword, width)."""

    corpus: ClassVar[Kind] = "text"
    masking: ClassVar[Masking | None] = None  # the scheme of its paper
    saved_under: ClassVar[str] = ""  # the prefix of its weights in the output
    metrics: ClassVar[tuple[str, ...]] = ()  # beside its loss

    def __init__(self, encoder: MaskedLmEncoder, options: PretrainingOptions) -> None:
        super().__init__()
        self.options = options

    @property
    def head(self) -> nn.Module:
        """The module whose weights go into the output, under `saved_under`."""
        return self

    @abstractmethod
    def count(self, batch: Batch) -> int:
        """What the loss is divided by, once summed over the step."""

    @abstractmethod
    def loss(self, encoder: MaskedLmEncoder, states: Tensor, batch: Batch) -> Tensor: ...

    def tally(
        self, encoder: MaskedLmEncoder, states: Tensor, batch: Batch, examples: Sequence[Any]
    ) -> Tally:
        return {}
