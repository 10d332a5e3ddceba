"""Labels with their descriptions, as people write them in a flag or a file."""

import re
from collections.abc import Iterable
from pathlib import Path
from unicodedata import normalize

from spanwise.errors import DataError, UsageError
from spanwise.formats.files import read_text
from spanwise.formats.records import parse_records, whole

_SEPARATOR = r"=|\t|:(?:\s|$)|\s[-\u2013\u2014]\s"
_RUNS_ON = re.compile(r"[,;|:]\s*\S+\s+\S|\s{2}|^(\S+\s+){7}")


def parse_labels(entries: Iterable[str]) -> dict[str, str]:
    """Each entry is NAME or NAME=DESCRIPTION."""
    labels: dict[str, str] = {}
    for entry in entries:
        name, _, description = (part.strip() for part in entry.partition("="))
        if name in labels:
            raise UsageError(f"The label {name!r} is given twice. Give each once.")
        labels[name] = _unquoted(description)
    return labels


def read_labels(path: Path) -> dict[str, str]:
    """A JSON object of names and descriptions, or a name and its description a line."""
    text = read_text(path)
    if text.lstrip().startswith("["):
        raise DataError(f"{path}: expected {{name: description}} or NAME=DESCRIPTION, not a list.")
    if not text.lstrip().startswith("{"):
        return _listed_labels(text, path)
    labels: dict[str, str] = {}
    for record in whole(parse_records(text, str(path))):
        labels |= record.parse(dict[str, str])
    return labels


def _listed_labels(text: str, path: Path) -> dict[str, str]:
    """Where every line has a "=", a name may hold any other separator."""
    lines = {number: line.strip() for number, line in enumerate(text.splitlines(), start=1)}
    is_plain = all("=" in line for line in lines.values() if line and not line.startswith("#"))
    entries = []
    for number, line in lines.items():
        if line and not line.startswith("#"):
            name, *description = re.split("=" if is_plain else _SEPARATOR, line, maxsplit=1)
            if not description and _RUNS_ON.search(name):
                raise DataError(
                    f"{path}, line {number}: it is not plain where the name ends in {line[:60]!r}. "
                    "Write NAME=DESCRIPTION, or NAME= for a name alone."
                )
            entries.append("=".join([_unquoted(name), *description]))
    return parse_labels(entries)


def _unquoted(text: str) -> str:
    return re.sub(r'^"([^"]*)"$', r"\1", text.strip())


def distinct_labels(labels: list[str]) -> list[str]:
    seen: dict[str, str] = {}
    for label in labels:
        other = seen.setdefault("".join(normalize("NFKC", label).casefold().split()), label)
        if other != label:
            raise DataError(
                f"The labels {other!r} and {label!r} differ only in case or spacing. Spell them "
                "alike in the training data, and as the base model does."
            )
    return labels
