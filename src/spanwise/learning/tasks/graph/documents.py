"""The labelled documents that a model of entities and relations can learn from."""

from pathlib import Path

from spanwise.document import Document
from spanwise.errors import DataError, warn
from spanwise.formats.datasets import DatasetReader
from spanwise.formats.datasets.annotation.files import linked_tools
from spanwise.formats.datasets.items import require_graded
from spanwise.learning.tasks.graph import labels
from spanwise.metrics.graph import labels_names
from spanwise.metrics.reviews import as_one_file, is_reviewed

_FORMATS = ("docred", "dwie", "dygie", "gap", "spanwise")


def read_graphs(path: Path, reader: DatasetReader) -> list[Document]:
    items = reader.read(path)
    formats = {*_FORMATS, *linked_tools(items)}
    if foreign := [item for item in items if item.data_format not in formats]:
        name, suited = foreign[0].data_format, "coref" if foreign[0].sheet else "reader"
        suited = "sentence-relations" if name in ("semeval", "tacred") else suited
        lack = (
            "does not mark the names in its mentions" if foreign[0].sheet else "has no coreference"
        )
        raise DataError(
            f"{foreign[0].place}: {name} data {lack}, so it cannot train or score a graph "
            f"model. It suits the task `{suited}`."
        )
    require_graded(items)
    if unusable := [item for item in items if not _is_labelled(item.document)]:
        message = (
            f"{unusable[0].place}: no names are annotated here or in {len(unusable) - 1} more "
            "records. Give each `entities`, as an empty list if it has none"
        )
        if len(unusable) == len(items) or reader.strict:
            raise DataError(f"{message}.")
        warn(f"{message}; these records are left out.")
    for item in items:
        labels.check_properties(item.document, item.place)
    documents = as_one_file([item.document for item in items if _is_labelled(item.document)])
    unfinished = sum(not document.complete for document in documents)
    if unfinished and any(map(is_reviewed, documents)):
        warn(
            f"{path}: {unfinished} of the {len(documents)} documents are not marked complete, so "
            "only their accepted, added and rejected relations count."
        )
    return documents


def _is_labelled(document: Document) -> bool:
    return labels_names(document) or any(
        mention.kind != "name" for entity in document.entities for mention in entity.mentions
    )
