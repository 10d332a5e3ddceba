"""The table of output formats, and `save`."""

import io
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from spanwise.document import Document
from spanwise.errors import UsageError
from spanwise.formats.exports import neo4j, sheets
from spanwise.formats.exports.docred import write_docred
from spanwise.formats.exports.graphml import write_graphml
from spanwise.formats.exports.streams import open_output, write_json, write_jsonl
from spanwise.formats.exports.turtle import write_turtle
from spanwise.graph import Graph, as_document
from spanwise.view.console import harmless
from spanwise.view.viewer import write_page


@dataclass(frozen=True, slots=True)
class Export:
    """`write` takes the results and what `open` gives for a path, or for standard output."""

    suffixes: tuple[str, ...]
    write: Callable[[Iterable[Any], Any], None]
    open: Callable[[Path | None], AbstractContextManager[Any]] = open_output
    is_folder: bool = False

    def opening(self) -> str:
        """How each of its files begins, if they all begin alike."""
        blank = io.StringIO()
        if self.suffixes:
            self.write([], blank)
        return blank.getvalue()[:200]


def save(
    results: Document | Graph | Iterable[Document],
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
) -> None:
    """Write documents or a merged graph as `extract -o` and `merge -o` do.

    `format` is by default told by the suffix. The file appears whole or not at all.
    """
    target, single = Path(path).expanduser(), isinstance(results, Document | Graph)
    exports = json_exports(lambda result: result.to_dict(), as_list=lambda: not single)
    exports |= GRAPH_EXPORTS if isinstance(results, Graph) else DOCUMENT_EXPORTS
    export = exports[choose_format(format, target, exports)]
    with export.open(target) as stream:
        export.write([results] if isinstance(results, Document | Graph) else results, stream)


def choose_format(wanted: str | None, path: Path, exports: Mapping[str, Export]) -> str:
    by_suffix = {suffix: name for name, export in exports.items() for suffix in export.suffixes}
    if wanted and wanted not in exports:
        raise UsageError(f"There is no format {wanted!r}. Choose from: {', '.join(exports)}.")
    if not wanted and path.suffix.lower() not in by_suffix:
        raise UsageError(
            f"{path}: the suffix names no output format. Use one of {' '.join(by_suffix)}, or "
            "give --format."
        )
    return wanted or by_suffix[path.suffix.lower()]


def json_exports(
    as_dict: Callable[[Any], dict[str, Any]], *, as_list: Callable[[], bool]
) -> dict[str, Export]:
    """`as_list` is asked once there is a first result, which may show the input to be records."""

    def write(results: Iterable[Any], stream: TextIO) -> None:
        records = map(as_dict, results)
        first = list(islice(records, 1))
        write_json(chain(first, records), stream, as_list=as_list())

    return {
        "jsonl": Export((".jsonl", ".ndjson"), lambda rs, out: write_jsonl(map(as_dict, rs), out)),
        "json": Export((".json",), write),
    }


def sheet(write: Callable[[Iterable[Any], TextIO], None]) -> Export:
    """Excel needs the byte-order mark to read a file as UTF-8."""
    return Export((".csv",), write, partial(open_output, encoding="utf-8-sig"))


def _write_resolved(documents: Iterable[Document], stream: TextIO) -> None:
    """A blank line parts two texts."""
    for index, document in enumerate(documents):
        text = document.resolved_text()
        _put("\n" * bool(index) + text + "\n" * (not text.endswith("\n")), stream)


def _write_conll(documents: Iterable[Document], stream: TextIO) -> None:
    from spanwise.formats.datasets.conll import write_conll

    for document in documents:
        _put(write_conll(document), stream)


def _write_corefud(documents: Iterable[Document], stream: TextIO) -> None:
    from spanwise.formats.datasets.corefud import write_corefud

    for text in write_corefud((document, None) for document in documents):
        _put(text, stream)


def _put(text: str, stream: TextIO) -> None:
    # JSON input can hold half a surrogate pair, which UTF-8 cannot.
    text = harmless(text) if stream.isatty() else text.encode(errors="backslashreplace").decode()
    print(text, end="", file=stream, flush=True)


_PAGES = (".html", ".htm")
_OF_GRAPHS = {
    "csv": sheet(sheets.write_relations),
    "graphml": Export((".graphml",), write_graphml),
    "turtle": Export((".ttl",), write_turtle),
    "neo4j": Export((), neo4j.write_neo4j, neo4j.open_folder, is_folder=True),
}
GRAPH_EXPORTS = _OF_GRAPHS | {
    "html": Export(_PAGES, lambda graphs, stream: write_page(map(as_document, graphs), stream))
}
DOCUMENT_EXPORTS = _OF_GRAPHS | {
    "html": Export(_PAGES, write_page),
    "text": Export((".txt",), _write_resolved),
    "conll": Export((".conll",), _write_conll),
    "corefud": Export((".conllu",), _write_corefud),
    "docred": Export((), write_docred),
}
FOUND_EXPORTS = {"html": DOCUMENT_EXPORTS["html"], "csv": sheet(sheets.write_mentions)}
