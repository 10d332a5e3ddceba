"""A text that is tokenised once, for any number of queries."""

from __future__ import annotations

from dataclasses import dataclass

from spanwise.decoding.matches import Match
from spanwise.document import Document
from spanwise.text.segmentation import Segmentation, segment
from spanwise.text.subwords import Subwords, SubwordTokenizer


@dataclass(frozen=True, slots=True)
class Passage:
    """`source` has the passage's own text, which starts at `offset` in its document.

    The id and the pages are those of the whole document.
    """

    source: Document
    words: Segmentation
    subwords: Subwords
    offset: int = 0

    @staticmethod
    def of(text: str | Document, tokenizer: SubwordTokenizer, *, offset: int = 0) -> Passage:
        source = text if isinstance(text, Document) else Document(text)
        words = segment(source.text)
        return Passage(source, words, tokenizer.split(words), offset)

    def wording(self, match: Match) -> tuple[str, ...]:
        runs = (self.words.forms[part.first : part.last + 1] for part in (match, *match.parts))
        return tuple(form.casefold() for run in runs for form in run)
