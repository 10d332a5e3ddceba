"""Which parts of a web page are not its content: scripts, hidden text and navigation.

trafilatura 2.4 is not used, because losing content is worse than keeping a menu. On 43 of
Readability's test pages it keeps 93.8% of the content's words (94.1% with `favor_recall`) and loses
over 5% on 12 pages; this filter keeps 99.7% and loses that much on one. In return, 96% of its words
are content, against 82% here. `benchmarks/web_pages.py` measures both.
"""

import re
from collections import Counter
from typing import Any

_NEVER_TEXT = frozenset(
    "title script style noscript template svg canvas iframe object audio video select datalist "
    "textarea rt rp annotation annotation-xml".split()
)
_STRUCK_OUT = frozenset(["del", "s", "strike"])
_AROUND_CONTENT = frozenset(["header", "footer", "aside"])
_ROLES = frozenset("navigation banner contentinfo search menu menubar".split())
_CONTAINERS = frozenset("div ul ol dl menu section table td".split())
# Whole words of a class or an id, so that "navy" is none of them.
_NAVIGATION = frozenset(
    "nav navbar navbox navigation subnav topnav sidenav breadcrumb breadcrumbs toc".split()
)
_NAVIGATION_OUTSIDE_CONTENT = _NAVIGATION | {"menu", "submenu", "menubar", "sidebar", "footer"}
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_STRIKING = re.compile(r"text-decoration(-line)?\s*:\s*line-through", re.IGNORECASE)
_SAYS_HIDDEN = re.compile(r"hid(e|den)|none|invisible", re.IGNORECASE)
_SELECTOR = re.compile(r"[.#][\w-]+")
_IN_CONTENT = "ancestor::*[self::article or self::main or @role='main']"
_PROSE = 200  # letters in paragraphs, outside links


class PageFilter:
    """A message has no navigation: its header and footer are a greeting and a signature."""

    def __init__(self, root: Any, *, is_message: bool = False) -> None:
        self._root, self._is_message = root, is_message
        self._hiding = _hiding_selectors(root)
        openers = "//*[@aria-expanded or @role='tab'][not(@aria-haspopup)]/@aria-controls"
        self._panels = {name for names in root.xpath(openers) for name in names.split()}

    def main_parts(self) -> list[Any]:
        """What the page itself marks as its content, where that is shown."""
        if self._is_message:
            return []
        marked = "[self::main or @role='main']"
        return [
            main
            for main in self._root.xpath(f"//*{marked}[not(ancestor::*{marked})]")
            if not any(
                own.tag in _NEVER_TEXT or self._is_hidden(own)
                for own in (main, *main.iterancestors())
            )
        ]

    def leaves_out(self, element: Any) -> bool:
        tag, classes = element.tag, element.get("class", "").split()
        if tag in _NEVER_TEXT or tag in _STRUCK_OUT or _STRIKING.search(element.get("style", "")):
            return True
        is_citation = element.get("role") == "doc-noteref" or (
            tag == "sup" and "reference" in classes
        )
        # "[edit]" or "¶" beside a heading
        is_mark = "mw-editsection" in classes or ("headerlink" in classes and _letters(element) < 2)
        if is_citation or is_mark or self._is_hidden(element):
            return True
        if self._is_message:
            return False
        if tag == "nav" or element.get("role") in _ROLES:
            return not _holds_content(element)
        if tag in _AROUND_CONTENT:
            inside = element.xpath(f"{_IN_CONTENT} | ancestor::section")
            return not (inside or element.find(".//h1") is not None or _holds_content(element))
        return tag in _CONTAINERS and _is_menu(element)

    def _is_hidden(self, element: Any) -> bool:
        """A closed panel of an accordion or of tabs is content, which a click shows."""
        if element.tag in ("html", "body"):  # hidden only until a script has run
            return False
        hidden = (
            element.get("hidden") not in (None, "until-found")
            or (element.tag == "dialog" and element.get("open") is None)
            or _HIDING.search(element.get("style", ""))
            or not self._hiding.isdisjoint(_selectors_of(element))
        )
        if not hidden or element.get("id") in self._panels or element.get("role") == "tabpanel":
            return False
        before = element.getprevious()
        follows_opener = before is not None and (
            before.xpath("(. | button)[@aria-expanded][not(@aria-haspopup or @aria-controls)]")
            or (before.tag == "button" and "accordion" in before.get("class", ""))
        )
        return not follows_opener


def _selectors_of(element: Any) -> list[str]:
    """The simple ones, as `#a`, `.b` and `p.b`."""
    names = [f"#{element.get('id')}", *(f".{name}" for name in element.get("class", "").split())]
    return names + [f"{element.tag}{name}" for name in names]


def _hiding_selectors(root: Any) -> set[str]:
    """What the page's own styles hide or strike out, and nothing is likely to show again."""
    sheet = "".join(root.xpath("//style[not(@media) or @media='all' or @media='screen']/text()"))
    hiding, mentions, depth, selectors = set[str](), Counter[str](), 0, ""
    for text, brace in re.findall(r"([^{}]*+)([{}]|$)", sheet):
        if brace == "{":
            selectors = text.rpartition("*/")[2]
            mentions.update(_SELECTOR.findall(selectors))
            depth += 1
        else:
            if depth == 1 and (_HIDING.search(text) or _STRIKING.search(text)):  # not under @media
                hiding.update(selector.strip() for selector in selectors.split(","))
            depth, selectors = max(depth - 1, 0), ""
    is_static = root.find(".//script") is None
    once = (own for own in hiding if mentions[re.sub(r"^\w+", "", own)] == 1)
    return {own for own in once if is_static or _SAYS_HIDDEN.search(own)}


def _is_menu(element: Any) -> bool:
    names = f"{element.get('class', '')} {element.get('id', '')} {element.tag}"
    words = {word.lower() for word in _NAME_WORD.findall(names)}
    if words.isdisjoint(_NAVIGATION_OUTSIDE_CONTENT):
        return False
    if words.isdisjoint(_NAVIGATION) and element.xpath(_IN_CONTENT):
        return False
    return _linked(element) > 0.6 * _letters(element) and not _holds_content(element)


def _holds_content(element: Any) -> bool:
    """As when its end tag is missing, or an article's lead stands in the header."""
    if next(element.iter("main"), None) is not None:
        return True
    return sum(_letters(own) - _linked(own) for own in element.iter("p")) >= _PROSE


def _linked(element: Any) -> int:
    return sum(map(_letters, element.iter("a")))


def _letters(element: Any) -> int:
    return len("".join("".join(element.itertext()).split()))
