"""What a coreference model's manifest says: its windows, and how hard it prunes."""

from typing import Annotated

import msgspec

from spanwise.document import Document
from spanwise.text.subwords import SubwordTokenizer
from spanwise.text.windows import Window, Windowing

_Count = Annotated[int, msgspec.Meta(ge=1)]


class CorefSettings(msgspec.Struct, frozen=True, kw_only=True):
    window: Annotated[int, msgspec.Meta(ge=16)]
    longest_span: _Count
    spans_per_word: Annotated[float, msgspec.Meta(gt=0)]
    antecedents: _Count
    reach: _Count
    order: _Count
    singletons: bool
    genres: list[str]

    @property
    def stages(self) -> list[str]:
        return ["encode", "detect", "embed", "coarse", "fine", *["refine"] * (self.order > 1)]

    def windowing(self, tokenizer: SubwordTokenizer) -> Windowing:
        return Windowing(tokenizer, self.window, 0, self.longest_span)

    def spans_to_keep(self, window: Window) -> int:
        # A very short text, such as "Ann saw herself", can be nearly all mentions.
        return max(int(self.spans_per_word * (window.own_end - window.own_start)), 8)

    def genre(self, document: Document) -> int:
        """0 for a document of no genre that the model knows."""
        given = document.meta.get("genre")
        return 1 + self.genres.index(given) if given in self.genres else 0
