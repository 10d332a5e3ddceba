"""Columns for details, in formats that must declare their columns before the first row."""

import re
from itertools import count
from tempfile import SpooledTemporaryFile

from spanwise.formats.exports.rows import SEPARATOR, EdgeRow

_IN_MEMORY = 16_000_000


def waiting_room() -> SpooledTemporaryFile[str]:
    """Holds the rows until all columns are known, on disk once they are many."""
    return SpooledTemporaryFile(_IN_MEMORY, "w+", encoding="utf-8", newline="\n")


class DetailColumns:
    """`details` has them all as text, and `detail_price` the one, under a name safe in a query."""

    def __init__(self) -> None:
        self._columns: dict[str, str] = {}

    @property
    def names(self) -> list[str]:
        """Those that `cells` has given so far."""
        return ["details", *self._columns.values()] if self._columns else []

    def cells(self, edge: EdgeRow) -> dict[str, str]:
        values = {"details": [edge.details_text()]} if edge.details else {}
        for name, node in edge.details:
            values.setdefault(self._column(name), []).append(node.name)
        return {column: SEPARATOR.join(own) for column, own in values.items()}

    def _column(self, name: str) -> str:
        if name not in self._columns:
            # A GraphML id allows fewer letters than `\w` does.
            stem = "detail_" + re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")
            numbered = (stem if n == 1 else f"{stem}_{n}" for n in count(1))
            self._columns[name] = next(c for c in numbered if c not in self._columns.values())
        return self._columns[name]
