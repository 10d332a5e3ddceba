"""Default limits. Past one, the refusal is immediate and names the flag that raises it."""

from spanwise.errors import DataError

MAX_CHARACTERS = 10_000_000
MAX_UNPACKED_MB = 200
MAX_LABELS = 200
MAX_REQUEST_MB = 2
BODY_TIMEOUT_SECONDS = 10.0


def unpacks_too_far(place: str, max_unpacked_mb: int) -> DataError:
    return DataError(
        f"{place}: unpacks to more than {max_unpacked_mb} MB. If it is truly that large, raise the "
        "limit with --max-unpacked-mb."
    )


def too_long(place: str, max_characters: int) -> DataError:
    return DataError(
        f"{place}: the text has more than {max_characters:,} characters. Split it, or raise the "
        "limit with --max-characters (max_characters in Python)."
    )
