"""The public class that ranks the passages of many texts for a question."""

from __future__ import annotations

import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

from spanwise.document import Document
from spanwise.errors import UsageError
from spanwise.runtime.retrieval import store
from spanwise.text.english.questions import is_stop_word, search_words

# Ties go by name and place, so that the order in which files were added changes nothing.
_SEARCH = """
SELECT document, start, stop, -bm25(search) AS score
FROM search JOIN passages ON passages.id = search.rowid JOIN documents ON documents.id = document
WHERE search MATCH ? ORDER BY score DESC, name, start LIMIT ?
"""


class Hit(NamedTuple):
    """A passage, as the characters from `start` to `end` of its document, and its BM25 score."""

    document: Document
    start: int
    end: int
    score: float = 0.0


class Index:
    """Passages that `Reader.ask` searches. Get one with `open` or `of`; threads may share it."""

    def __init__(self, connection: sqlite3.Connection, place: str) -> None:
        self._connection, self._place, self._lock = connection, place, threading.Lock()

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Index:
        """Open a file that `spanwise index` or `update_index` wrote."""
        return cls(store.connect(Path(path).expanduser()), os.fspath(path))

    @classmethod
    def of(cls, texts: Iterable[str | Document]) -> Index:
        """Index texts in memory. A plain string's id is its place among them."""
        if isinstance(texts, str):
            raise TypeError("This takes an iterable of texts, not one text.")
        with store.in_memory() as connection:
            for number, text in enumerate(texts):
                document = text if isinstance(text, Document) else Document(text, id=number)
                store.add_document(connection, document)
        return cls(connection, "The index")

    def search(self, question: str, *, top: int = 10) -> list[Hit]:
        """The passages that best match the question's words, and its pairs of words."""
        if top < 1:
            raise UsageError(f"top must be at least 1, not {top}.")
        words = search_words(question.lower() if question.isupper() else question)
        pairs = [" ".join(pair) for pair in pairwise(words) if not any(map(is_stop_word, pair))]
        terms = [word for word in words if not is_stop_word(word)] or words
        # In quotes a word is never query syntax, and no word holds a quotation mark.
        query = " OR ".join(f'"{term}"' for term in dict.fromkeys(terms + pairs))
        with self._reading() as connection:
            rows = connection.execute(_SEARCH, (query, top)).fetchall() if query else []
            documents = {n: store.read_document(connection, n) for n in {row[0] for row in rows}}
        return [Hit(found, *place) for n, *place in rows if (found := documents[n])]

    def documents(self) -> Iterator[Document]:
        """Every text, with its id and pages."""
        number = 0
        while True:
            with self._reading() as connection:
                query = "SELECT min(id) FROM documents WHERE id > ?"
                [number] = connection.execute(query, (number,)).fetchone()
                document = store.read_document(connection, number)
            if document is None:
                return
            yield document

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        """One transaction, so that an update by another process is seen whole or not at all."""
        with self._lock, store.explained(self._place), self._connection as connection:
            connection.execute("BEGIN")
            yield connection
