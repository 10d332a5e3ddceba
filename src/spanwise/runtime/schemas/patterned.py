"""A schema's types that a pattern finds, among the entities of the graph model."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from spanwise.decoding.matches import Match, resolve_labels
from spanwise.document import Document, Mention
from spanwise.runtime.claims.reader import ClaimReader
from spanwise.runtime.reading.finding import finders_of, pattern_matches
from spanwise.schema import Schema
from spanwise.text.segmentation import Segmentation


def find_types(
    reader: ClaimReader,
    document: Document,
    words: Segmentation,
    schema: Schema,
    own: Mapping[str, str],
) -> tuple[Document, list[Match]]:
    """The spans of the `own` types and of the schema's patterns.

    A pattern knows its span's edges, so the document loses each mention that is a piece of one,
    such as the name inside an e-mail address.
    """
    patterns = dict(schema.patterns)
    finders = finders_of({**own, **patterns}, patterns)
    found = reader.find(words, {name: own[name] for name in own if name not in finders})
    sure = resolve_labels(pattern_matches(words, finders), nested=False)
    if not sure:
        return document, found
    runs, is_taken = {(m.first, m.last) for m in sure}, np.zeros(len(words), dtype=bool)
    for first, last in runs:
        is_taken[first : last + 1] = True

    def is_free(run: tuple[int, int] | None) -> bool:
        return run is None or run in runs or not is_taken[run[0] : run[1] + 1].any()

    def kept(mentions: list[Mention]) -> list[Mention]:
        return [m for m in mentions if is_free(words.covering_words(m.start, m.end))]

    entities = [
        entity if left == entity.mentions else replace(entity, name="", mentions=left)
        for entity in document.entities
        for left in [kept(entity.mentions)]
    ]
    found = [match for match in found if is_free((match.first, match.last))]
    return replace(document, entities=entities), sure + found
