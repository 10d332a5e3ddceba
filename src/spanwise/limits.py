"""Default limits. Past one, the refusal is immediate and names the flag that raises it."""

from spanwise.errors import DataError

MAX_CHARACTERS = 10_000_000
MAX_UNPACKED_MB = 200
MAX_LABELS = 200


def too_long(place: str, max_characters: int) -> DataError:
    return DataError(
        f"{place}: the text has more than {max_characters:,} characters. Split it, or raise the "
        "limit with --max-characters (max_characters in Python)."
    )
