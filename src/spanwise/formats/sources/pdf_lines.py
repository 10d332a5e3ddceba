"""A program: a PDF on standard input, and on standard output each page's lines as JSON.

PDFium runs in a process of its own because it is not thread-safe, and because nothing else bounds
what a page unpacks to. The arguments are the most megabytes of memory and the most characters.
"""

import json
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise
from statistics import mode
from typing import Any

ENCRYPTED, DAMAGED, TOO_LONG = 3, 4, 5  # exit statuses
_HYPHENS = (0x2, 0xAD, 0xFFFE)  # for one that ends a line, after which PDFium gives no break
_GAP, _RAISED = 1.8, 0.2  # in heights of a line

Box = tuple[float, float, float, float]  # left, bottom, right, top


def main(megabytes: int, characters: int) -> int:
    import pypdfium2

    data = sys.stdin.buffer.read()
    with suppress(ImportError, ValueError, OSError):  # not every system has such a limit
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (megabytes * 1_000_000,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        for page in _pages(pypdfium2.PdfDocument(data)):
            text, turns = _upright_text(page)
            if (characters := characters - text.count_chars()) < 0:
                return TOO_LONG
            lines = list(_lines(text, turns))
            drawn = bool(lines) or pypdfium2.raw.FPDFPage_CountObjects(page) > 0
            _, bottom, _, top = _turned(page.get_bbox(), turns)
            print(json.dumps({"lines": lines, "drawn": drawn, "bottom": bottom, "top": top}))
            page.close()
    except pypdfium2.PdfiumError as error:
        return ENCRYPTED if "password" in str(error) or "security" in str(error) else DAMAGED
    return 0


def _pages(pdf: Any) -> Iterator[Any]:
    """What was typed into a form becomes text of its page."""
    from pypdfium2 import raw

    for index in range(len(pdf)):
        if pdf.get_formtype() != raw.FORMTYPE_NONE:
            raw.FPDFPage_Flatten(page := pdf[index], raw.FLAT_NORMALDISPLAY)
            page.close()
        yield pdf[index]


def _upright_text(page: Any) -> tuple[Any, int]:
    """PDFium orders lines as the page is turned, so turn it until most of its text is level."""
    from pypdfium2.raw import FPDFText_GetCharAngle

    page.set_rotation(0)
    text = page.get_textpage()
    sample = range(0, text.count_chars(), 1 + text.count_chars() // 100)
    angles = [round(FPDFText_GetCharAngle(text.raw, index) / (math.pi / 2)) for index in sample]
    if turns := mode([-angle % 4 for angle in angles] or [0]):
        page.set_rotation(90 * turns)
        text = page.get_textpage()
    return text, turns


def _turned(box: Box, turns: int) -> Box:
    left, bottom, right, top = box
    return _turned((bottom, -right, top, -left), turns - 1) if turns else box


def _lines(page: Any, turns: int) -> Iterator[tuple[list[str], float, float, float, float]]:
    """Each line's cells, its left and right ends, its bottom and its height."""
    from pypdfium2.raw import FPDFText_GetUnicode

    def box(index: int) -> Box:
        return _turned(page.get_charbox(index, loose=True), turns)

    codes = [FPDFText_GetUnicode(page.raw, index) for index in range(page.count_chars())]
    start = 0
    for index, code in enumerate([*codes, 0xA]):
        if code in (0xA, 0xD, *_HYPHENS):
            inked = {i: chr(codes[i]) for i in range(start, index) if 0x20 < codes[i] < 0x110000}
            if places := list(inked):
                _, bottom, _, top = box(places[len(places) // 2])
                cells = _cells(inked, box, top - bottom)
                cells[-1] += "-" * (code in _HYPHENS)
                yield cells, box(places[0])[0], box(places[-1])[2], bottom, top - bottom
            start = index + 1


def _cells(inked: dict[int, str], box: Callable[[int], Box], height: float) -> list[str]:
    """Wide gaps part cells, unless the line is justified. A raised digit stands apart."""
    gaps = {b: box(b)[0] - box(a)[2] for a, b in pairwise(inked) if b > a + 1}
    wide = min(max(2.5 * min(gaps.values(), default=0), height), _GAP * height) or math.inf
    cells = [[next(iter(inked.values()))]]
    for before, index in pairwise(inked):
        if index in gaps:
            if gaps[index] > wide and (len(cells) > 1 or len(cells[0]) > 3):  # not a list's number
                cells.append([])
            else:
                cells[-1].append(" ")
        elif inked[index].isdigit() and box(index)[1] - box(before)[1] > _RAISED * height:
            cells[-1].append(" ")
        cells[-1].append(inked[index])
    return list(map("".join, cells))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
