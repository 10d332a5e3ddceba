"""The table of output formats, and `save`."""

import io
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from spanwise.document import Document
from spanwise.errors import UsageError
from spanwise.formats.exports.streams import open_output, write_json, write_jsonl
from spanwise.graph import Graph
from spanwise.lazy import Lazy


@dataclass(frozen=True, slots=True)
class Export:
    """`write` takes the results and what `open` gives for a path, or for standard output.

    `note` goes into the help of --format. With `needs_stamp`, its files look like a user's texts.
    """

    suffixes: tuple[str, ...]
    write: Callable[[Iterable[Any], Any], None]
    open: Callable[[Path | None], AbstractContextManager[Any]] = open_output
    is_folder: bool = False
    note: str = ""
    is_binary: bool = False
    needs_stamp: bool = False

    def opening(self) -> str:
        """How each of its files begins, if they all begin alike."""
        blank = io.StringIO()
        if self.suffixes and not self.is_binary:
            self.write([], blank)
        # Earlier releases wrote their sheets of relations without the last column.
        return blank.getvalue()[:200].removesuffix(",details\n")


def _writer(name: str) -> Lazy:
    return Lazy(f"formats.exports.{name}")


def _sheet(write: str, module: str = "sheets") -> Export:
    """Excel needs the byte-order mark to read a file as UTF-8."""
    return Export(
        (".csv",), _writer(f"{module}:{write}"), partial(open_output, encoding="utf-8-sig")
    )


_PAGES = (".html", ".htm")
_NEO4J = Export((), _writer("neo4j:write_neo4j"), _writer("neo4j:open_folder"), is_folder=True)
_LABEL_STUDIO = Export(
    (), _writer("label_studio:write_tasks"), _writer("label_studio:open_project")
)
_BRAT = Export(
    (), _writer("brat:write_collection"), _writer("brat:open_collection"), is_folder=True
)
_WORKBOOK = Export(
    (".xlsx",),
    _writer("records:write_workbook"),
    _writer("records:open_workbook"),
    is_binary=True,
    needs_stamp=True,
)
_RESOLVED = Export(
    (".txt",),
    _writer("texts:write_resolved"),
    note="has names in place of pronouns",
    needs_stamp=True,
)

# A format's name, the commands whose results it can hold, and how it writes them. Every command
# also has table, jsonl and json.
EXPORTS: list[tuple[str, tuple[str, ...], Export]] = [
    ("csv", ("extract", "merge"), _sheet("write_relations")),
    ("csv", ("find",), _sheet("write_mentions")),
    ("csv", ("ask",), _sheet("write_answers")),
    ("csv", ("classify",), _sheet("write_classes")),
    ("csv", ("fill",), replace(_sheet("write_csv", "records"), needs_stamp=True)),
    ("xlsx", ("fill",), _WORKBOOK),
    ("html", ("extract", "find"), Export(_PAGES, Lazy("view.viewer:write_page"))),
    ("html", ("merge",), Export(_PAGES, _writer("html:write_graph_page"))),
    ("graphml", ("extract", "merge"), Export((".graphml",), _writer("graphml:write_graphml"))),
    ("turtle", ("extract", "merge"), Export((".ttl",), _writer("turtle:write_turtle"))),
    ("neo4j", ("extract", "merge"), _NEO4J),
    ("text", ("extract",), _RESOLVED),
    ("conll", ("extract",), Export((".conll",), _writer("texts:write_conll"))),
    ("corefud", ("extract",), Export((".conllu",), _writer("texts:write_corefud"))),
    ("docred", ("extract",), Export((), _writer("docred:write_docred"))),
    ("label-studio", ("extract", "find"), _LABEL_STUDIO),
    ("doccano", ("extract", "find"), Export((), _writer("doccano:write_doccano"))),
    ("brat", ("extract", "find"), _BRAT),
]


def exports_of(command: str) -> dict[str, Export]:
    return {name: export for name, commands, export in EXPORTS if command in commands}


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
    exports |= exports_of("merge" if isinstance(results, Graph) else "extract")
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
