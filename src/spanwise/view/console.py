"""The terminal, on which users' text stays text."""

import re

from rich.console import Console

# Control characters steer a terminal, and direction marks reorder what it shows.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

stderr = Console(stderr=True, markup=False, emoji=False, highlight=False)


def printable(text: str) -> str:
    """The text on one line, with escapes in place of what a terminal would obey."""
    return harmless(" ".join(text.split()))


def harmless(text: str) -> str:
    """As `printable`, but lines and tabs stay."""
    return _UNSAFE.sub(
        lambda match: match[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n")
    )


def say(message: str, *, style: str | None = None) -> None:
    stderr.print(printable(message), style=style, soft_wrap=True)
