"""Splits that lie within one file or folder."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from spanwise.errors import DataError, warn
from spanwise.formats.datasets.items import Labelled

Split = Literal["train", "test"]


def of_split(items: Iterable[Labelled], split: Split, path: Path) -> Iterator[Labelled]:
    """DWIE has both splits in one folder. Articles that are all of the other split are kept."""
    other = "test" if split == "train" else "train"
    held, mixed = [], False
    for item in items:
        tags = item.document.meta["tags"] if item.data_format == "dwie" else ()
        mixed = mixed or split in tags
        if other in tags and split not in tags:
            held.append(item)
        else:
            yield item
    if not mixed:
        yield from held
    elif held:
        warn(f"{path}: DWIE's articles with the tag {other!r}, left out: {len(held)}.")


def of_half(items: Iterable[Labelled], half: int, path: Path) -> Iterator[Labelled]:
    """A text's hash gives its half, 1 or 2, so no order or seed can move it into the other."""
    empty = True
    for item in items:
        if 1 + text_digest(item.document.text)[0] % 2 == half:
            empty = False
            yield item
    if empty:
        raise DataError(f"{path}: no text falls into half {half}. There are too few to halve.")


def text_digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
