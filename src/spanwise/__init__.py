"""spanwise reads documents into spans: entities, coreference chains, relations and answers."""

import importlib
from typing import TYPE_CHECKING, Any

from spanwise.document import (
    Answer,
    Classification,
    Detail,
    Document,
    Entity,
    Evidence,
    Mention,
    Question,
    Record,
    Relation,
    Span,
)
from spanwise.errors import DataError, ModelError, SpanwiseError, SpanwiseWarning, UsageError
from spanwise.graph import Graph
from spanwise.version import __version__ as __version__

if TYPE_CHECKING:
    from spanwise.corpus.indexing import update_index
    from spanwise.corpus.merging import merge
    from spanwise.corpus.run import extract_corpus
    from spanwise.formats.exports.table import save
    from spanwise.formats.inputs import read_files
    from spanwise.learning.api import train
    from spanwise.runtime.extraction.extractor import Extractor
    from spanwise.runtime.reading.reader import Reader
    from spanwise.runtime.retrieval.index import Index

__all__ = [
    "Answer",
    "Classification",
    "DataError",
    "Detail",
    "Document",
    "Entity",
    "Evidence",
    "Extractor",
    "Graph",
    "Index",
    "Mention",
    "ModelError",
    "Question",
    "Reader",
    "Record",
    "Relation",
    "Span",
    "SpanwiseError",
    "SpanwiseWarning",
    "UsageError",
    "extract_corpus",
    "merge",
    "read_files",
    "save",
    "train",
    "update_index",
]

# Imported on first use, so that `spanwise --help` does not wait for NumPy.
_HOMES = {
    "Extractor": "spanwise.runtime.extraction.extractor",
    "Index": "spanwise.runtime.retrieval.index",
    "Reader": "spanwise.runtime.reading.reader",
    "extract_corpus": "spanwise.corpus.run",
    "merge": "spanwise.corpus.merging",
    "save": "spanwise.formats.exports.table",
    "read_files": "spanwise.formats.inputs",
    "train": "spanwise.learning.api",
    "update_index": "spanwise.corpus.indexing",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'spanwise' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
