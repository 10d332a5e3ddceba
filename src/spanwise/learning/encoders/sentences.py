"""Sentence vectors, by which `prepare anchors` can choose contexts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch

from spanwise.arrays import Floats
from spanwise.learning.encoders.encoder import Encoder
from spanwise.text.segmentation import segment
from spanwise.text.subwords import SubwordTokenizer
from spanwise.text.windows import Windowing


@dataclass(frozen=True, slots=True)
class SentenceEncoder:
    """Holds only a name, so that it travels to workers, which each load the model once."""

    name: str

    def __post_init__(self) -> None:
        _load(self.name)  # fails now rather than after hours of indexing

    def __call__(self, texts: Sequence[str]) -> Floats:
        """The mean of each text's states, at unit length."""
        vectors = torch.stack([self._sum_of_states(text) for text in texts])
        return np.asarray(torch.nn.functional.normalize(vectors))

    @torch.no_grad()
    def _sum_of_states(self, text: str) -> torch.Tensor:
        encoder, tokenizer = _load(self.name)
        words = segment(text)
        subwords, windowing = (
            tokenizer.split(words),
            Windowing(tokenizer, encoder.max_subwords, 0, 1),
        )
        total = torch.zeros(encoder.width)
        for window in windowing.plan(words, subwords):
            ids = torch.from_numpy(windowing.inputs(subwords, window)["piece_ids"])[None]
            total += encoder(ids, torch.zeros_like(ids))[0].sum(dim=0)
        return total


@cache
def _load(name: str) -> tuple[Encoder, SubwordTokenizer]:
    encoder, tokenizer = Encoder.pretrained(name, dropout=0)
    return encoder.eval(), tokenizer
