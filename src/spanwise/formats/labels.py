"""Labels with their descriptions, as people write them in a flag or a file."""

import re
from collections.abc import Iterable
from pathlib import Path
from unicodedata import normalize

from spanwise.errors import DataError, UsageError
from spanwise.formats.files import read_text
from spanwise.formats.records import parse_records, whole


def parse_labels(entries: Iterable[str]) -> dict[str, str]:
    """Each entry is NAME or NAME=DESCRIPTION."""
    labels: dict[str, str] = {}
    for entry in entries:
        name, _, description = (part.strip() for part in entry.partition("="))
        if name in labels:
            raise UsageError(f"The label {name!r} is given twice. Give each once.")
        labels[name] = re.sub(r'^"([^"]*)"$', r"\1", description)
    return labels


def read_labels(path: Path) -> dict[str, str]:
    """A JSON object of names and descriptions, or a NAME=DESCRIPTION a line."""
    text = read_text(path)
    if text.lstrip().startswith("["):
        raise DataError(f"{path}: expected {{name: description}} or NAME=DESCRIPTION, not a list.")
    if not text.lstrip().startswith("{"):
        lines = (line.strip() for line in text.splitlines())
        return parse_labels(line for line in lines if line and not line.startswith("#"))
    labels: dict[str, str] = {}
    for record in whole(parse_records(text, str(path))):
        labels |= record.parse(dict[str, str])
    return labels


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
