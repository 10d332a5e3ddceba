"""A text in which names stand for pronouns, with the way back to the original's offsets."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

from spanwise.document import Span


@dataclass(frozen=True, slots=True)
class Replacement:
    """The characters `resolved` stand where the document has `original`, for that entity."""

    original: Span
    resolved: Span
    entity: int


class ResolvedText(str):
    """A string that also knows its `replacements`, in text order."""

    replacements: tuple[Replacement, ...]

    def __new__(cls, text: str, replacements: Iterable[Replacement] = ()) -> ResolvedText:
        resolved = super().__new__(cls, text)
        resolved.replacements = tuple(replacements)
        return resolved

    def original(self, start: int, end: int) -> Span:
        """Where `self[start:end]` lies in the document. Part of a name gives the whole pronoun."""
        if not 0 <= start <= end <= len(self):
            raise IndexError(f"[{start}, {end}) is not inside a text of {len(self)} characters.")
        first = self._source(start)
        return Span(first.start, self._source(end - 1).end if end > start else first.start)

    def _source(self, offset: int) -> Span:
        index = bisect_right(self.replacements, offset, key=lambda r: r.resolved.start)
        if index:
            last = self.replacements[index - 1]
            if offset < last.resolved.end:
                return last.original
            offset += last.original.end - last.resolved.end
        return Span(offset, offset + 1)
