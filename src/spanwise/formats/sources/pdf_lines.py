"""A program: a PDF on standard input, and on standard output each page's lines as JSON.

PDFium runs in a process of its own because it is not thread-safe, and because nothing else bounds
what a page unpacks to. The arguments are the most megabytes of memory and the most characters.
"""

import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

ENCRYPTED, DAMAGED, TOO_LONG = 3, 4, 5  # exit statuses
_HYPHENS = (0x2, 0xAD, 0xFFFE)  # for one that ends a line, after which PDFium gives no break


def main(megabytes: int, characters: int) -> int:
    import pypdfium2

    data = sys.stdin.buffer.read()
    with suppress(ImportError, ValueError, OSError):  # not every system has such a limit
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (megabytes * 1_000_000,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        for page in pypdfium2.PdfDocument(data):
            text = page.get_textpage()
            if (characters := characters - text.count_chars()) < 0:
                return TOO_LONG
            lines = list(_lines(text))
            drawn = bool(lines) or pypdfium2.raw.FPDFPage_CountObjects(page) > 0
            print(json.dumps({"lines": lines, "drawn": drawn, "height": page.get_height()}))
            page.close()
    except pypdfium2.PdfiumError as error:
        return ENCRYPTED if "password" in str(error) or "security" in str(error) else DAMAGED
    return 0


def _lines(page: Any) -> Iterator[tuple[str, float, float, float, float]]:
    """Each line's text, its left and right ends, its bottom and its height."""
    from pypdfium2.raw import FPDFText_GetUnicode

    codes = [FPDFText_GetUnicode(page.raw, index) for index in range(page.count_chars())]
    start = 0
    for index, code in enumerate([*codes, 0xA]):
        if code in (0xA, 0xD, *_HYPHENS):
            inked = [i for i in range(start, index) if 0x20 < codes[i] <= sys.maxunicode]
            if inked:
                text = "".join(
                    chr(c) if 0x20 <= c <= sys.maxunicode else " " for c in codes[start:index]
                )
                left, *_ = page.get_charbox(inked[0], loose=True)
                _, bottom, _, top = page.get_charbox(inked[len(inked) // 2], loose=True)
                right = page.get_charbox(inked[-1], loose=True)[2]
                yield text.strip() + "-" * (code in _HYPHENS), left, right, bottom, top - bottom
            start = index + 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
