"""Line breaks that end a sentence, as opposed to hard wraps, which may fall inside a name."""

import re
from collections.abc import Iterator

_LINE_BREAK = re.compile(r"\r\n|[\n\r\x85\u2028\f\u2029]")
_PAGE_OR_PARAGRAPH = "\f\u2029"
_KIND = re.compile(
    r"\s*(?:"
    r"(?P<heading>#{1,6}\s)"
    r"|(?P<bullet>[*\u2022\u25e6\u25aa]\s)"
    r"|(?P<item>(?:[-+\u2013]|\d{1,3}[.)])\s)"
    r"|(?P<field>[A-Z][\w-]{0,20}(?: [\w-]{1,20}){0,2}:\s)"
    r"|(?P<row>\|)"
    r")"
)


def hard_breaks(text: str) -> Iterator[int]:
    """Offsets of the breaks at blank lines, around headings, and in lists, forms and tables."""
    start, previous, previous_kind = 0, "", None
    while start < len(text):
        line_break = _LINE_BREAK.search(text, start)
        end = line_break.start() if line_break else len(text)
        line = text[start:end].strip()
        match = _KIND.match(line)
        kind = match.lastgroup if match else None
        # A wrapped line may begin with "12." or "Wars:" by chance, but hardly two in a row.
        listed = kind is not None and (kind == previous_kind or previous.endswith(":"))
        if not line or listed or kind in ("heading", "bullet") or previous_kind == "heading":
            yield start
        if line_break and line_break[0] in _PAGE_OR_PARAGRAPH:
            yield end
        start, previous, previous_kind = line_break.end() if line_break else end, line, kind
