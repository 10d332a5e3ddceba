"""Scoring a reader with other queries than it was trained on, as in PMR's appendix A.6."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import msgspec

from spanwise.errors import UsageError
from spanwise.learning.tasks.reader.records import ReaderRecord
from spanwise.runtime.folder import ModelFolder
from spanwise.runtime.reading.settings import ReaderSettings


def with_queries(
    folder: ModelFolder,
    records: Sequence[ReaderRecord],
    descriptions: Mapping[str, str],
    template: str | None,
) -> ModelFolder:
    """The model with those settings changed. Its files stay as they are."""
    settings = folder.settings("reader", ReaderSettings)
    if template is not None and "{label}" not in template and "{description}" not in template:
        raise UsageError(
            "--query-template needs {label} or {description}, or all labels ask alike."
        )
    types = {name for record in records for name in record.entity_labels}
    classes = {name for record in records for name in record.class_labels}
    if unknown := sorted(descriptions.keys() - types - classes):
        raise UsageError(
            f"--labels describes {unknown[0]!r}, which the data lacks. "
            f"It has: {', '.join(sorted(types | classes)) or 'no labels'}."
        )
    settings = msgspec.structs.replace(
        settings,
        entity_labels=settings.entity_labels
        | {n: d for n, d in descriptions.items() if n in types},
        class_labels=settings.class_labels
        | {n: d for n, d in descriptions.items() if n in classes},
        open_labels=[name for name in settings.open_labels if name not in descriptions],
        entity_template=template or settings.entity_template,
    )
    manifest = msgspec.structs.replace(folder.manifest, settings=msgspec.to_builtins(settings))
    return replace(folder, manifest=manifest)
