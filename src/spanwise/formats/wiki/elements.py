"""Cut a stream into its <page> or <doc> elements, so that a broken one can be skipped."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Element:
    """`markup` is empty if the element was longer than allowed."""

    line: int
    markup: str
    closed: bool


def split_elements(blocks: Iterable[str], tag: str, *, max_characters: int) -> Iterator[Element]:
    """First what precedes the elements, and then each of them."""
    # Pages are escaped, so any "<page>" is a real one. A <doc> may hold raw text.
    boundary = re.compile(r"<(/?)page>" if tag == "page" else rf"(?m)^<(/?){tag}(?:>| id=)")
    longest = len(tag) + 5
    parts: list[str] = []
    line = first_line = 1
    size, inside, rest = 0, True, ""

    def take(text: str) -> None:
        nonlocal size, line
        line += text.count("\n")
        size += len(text) * inside
        if inside and size <= max_characters:
            parts.append(text)

    def element(*, closed: bool) -> Element:
        return Element(first_line, "".join(parts) if size <= max_characters else "", closed)

    before = "\n"  # the character that precedes `rest`, which "^" needs
    for block in blocks:
        text, position = before + rest + block, 1
        for match in boundary.finditer(text, 1):
            end = match.end() if match[1] else match.start()
            take(text[position:end])
            if inside:
                yield element(closed=bool(match[1]))
            parts, size, first_line, inside = [], 0, line, not match[1]
            take(text[end : match.end()])
            position = match.end()
        kept = max(position, len(text) - longest)
        take(text[position:kept])
        before, rest = text[kept - 1], text[kept:]
    take(rest)
    if inside:
        yield element(closed=False)
