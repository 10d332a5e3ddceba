"""The pages of a MediaWiki XML export."""

import html
import re
from dataclasses import dataclass
from xml.etree import ElementTree

from spanwise.errors import DataError
from spanwise.formats.wiki.articles import Article, normal_title
from spanwise.formats.wiki.wikitext import Site, parse_wikitext

_NAMESPACE = re.compile(r'<namespace\s[^>]*?key="(-?\d+)"[^>]*>([^<]+)</namespace>')
_DECLARATION = re.compile(r"<!(DOCTYPE|ENTITY)", re.IGNORECASE)
_REDIRECT = re.compile(r"\s*#\s*(\w+)\s*:?\s*\[\[([^]|]+)")


def read_site(header: str, place: str) -> Site:
    """What the text before the first page says about the wiki. It need not have a <siteinfo>."""
    if _DECLARATION.search(header):
        raise DataError(
            f"{place}: the XML declares a document type or entities. No MediaWiki export does, "
            "and they can blow up memory or read other files, so it is refused."
        )
    names = {html.unescape(name).casefold(): int(key) for key, name in _NAMESPACE.findall(header)}
    return Site(names, capitalises="<case>case-sensitive</case>" not in header)


@dataclass(frozen=True, slots=True)
class DumpPage:
    place: str
    markup: str
    site: Site

    def __len__(self) -> int:
        return len(self.markup)

    def parse(self) -> Article | None:
        """The last revision of an article or a redirect; None for a page of another namespace."""
        try:
            # Parsed alone, a page can declare no entity and so can use none.
            page = ElementTree.fromstring(self.markup)
        except (ElementTree.ParseError, UnicodeEncodeError) as error:
            cause = "bytes of another encoding" if isinstance(error, UnicodeError) else error
            raise DataError(f"{self.place}: the page is not valid XML ({cause}).") from None
        title = self._normal(page.findtext("title") or "")
        if not title:
            raise DataError(f"{self.place}: the page has no title.")
        if (page.findtext("ns") or str(self.site.namespace_of(title) or 0)).strip() != "0":
            return None
        revisions = page.findall("revision")
        wikitext = (revisions[-1].findtext("text") if revisions else None) or ""

        # The element lacks the target's section, and old exports have the text alone.
        element, stated = page.find("redirect"), _REDIRECT.match(wikitext)
        if stated and (element is not None or stated[1].upper() == "REDIRECT"):
            return Article(title, redirect=self._normal(stated[2]))
        if element is not None:
            return Article(title, redirect=self._normal(element.get("title", "")))
        return parse_wikitext(title, wikitext, self.site, self.place)

    def _normal(self, title: str) -> str:
        return normal_title(title, capitalise=self.site.capitalises)
