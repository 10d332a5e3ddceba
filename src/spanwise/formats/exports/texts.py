"""Documents as lines of text: with names for pronouns, or in the columns of CoNLL and CorefUD."""

from collections.abc import Iterable
from typing import TextIO

from spanwise.document import Document
from spanwise.formats.datasets import conll, corefud
from spanwise.view.console import harmless


def write_resolved(documents: Iterable[Document], stream: TextIO) -> None:
    """A blank line parts two texts."""
    for index, document in enumerate(documents):
        text = document.resolved_text()
        _put("\n" * bool(index) + text + "\n" * (not text.endswith("\n")), stream)


def write_conll(documents: Iterable[Document], stream: TextIO) -> None:
    for document in documents:
        _put(conll.write_conll(document), stream)


def write_corefud(documents: Iterable[Document], stream: TextIO) -> None:
    for text in corefud.write_corefud((document, None) for document in documents):
        _put(text, stream)


def _put(text: str, stream: TextIO) -> None:
    # JSON input can hold half a surrogate pair, which UTF-8 cannot.
    text = harmless(text) if stream.isatty() else text.encode(errors="backslashreplace").decode()
    print(text, end="", file=stream, flush=True)
