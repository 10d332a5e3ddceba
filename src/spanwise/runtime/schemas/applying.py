"""The step that applies a schema to a document which has its entities."""

from collections.abc import Sequence
from dataclasses import dataclass

from spanwise.document import Document
from spanwise.runtime.claims.reader import ClaimReader
from spanwise.runtime.extraction.predictor import Report
from spanwise.runtime.reading.finding import finders_of
from spanwise.runtime.schemas.entity_types import own_types, with_types
from spanwise.runtime.schemas.passages import Sentences
from spanwise.runtime.schemas.patterned import find_types
from spanwise.runtime.schemas.relating import SchemaReading, with_edges
from spanwise.runtime.schemas.typed_names import (
    claimed_types,
    with_claimed_labels,
    without_common_goods,
)
from spanwise.schema import Schema
from spanwise.text.segmentation import segment


@dataclass(frozen=True, slots=True)
class SchemaStep:
    schema: Schema
    reader: ClaimReader
    graph_labels: Sequence[str]
    min_score: float
    threads: int = 1

    def __call__(self, document: Document, report: Report) -> Document:
        words, wanted, judge = segment(document.text), self.schema.types, self.reader.judge
        own = own_types(wanted, self.graph_labels)
        document, found = find_types(self.reader, document, words, self.schema, own)
        by_pattern = finders_of(own, dict(self.schema.patterns))
        untaught = {} if self.reader.has_own_finder else own
        worded = {name: untaught[name] for name in untaught if name not in by_pattern}
        found = without_common_goods(found, document, words, worded)
        document, types = with_types(document, words, found, money="money" in wanted)
        claimed = claimed_types(judge, document, words, worded)
        types = {entity: {*names, *claimed.get(entity, ())} for entity, names in types.items()}
        sentences = Sentences(document, words, judge.tokenizer)
        reading = SchemaReading(judge, self.schema.relations, sentences, types, self.min_score)
        document = with_edges(document, reading.edges(threads=self.threads, report=report))
        return with_claimed_labels(document, claimed)
