"""A tiny wiki, written as MediaWiki and WikiExtractor write theirs."""

from xml.sax.saxutils import escape

from helpers import FIRMS, PEOPLE, TOWNS

HEADER = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/" xml:lang="en">
  <siteinfo><case>first-letter</case><namespaces>
    <namespace key="0" case="first-letter" />
    <namespace key="6" case="first-letter">Fails</namespace>
    <namespace key="14" case="first-letter">Kategoreja</namespace>
  </namespaces></siteinfo>
"""


def page(title, wikitext, namespace=0, extra=""):
    return (
        f"  <page>\n    <title>{escape(title)}</title><ns>{namespace}</ns>{extra}\n"
        f"    <revision><text>{escape(wikitext)}</text></revision>\n  </page>\n"
    )


def redirect(title, target):
    return page(title, f"#REDIRECT [[{target}]]", extra=f'<redirect title="{target}" />')


def dump(pages):
    return HEADER + "".join(pages) + "</mediawiki>\n"


def toy_pages(people=PEOPLE):
    """Each person links to a town and a firm. The firms link to Oslo through a redirect."""
    pages = [page(town, f"'''{town}''' is a town by the sea. It is old.") for town in TOWNS]
    pages += [
        page(firm, f"'''{firm}''' is a firm in [[Christiania|the capital]].") for firm in FIRMS
    ]
    pages += [redirect("Christiania", "Kristiania"), redirect("Kristiania", "Oslo")]
    for number, person in enumerate(people):
        town, firm = TOWNS[number % len(TOWNS)], FIRMS[number % len(FIRMS)]
        text = f"{person} was born in [[{town}]]. {person} works for [[{firm}]], far from {town}."
        pages.append(page(person, text))
    return pages
