"""How much of a web page's content each reader keeps, and how much else.

    pip install trafilatura
    python benchmarks/web_pages.py FOLDER

FOLDER has NAME.source.html.gz and NAME.expected.html.gz, from mozilla/readability's test pages.
Words are compared as bags, and the means are over pages.
"""

import gzip
import re
import sys
import time
import warnings
from collections import Counter
from pathlib import Path
from statistics import fmean

import trafilatura
from lxml import html

from spanwise.formats.sources.web import html_text

READERS = {
    "spanwise": lambda page: html_text(page, "page", 10**7),
    "trafilatura": trafilatura.extract,
    "trafilatura, favor_recall": lambda page: trafilatura.extract(page, favor_recall=True),
}


def words(text):
    return Counter(re.findall(r"\w+", (text or "").lower()))


def expected_words(path):
    content = html.fromstring(gzip.decompress(path.read_bytes()).decode())
    return words(" ".join(content.xpath("//text()[not(ancestor::svg or ancestor::noscript)]")))


def main(folder):
    warnings.simplefilter("ignore")
    pages = {
        path.name.split(".")[0]: (
            gzip.decompress(path.read_bytes()),
            expected_words(path.with_name(path.name.replace(".source.", ".expected."))),
        )
        for path in sorted(folder.glob("*.source.html.gz"))
    }
    for name, read in READERS.items():
        started, recall, precision = time.process_time(), {}, []
        for title, (page, expected) in pages.items():
            found = words(read(page))
            if expected:
                recall[title] = (found & expected).total() / expected.total()
                precision.append((found & expected).total() / max(found.total(), 1))
        poor = {title: round(share, 2) for title, share in recall.items() if share < 0.95}
        print(
            f"{name}: recall {fmean(recall.values()):.1%}, precision {fmean(precision):.1%}, "
            f"{time.process_time() - started:.1f} CPU s; of {len(recall)} pages, {len(poor)} lose "
            f"over 5%: {poor}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
