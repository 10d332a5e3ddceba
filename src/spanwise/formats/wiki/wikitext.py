"""Wikitext to running prose with links: no headings, lists, tables, captions or references."""

from __future__ import annotations

import html
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

import regex

from spanwise.errors import DataError
from spanwise.formats.wiki.articles import (
    Article,
    linked_prose,
    mark_link,
    normal_title,
    without_marks,
)

_FILES, _CATEGORIES = 6, 14
_ON_EVERY_WIKI = {"file": _FILES, "image": _FILES, "category": _CATEGORIES, "media": -2}
_ON_EVERY_WIKI |= {"special": -1, "talk": 1, "user": 2, "project": 4, "template": 10, "help": 12}
_MEDIA = re.compile(r":.*\.(jpe?g|png|gif|svg|tiff?|webp|og[gav]|webm|pdf)$", re.IGNORECASE)
_LANGUAGE = re.compile(r"([a-z]{2,3}(-[a-z]+)*|simple):")
_OTHER_WIKI = re.compile(r"([a-z]|wik[a-z]+|commons|meta|species):", re.IGNORECASE)

# A third of a page is references, so cutting them first saves the parser that much time.
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_REFERENCE = re.compile(r"<ref\b[^<>]*/>|<ref\b[^<>]*>(?:[^<]++|<(?!/?ref\b))*+</ref\s*>", re.I)
_STYLE = re.compile(r"'{5}|'{2,3}(?!')|__[A-Z]+__")
_TABLE_EDGE = re.compile(r"^[: ]*(\{\|)|^ *\|\}(?!\})", re.MULTILINE)
_NOT_PROSE = re.compile(r"[*#:;|!=]|\{\||----")
_UNPARSED = re.compile(r"\{\{|\}\}|\[\[|\]\]|</?(?:ref|t[rdh]|table)\b")
_LINK_TRAIL = regex.compile(r"\x04(\p{Ll}+)")  # [[dog]]s is one anchor
# For each opener that never closes, the parser reads to the page's end and back.
_BRACKET = re.compile(r"\{\{|\}\}|\[\[|\]\]|\{\||\|\}(?!\})|</?[a-zA-Z]\w*+(?![^<>]{0,200}/>)")
_OPENERS = {"}}": "{{", "]]": "[[", "|}": "{|"}
_NEED_NO_END = {"<br", "<hr", "<li", "<dd", "<dt", "<td", "<th", "<tr"}
_MOST_REREADING = 20_000_000  # characters, which take a few seconds
_INLINE_TAGS = frozenset(
    "abbr b bdi big blockquote center cite code del dfn div em font i ins kbd mark nowiki "
    "onlyinclude noinclude p poem q s samp small span strong sub sup time tt u var".split()
)
_SYMBOLS = {"'": "'", "'s": "'s", "nbsp": " ", "ndash": "\u2013", "mdash": "\u2014"}
_SYMBOLS |= {"snd": " \u2013 ", "spaced ndash": " \u2013 "}


def _measure(given: list[str]) -> str:
    """The amount in its first unit: "5 km", "5 to 6 km" or "6 ft 2 in"."""
    return " ".join(given[: 4 if len(given) > 3 and given[2][:1].isdigit() else 2])


# English Wikipedia's commonest templates that stand for words, from their unnamed arguments.
_TEMPLATES: dict[str, Callable[[list[str]], str]] = {
    **dict.fromkeys("nowrap nobr small sic abbr ill nihongo flag val".split(), itemgetter(0)),
    **dict.fromkeys("lang langx transl transliteration".split(), itemgetter(-1)),
    **dict.fromkeys(("convert", "cvt"), _measure),
    **dict.fromkeys(("circa", "c."), lambda given: f"c. {given[0]}"),
    "as of": lambda given: f"As of {given[0]}",
    "frac": lambda given: " ".join([*given[:-2], "/".join(["1", *given][-2:])]),
}


@dataclass(frozen=True, slots=True)
class Site:
    namespaces: dict[str, int] = field(default_factory=dict)  # by lower-case local name
    capitalises: bool = True

    def namespace_of(self, title: str) -> int | None:
        prefix, colon, _ = title.partition(":")
        name = normal_title(prefix).casefold()
        return self.namespaces.get(name, _ON_EVERY_WIKI.get(name)) if colon else None


def parse_wikitext(title: str, wikitext: str, site: Site, place: str) -> Article:
    import mwparserfromhell

    source = _without_tables(_REFERENCE.sub("", _COMMENT.sub("", without_marks(wikitext))))
    if _unclosed(source) * len(source) > _MOST_REREADING:
        raise DataError(
            f"{place}: the wikitext of {title!r} has too much markup that never closes."
        )
    renderer = _Renderer(site)
    try:
        marked = renderer.text(mwparserfromhell.parse(source, skip_style_tags=True))
    except (mwparserfromhell.parser.ParserError, RecursionError):
        raise DataError(f"{place}: the wikitext of {title!r} cannot be parsed.") from None
    marked = _STYLE.sub("", _LINK_TRAIL.sub("\\1\x04", marked))
    lines = ("" if _NOT_PROSE.match(line) else line for line in map(str.strip, marked.split("\n")))
    paragraphs = [text.replace("\n", " ") for text in "\n".join(lines).split("\n\n")]
    prose = [text for text in paragraphs if not _UNPARSED.search(text)]
    return linked_prose(title, prose, renderer.targets)


def _unclosed(source: str) -> int:
    depths: Counter[str] = Counter()
    for bracket in map(str.lower, _BRACKET.findall(source)):
        opener = _OPENERS.get(bracket, bracket.replace("</", "<"))
        depths[opener] = depths[opener] + 1 if opener == bracket else max(depths[opener] - 1, 0)
    return sum(depth for opener, depth in depths.items() if opener not in _NEED_NO_END)


def _without_tables(source: str) -> str:
    """A table that never closes stays, and loses its rows as any line that is no prose does."""
    kept, opened, position = [], [], 0
    for edge in _TABLE_EDGE.finditer(source):
        if edge[1]:
            opened.append(edge.start())
        elif opened:
            start = opened.pop()
            if not opened:
                kept.append(source[position:start])
                position = edge.end()
    return "".join([*kept, source[position:]])


@dataclass(slots=True)
class _Renderer:
    site: Site
    targets: list[str] = field(default_factory=list)

    def text(self, code: Any) -> str:
        return "".join(map(self._node, code.nodes)) if code is not None else ""

    def _node(self, node: Any) -> str:
        match type(node).__name__:
            case "Text":
                return str(node.value)
            case "HTMLEntity":
                return without_marks(html.unescape(str(node)))
            case "Wikilink":
                return self._link(node)
            case "ExternalLink":
                return self.text(node.title) if node.brackets else str(node.url)
            case "Template":
                return self._template(node)
            case "Tag":
                return self._tag(node)
        return "\n"  # a heading

    def _link(self, node: Any) -> str:
        written = without_marks(html.unescape(str(node.title))).strip()
        target = written.removeprefix(":")
        namespace, language = self.site.namespace_of(target), _LANGUAGE.match(target)
        embeds = namespace in (_FILES, _CATEGORIES) or _MEDIA.search(target)
        if target == written and (embeds or (language and node.text is None)):
            return ""
        anchor = self.text(node.text) or target
        if namespace is not None or language or _OTHER_WIKI.match(target):
            return anchor
        title = normal_title(target, capitalise=self.site.capitalises)
        return mark_link(anchor, title, self.targets)

    def _template(self, node: Any) -> str:
        name = str(node.name).strip().lower()
        if name not in _TEMPLATES:
            return _SYMBOLS.get(name, "")
        numbered = (parameter for parameter in node.params if str(parameter.name).strip().isdigit())
        given = [self.text(parameter.value).strip() for parameter in numbered]
        return _TEMPLATES[name](given) if given else ""

    def _tag(self, node: Any) -> str:
        name = str(node.tag).lower()
        if node.wiki_markup and node.self_closing:  # opens a list's line, which is then dropped
            return str(node.wiki_markup)
        text = self.text(node.contents) if name in _INLINE_TAGS else " " * (name == "br")
        return "^" * (name == "sup" and text[-1:].isdigit()) + text  # or a million would read 106
