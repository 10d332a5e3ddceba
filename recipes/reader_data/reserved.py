"""Data sets share sentences of Wikipedia, so some that are kept for measuring turn up in others."""

import json
import re
from functools import cache
from pathlib import Path

import sources
from records import sentences

_SHORTEST = 40  # a shorter sentence may recur by chance


def is_reserved(text: str, data: Path) -> bool:
    letters = _letters(text)
    openings = _openings(data)
    return any(letters[i : i + _SHORTEST] in openings for i in range(len(letters) - _SHORTEST + 1))


def overlaps_reserved(text: str, data: Path) -> bool:
    """Whether it begins as one of the texts in more-overlaps.json, however it was tokenised."""
    return _letters(text)[:_SHORTEST] in _overlapping(data)


@cache
def _overlapping(data: Path) -> set[str]:
    listed = json.loads((data / "more-overlaps.json").read_text("utf-8")).values()
    return {_letters(entry["text"])[:_SHORTEST] for entries in listed for entry in entries}


def reserved_articles(data: Path) -> list[str]:
    return (data / "qa/squad/report-articles.txt").read_text("utf-8").split()


@cache
def _openings(data: Path) -> set[str]:
    titles = reserved_articles(data)
    kept = [d for d in sources.documents(data / "qa/squad/dev-v1.1.json.gz") if d.id in titles]
    for name in ("crossner/ai", "redocred/report.json.gz"):
        kept += sources.documents(data / name)
    return {_letters(s)[:_SHORTEST] for d in kept for s in sentences(d.text, _SHORTEST, 10_000)}


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text).lower()
