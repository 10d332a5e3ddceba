"""Articles and the links between them, on disk, since Wikipedia has some 200 million."""

import sqlite3
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import msgspec
import numpy as np

from spanwise.formats.wiki.articles import Link

_LONGEST_REDIRECT_CHAIN = 3
_TABLES = """
CREATE TABLE IF NOT EXISTS articles (id INTEGER PRIMARY KEY, title TEXT, content BLOB);
CREATE TABLE IF NOT EXISTS redirects (title TEXT, target TEXT);
CREATE TABLE IF NOT EXISTS links (article INTEGER, number INTEGER, target TEXT);
"""
_RESOLVE = """
CREATE TABLE names (title TEXT PRIMARY KEY, entity INTEGER) WITHOUT ROWID;
INSERT INTO names SELECT title, id FROM articles;
{follow_redirects}
CREATE TABLE anchors (entity INTEGER, article INTEGER, number INTEGER,
    PRIMARY KEY (entity, article, number)) WITHOUT ROWID;
INSERT INTO anchors SELECT entity, article, number FROM links JOIN names ON title = target
    WHERE entity != article ORDER BY 1, 2, 3;
CREATE TABLE entities AS
    SELECT entity FROM anchors GROUP BY entity HAVING count(DISTINCT article) >= {min_links};
"""
_FOLLOW_REDIRECTS = """
INSERT OR IGNORE INTO names
    SELECT redirects.title, entity FROM redirects JOIN names ON names.title = target;
"""


class IndexedArticle(msgspec.Struct, frozen=True, array_like=True):
    text: str
    sentences: list[tuple[int, int]]
    links: list[Link]

    def packed(self) -> bytes:
        return zlib.compress(msgspec.msgpack.encode(self), 1)


@dataclass(frozen=True, slots=True)
class Anchor:
    """The link of that number in that article."""

    article: int
    number: int


class LinkIndex:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.executescript(_TABLES)
        self.article = lru_cache(maxsize=64)(self._article)

    def add_article(self, title: str, content: bytes, targets: list[str]) -> None:
        added = self._database.execute("INSERT INTO articles VALUES (NULL, ?, ?)", [title, content])
        rows = ((added.lastrowid, number, target) for number, target in enumerate(targets))
        self._database.executemany("INSERT INTO links VALUES (?, ?, ?)", rows)

    def add_redirect(self, title: str, target: str) -> None:
        self._database.execute("INSERT INTO redirects VALUES (?, ?)", [title, target])

    def resolve(self, min_links: int) -> None:
        """Find the entities: the articles that at least `min_links` others link to."""
        if not self._one("SELECT count() FROM sqlite_master WHERE name = 'entities'"):
            follow = _FOLLOW_REDIRECTS * _LONGEST_REDIRECT_CHAIN
            script = _RESOLVE.format(follow_redirects=follow, min_links=int(min_links))
            self._database.executescript(f"BEGIN; {script} COMMIT;")

    def entity_count(self) -> int:
        return self._one("SELECT count() FROM entities")

    def resolved_count(self) -> int:
        return self._one("SELECT count() FROM anchors")

    def entities(self, first: int) -> Iterator[tuple[int, int]]:
        """The place and id of each entity, from the place `first` on."""
        for place in range(first, self.entity_count()):
            yield place, self._one("SELECT entity FROM entities WHERE rowid = ?", place + 1)

    def anchors_of(self, entity: int) -> list[Anchor]:
        query = "SELECT article, number FROM anchors WHERE entity = ? ORDER BY 1, 2"
        return [Anchor(*row) for row in self._database.execute(query, [entity])]

    def random_anchor(self, random: np.random.Generator) -> Anchor:
        row = int(random.integers(self._one("SELECT max(rowid) FROM links"))) + 1
        query = "SELECT article, number FROM links WHERE rowid = ?"
        return Anchor(*self._database.execute(query, [row]).fetchone())

    def _article(self, number: int) -> tuple[str, IndexedArticle]:
        query = "SELECT title, content FROM articles WHERE id = ?"
        title, content = self._database.execute(query, [number]).fetchone()
        return title, msgspec.msgpack.decode(zlib.decompress(content), type=IndexedArticle)

    def _one(self, query: str, *values: int) -> int:
        return int(self._database.execute(query, values).fetchone()[0])
