"""The checks that every text passes before a model reads it."""

from dataclasses import dataclass

from spanwise.document import Document
from spanwise.errors import UsageError, warn
from spanwise.limits import too_long
from spanwise.text.english.language import plainly_not_english


@dataclass(frozen=True, slots=True)
class TextGate:
    language: str | None
    max_characters: int

    def admit(self, text: str | Document) -> Document:
        """The text, id, meta and pages alone, without any labels that the document had."""
        source = text if isinstance(text, Document) else Document(text)
        if not isinstance(source.text, str):
            raise TypeError(f"A text must be a str, not {type(source.text).__name__}.")
        place = "Input" if source.id is None else str(source.id)
        if len(source.text) > self.max_characters:
            raise too_long(place, self.max_characters)
        if self.language == "en" and plainly_not_english(source.text):
            warn(f"{place}: the text does not look like English, the only language of this model.")
        return Document(source.text, id=source.id, meta=source.meta, pages=source.pages)


def checked_score(min_score: float | None) -> float | None:
    if min_score is not None and not 0 <= min_score <= 1:
        raise UsageError(f"The minimum score is a probability from 0 to 1, not {min_score}.")
    return min_score
