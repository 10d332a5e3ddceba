"""The hashes of a model's training triples, which Ign F1 leaves out."""

import io
from collections.abc import Iterable, Sequence, Set

import numpy as np

from spanwise.document import Document
from spanwise.learning.tasks.graph.labels import in_terms_of
from spanwise.metrics.graph import document_facts
from spanwise.runtime.extraction.graph_settings import RelationType
from spanwise.runtime.folder import ModelFolder

_FILE = "seen_facts.npy"


def training_facts(
    base: ModelFolder | str, documents: Iterable[Document], types: Sequence[RelationType]
) -> set[int]:
    """Those of the documents, and those that the base's encoder has seen."""
    facts: set[int] = set()
    if isinstance(base, ModelFolder) and _FILE in base.manifest.files:
        facts = read_seen_facts(base)
    return facts.union(*(document_facts(in_terms_of(types, document)) for document in documents))


def read_seen_facts(folder: ModelFolder) -> set[int]:
    return set(np.load(folder.file(_FILE), allow_pickle=False).tolist())


def seen_facts_file(facts: Set[int]) -> dict[str, bytes]:
    content = io.BytesIO()
    np.save(content, np.array(sorted(facts), dtype=np.uint64))
    return {_FILE: content.getvalue()}
