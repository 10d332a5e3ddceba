"""An earlier model, as the source of the labels that a data set lacks."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import msgspec

from spanwise import Document, Mention
from spanwise.runtime.extraction.building import build_document
from spanwise.runtime.extraction.loading import load_predictor
from spanwise.runtime.folder import open_model
from spanwise.runtime.threads import ordered_map, thread_count

Nominals = dict[int, tuple[Mention, str]]  # by their ends, with their labels


class Teacher:
    """It runs only the stages that a question needs."""

    def __init__(self, model: Path) -> None:
        self._predictor = load_predictor(open_model(model), backend=None, device="cpu", threads=1)

    def names(self, texts: Iterable[str]) -> Iterator[Document]:
        return (document for document, _ in self._read(texts, anaphors=False))

    def mentions(self, texts: Iterable[str]) -> Iterator[tuple[Document, Nominals]]:
        """The names, and all nominals, whether or not they refer to anything."""
        return self._read(texts, anaphors=True)

    def _read(self, texts: Iterable[str], *, anaphors: bool) -> Iterator[tuple[Document, Nominals]]:
        settings = self._predictor.settings
        settings = msgspec.structs.replace(settings, relation_types=[], anaphors=anaphors)
        predictor = replace(self._predictor, settings=settings)

        def read(text: str) -> tuple[Document, Nominals]:
            findings, nominals = predictor.read(text), {}
            for phrase in (m.phrase for m in findings.anaphors if m.phrase.kind == "nominal"):
                span = findings.words.characters(phrase.first, phrase.last)
                mention = Mention(span.start, span.end, text[span.start : span.end], "nominal")
                nominals[span.end] = mention, settings.entity_labels[phrase.label]
            return build_document(
                Document(text), replace(findings, anaphors=[]), settings
            ), nominals

        return ordered_map(read, texts, threads=thread_count(None))
