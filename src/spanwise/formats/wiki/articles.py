"""An article as prose with links, whichever form it came in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

# While markup is cleaned away, a link stands in the text as \x02 number \x03 anchor \x04.
_MARKED = re.compile("\x02(\\d+)\x03([^\x02-\x04]*)\x04|\x02\\d*\x03?|[\x03\x04]")
_MARKS = re.compile("[\x02-\x04]")
_DEBRIS = [  # what removed templates leave behind, as in "Oslo ( ; ) , a city"
    (re.compile(r"[^\S\n]+"), " "),
    (re.compile(r"\([ ,;:]+"), "("),
    (re.compile(r"(?<![ ,;:])[ ,;:]+\)"), ")"),
    (re.compile(r" \(\)"), ""),
    (re.compile(r" (?=[,.;](?: |$))", re.MULTILINE), ""),
]


class Link(NamedTuple):
    start: int
    end: int
    target: str


@dataclass(frozen=True, slots=True)
class Article:
    title: str
    text: str = ""
    links: list[Link] = field(default_factory=list)
    redirect: str | None = None


def normal_title(title: str, *, capitalise: bool = True) -> str:
    """MediaWiki's one spelling of a title."""
    title = " ".join(title.replace("_", " ").split())
    return title[:1].upper() + title[1:] if capitalise else title


def without_marks(text: str) -> str:
    return _MARKS.sub("", text)


def mark_link(anchor: str, target: str, targets: list[str]) -> str:
    """The anchor as `linked_prose` will find it. A link to a section names no entity."""
    if not anchor.strip() or "#" in target or _MARKS.search(anchor):
        return anchor
    targets.append(target)
    return anchor.replace(anchor.strip(), f"\x02{len(targets) - 1}\x03{anchor.strip()}\x04", 1)


def linked_prose(title: str, paragraphs: Sequence[str], targets: Sequence[str]) -> Article:
    """An article from paragraphs with the marks of `mark_link`."""
    marked = "\n\n".join(filter(None, map(str.strip, paragraphs)))
    for pattern, replacement in _DEBRIS:
        marked = pattern.sub(replacement, marked)
    links: list[Link] = []
    removed = 0

    def unmark(match: re.Match[str]) -> str:
        nonlocal removed
        anchor, start = match[2] or "", match.start() - removed
        if anchor.strip():
            links.append(Link(start, start + len(anchor), targets[int(match[1])]))
        removed += len(match[0]) - len(anchor)
        return anchor

    return Article(title, _MARKED.sub(unmark, marked), links)
