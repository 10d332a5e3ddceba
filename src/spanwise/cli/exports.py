"""The formats in which `extract` writes documents, beside tables and JSON."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TextIO

from spanwise.document import Document
from spanwise.view.console import harmless


@dataclass(frozen=True, slots=True)
class Export:
    suffix: str
    write: Callable[[Iterable[Any], TextIO], None]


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


EXPORTS = {
    "text": Export(".txt", _write_resolved),
    "conll": Export(".conll", _write_conll),
    "corefud": Export(".conllu", _write_corefud),
}
