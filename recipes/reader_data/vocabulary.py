"""The types of kinds.toml, and the many ways in which a user might ask for one."""

import random
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from spanwise.runtime.reading.settings import entity_query

TABLES = tomllib.loads(Path(__file__).with_name("kinds.toml").read_text("utf-8"))


def listed(text: str) -> list[str]:
    return text.split(", ") if text else []


@dataclass(frozen=True)
class Kind:
    name: str
    lineage: tuple[str, ...]  # itself, then each wider type
    coarse: frozenset[str]
    cues: frozenset[str]
    pattern: re.Pattern[str] | None
    heads: frozenset[str]
    tails: frozenset[str]
    local: bool  # the same name may be something else in another article
    topic: str | None


def _kinds() -> dict[str, Kind]:
    kinds: dict[str, Kind] = {}
    for name, row in TABLES["kinds"].items():
        wider = kinds.get(row.get("within"))
        own_cue = [name] if wider and row.get("own_cue", True) else []
        kinds[name] = Kind(
            name,
            (name, *(wider.lineage if wider else ())),
            wider.coarse if wider and "coarse" not in row else frozenset(listed(row["coarse"])),
            frozenset(listed(row.get("cues")) + own_cue),
            re.compile(row["pattern"]) if "pattern" in row else None,
            frozenset(listed(row.get("heads"))),
            frozenset(listed(row.get("tails"))),
            row.get("local", False),
            row.get("topic"),
        )
    return kinds


KINDS = _kinds()


def wording(label: str) -> tuple[list[str], str]:
    """A type's other names, and its description."""
    if row := TABLES["kinds"].get(label):
        return listed(row.get("names")), row["about"]
    names, _, about = TABLES["wordings"].get(label, "").rpartition("; ")
    return listed(names), about


def augmented_query(label: str, rng: random.Random) -> str:
    names, about = wording(label)
    name = rng.choice(names) if names and rng.random() < 0.45 else label
    return entity_query(respelled(name, rng), about if rng.random() < 0.25 else "")


def respelled(name: str, rng: random.Random) -> str:
    """Data sets also write their labels as "Record Label", "RECORD-LABEL" or "recordlabel"."""
    draw = rng.random()
    if name.count(" ") == 1 and draw < 0.35:
        return name.replace(" ", "" if draw < 0.28 else "-")
    return name.title() if draw > 0.92 else name.upper() if draw > 0.88 else name
