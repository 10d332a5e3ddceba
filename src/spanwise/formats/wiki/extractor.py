"""WikiExtractor's output, as <doc> elements or JSON Lines, with or without links."""

import html
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from spanwise.errors import DataError
from spanwise.formats.wiki.articles import (
    Article,
    linked_prose,
    mark_link,
    normal_title,
    without_marks,
)

_DOC = re.compile(r'<doc [^\n]*?title="([^\n]*)"[^"\n]*>[^\S\n]*\n(.*)</doc>', re.DOTALL)
_WIKI_LINK = re.compile(r'a href="[^"/:#?.]+"')  # no address of the web looks like this
_ANCHOR = re.compile(r'<a href="([^"<>]*)">([^<\n]*)</a>')


@dataclass(frozen=True, slots=True)
class ExtractedPage:
    title: str
    markup: str

    def __len__(self) -> int:
        return len(self.markup)

    @staticmethod
    def from_element(markup: str, place: str) -> "ExtractedPage":
        match = _DOC.fullmatch(markup)
        if match is None:
            raise DataError(f"{place}: the <doc> has no title.")
        heading, _, body = match[2].partition("\n")
        repeats_title = html.unescape(heading.strip()) == html.unescape(match[1])
        return ExtractedPage(match[1], body if repeats_title else match[2])

    @staticmethod
    def from_record(fields: dict[str, Any]) -> "ExtractedPage | None":
        """None for a record of any other origin, whose text is not markup."""
        title, text = fields.get("title"), fields.get("text")
        if not (isinstance(title, str) and isinstance(text, str)):
            return None
        marked = "revid" in fields or "curid=" in str(fields.get("url"))
        is_extracted = marked or _WIKI_LINK.search(text)
        return ExtractedPage(title, text) if is_extracted and "entities" not in fields else None

    def parse(self) -> Article:
        targets: list[str] = []

        def mark(match: re.Match[str]) -> str:
            target = unquote(match[1])
            if "://" in target:
                return match[2]
            return mark_link(match[2], normal_title(target), targets)

        marked = _ANCHOR.sub(mark, without_marks(html.unescape(self.markup)))
        return linked_prose(normal_title(html.unescape(self.title)), marked.split("\n"), targets)
