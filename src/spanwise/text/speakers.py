"""Who says each word, where a document's `meta` lists the speakers' turns."""

import msgspec
import numpy as np

from spanwise.arrays import Ints
from spanwise.document import Document
from spanwise.errors import warn


class _Turn(msgspec.Struct):
    start: int
    end: int
    name: str | int


def speaker_numbers(document: Document, starts: Ints) -> Ints:
    """For the word at each offset, a number for its speaker, or 0 if none is given."""
    speakers = np.zeros(len(starts), dtype=np.int64)
    try:
        turns = msgspec.convert(document.meta.get("speakers") or [], list[_Turn])
    except msgspec.ValidationError:
        place = "Input" if document.id is None else document.id
        warn(f"{place}: `speakers` is not a list of {{start, end, name}}, and is not used.")
        return speakers
    numbers: dict[str | int, int] = {}
    for turn in turns:
        first, end = np.searchsorted(starts, [turn.start, turn.end])
        speakers[first:end] = numbers.setdefault(turn.name, len(numbers) + 1)
    return speakers
