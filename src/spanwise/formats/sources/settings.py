"""What the reader of every input format is given."""

from dataclasses import dataclass, field

from spanwise.document import Document
from spanwise.errors import DataError, warn
from spanwise.limits import MAX_CHARACTERS, MAX_UNPACKED_MB, too_long, unpacks_too_far

_BYTES_PER_TAG = 25  # of the limit, since a tag takes far longer to parse than text


@dataclass(slots=True)
class Allowance:
    """What one file may unpack to, together with all that is attached to it or embedded in it."""

    max_mb: int
    n_bytes: int = 0
    n_tags: int = 0

    def spend(self, n_bytes: int, place: str) -> None:
        self.n_bytes += n_bytes
        if self.n_bytes > self.max_mb * 1_000_000:
            raise unpacks_too_far(place, self.max_mb)

    def use_up(self) -> None:
        self.n_bytes += self.max_mb * 1_000_000 + 1

    def spend_tags(self, n_tags: int, place: str) -> None:
        self.n_tags += n_tags
        if self.n_tags * _BYTES_PER_TAG > self.max_mb * 1_000_000:
            raise DataError(f"{place}: it has too many tags. Split it, or raise --max-unpacked-mb.")


@dataclass(slots=True)
class InputSettings:
    input_format: str | None = None
    max_characters: int = MAX_CHARACTERS
    max_unpacked_mb: int = MAX_UNPACKED_MB
    text_column: str | None = None  # or a record's key
    encoding: str | None = None
    header: bool | None = None  # whether a table has one; None to guess
    otherwise: str = "text"  # the format of a file that says nothing of its kind
    saw_collection: bool = False  # whether a folder or a file of records has been opened
    depth: int = 0  # how many files this one lies inside
    allowance: Allowance = field(default_factory=lambda: Allowance(MAX_UNPACKED_MB))

    def start_file(self) -> None:
        """A file inside another shares that one's allowance."""
        if not self.depth:
            self.allowance = Allowance(self.max_unpacked_mb)

    def document(self, text: str, place: str, pages: tuple[int, ...] | None = None) -> Document:
        """A whole file as one document."""
        if len(text) > self.max_characters:
            raise too_long(place, self.max_characters)
        return Document(text, id=place, pages=pages)

    def from_markup(self, text: str, place: str, pages: tuple[int, ...] | None = None) -> Document:
        """As `document`, for a file that may show content and yet have no text."""
        if not text:
            warn(f"{place}: it has no text, apart from any in scripts, pictures or navigation.")
        return self.document(text, place, pages or None)
