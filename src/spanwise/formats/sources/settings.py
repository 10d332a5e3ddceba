"""What the reader of every input format is given."""

from dataclasses import dataclass

from spanwise.document import Document
from spanwise.errors import warn
from spanwise.limits import MAX_CHARACTERS, MAX_UNPACKED_MB, too_long


@dataclass(slots=True)
class InputSettings:
    input_format: str | None = None
    max_characters: int = MAX_CHARACTERS
    max_unpacked_mb: int = MAX_UNPACKED_MB
    text_column: str | None = None  # or a record's key
    encoding: str | None = None
    otherwise: str = "text"  # the format of a file that says nothing of its kind
    saw_collection: bool = False  # whether a folder or a file of records has been opened

    def document(self, text: str, place: str, pages: tuple[int, ...] | None = None) -> Document:
        """A whole file as one document."""
        if len(text) > self.max_characters:
            raise too_long(place, self.max_characters)
        return Document(text, id=place, pages=pages)

    def from_markup(self, text: str, place: str) -> Document:
        """As `document`, for a file that may show content and yet have no text."""
        if not text:
            warn(f"{place}: it has no text, apart from any in scripts, pictures or navigation.")
        return self.document(text, place)
