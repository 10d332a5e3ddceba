"""A program: a PDF on standard input, and on standard output each page's lines as JSON.

PDFium runs in a process of its own because it is not thread-safe, and because nothing else bounds
what a page unpacks to. The arguments are the most megabytes of memory and the most characters.
"""

import ctypes
import json
import math
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise
from statistics import mode
from typing import Any, NamedTuple

ENCRYPTED, DAMAGED, TOO_LONG = 3, 4, 5  # exit statuses
_HYPHENS = (0x2, 0xAD, 0xFFFE)  # for one that ends a line, after which PDFium gives no break
_MARK = "\x01"  # before a raised number; no inked character is a control
_GAP, _RAISED, _FURTHEST_LABEL = 1.8, 0.2, 15  # in heights of a line

Box = tuple[float, float, float, float]  # left, bottom, right, top


class Field(NamedTuple):
    name: str
    value: str
    box: Box | None  # None where its place does not tell its label, as for a tick


def main(megabytes: int, characters: int) -> int:
    import pypdfium2

    data = sys.stdin.buffer.read()
    with suppress(ImportError, ValueError, OSError):  # not every system has such a limit
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (megabytes * 1_000_000,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        pdf = pypdfium2.PdfDocument(data)
        pdf.init_forms()
        for page in pdf:
            text, turns = _upright_text(page)
            fields = list(_fields(page, pdf.formenv, turns))
            characters -= text.count_chars() + sum(len(field.value) for field in fields)
            if characters < 0:
                return TOO_LONG
            lines = list(_lines(text, turns, fields))
            found = {
                "lines": lines,
                "fields": [f"{own.name}: {own.value}".removeprefix(": ") for own in fields],
                "drawn": bool(lines) or pypdfium2.raw.FPDFPage_CountObjects(page) > 0,
                "box": _turned(page.get_bbox(), turns),
            }
            print(json.dumps(found))
            page.close()
    except pypdfium2.PdfiumError as error:
        return ENCRYPTED if "password" in str(error) or "security" in str(error) else DAMAGED
    return 0


def _fields(page: Any, form: Any, turns: int) -> Iterator[Field]:
    """What was typed, chosen or ticked in a form, and what was typed onto the page.

    The values are asked for, since many programs save no drawing of them.
    """
    from pypdfium2 import raw

    def string(function: Callable[..., int], *arguments: Any) -> str:
        buffer = ctypes.create_string_buffer(size := function(*arguments, None, 0))
        function(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
        return " ".join(buffer.raw.decode("utf-16-le", "replace").rstrip("\0").split())

    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        own = raw.FPDFPage_GetAnnot(page, index)
        kind, name, value, is_tick = raw.FPDFAnnot_GetSubtype(own), "", "", False
        if kind == raw.FPDF_ANNOT_FREETEXT:
            value = string(raw.FPDFAnnot_GetStringValue, own, b"Contents")
        elif kind == raw.FPDF_ANNOT_WIDGET and not form:  # merging PDFs often loses the form
            name, value = (string(raw.FPDFAnnot_GetStringValue, own, key) for key in (b"T", b"V"))
            value, is_tick = "" if value == "Off" else value, True
        elif kind == raw.FPDF_ANNOT_WIDGET:
            name = string(raw.FPDFAnnot_GetFormFieldAlternateName, form, own)
            name = name or string(raw.FPDFAnnot_GetFormFieldName, form, own).rpartition(".")[2]
            ticks = raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON
            is_tick = raw.FPDFAnnot_GetFormFieldType(form, own) in ticks
            if not is_tick or raw.FPDFAnnot_IsChecked(form, own):
                value = string(raw.FPDFAnnot_GetFormFieldValue, form, own)
        if value and not raw.FPDFAnnot_GetFlags(own) & raw.FPDF_ANNOT_FLAG_HIDDEN:
            raw.FPDFAnnot_GetRect(own, rectangle := raw.FS_RECTF())
            box = rectangle.left, rectangle.bottom, rectangle.right, rectangle.top
            yield Field(name, value, None if is_tick else _turned(box, turns))
        raw.FPDFPage_CloseAnnot(own)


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


def _lines(
    page: Any, turns: int, fields: list[Field]
) -> Iterator[tuple[list[str], float, float, float, float]]:
    """Each line's cells, its left and right ends, its bottom and its height.

    A field that stands after a label on a line joins that label, and is taken from `fields`.
    """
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
                cells = _filled_cells(inked, box, bottom, top, fields)
                cells[-1] += "-" * (code in _HYPHENS)
                yield cells, box(places[0])[0], box(places[-1])[2], bottom, top - bottom
            start = index + 1


def _filled_cells(
    inked: dict[int, str], box: Callable[[int], Box], bottom: float, top: float, fields: list[Field]
) -> list[str]:
    cells: list[str] = []
    level = [
        (own.box, own) for own in fields if own.box and own.box[1] < top and own.box[3] > bottom
    ]
    for (left, *_), field in sorted(level, key=lambda pair: pair[0]):
        label = {index: letter for index, letter in inked.items() if box(index)[0] < left}
        if cells or (label and left - box(max(label))[2] < _FURTHEST_LABEL * (top - bottom)):
            *others, last = _cells(label, box, top - bottom) if label else [""]
            cells += [*others, f"{last}{':' * last[-1:].isalnum()} {field.value}".lstrip()]
            inked = {index: letter for index, letter in inked.items() if index not in label}
            fields.remove(field)
    return cells + (_cells(inked, box, top - bottom) if inked else [])


def _cells(inked: dict[int, str], box: Callable[[int], Box], height: float) -> list[str]:
    """Wide gaps part cells, unless the line is justified. A raised number gets brackets."""

    def is_raised(before: int, index: int) -> bool:
        """And further along the line, as the letters of upright text in a margin are not."""
        along, up = (box(index)[axis] - box(before)[axis] for axis in (0, 1))
        return up > _RAISED * height and along > 0.1 * height

    gaps = {b: box(b)[0] - box(a)[2] for a, b in pairwise(inked) if b > a + 1}
    wide = min(max(2.5 * min(gaps.values(), default=0), height), _GAP * height) or math.inf
    cells = [[next(iter(inked.values()))]]
    for before, index in pairwise(inked):
        if gaps.get(index, 0) <= wide and inked[index].isdecimal() and is_raised(before, index):
            cells[-1].append(_MARK)
        elif index in gaps:
            if gaps[index] > wide and (len(cells) > 1 or len(cells[0]) > 3):  # not a list's number
                cells.append([])
            else:
                cells[-1].append(" ")
        cells[-1].append(inked[index])
    return [re.sub(rf"{_MARK}(\d*(?:,\d+)*)", r"[\1]", "".join(cell)) for cell in cells]


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
