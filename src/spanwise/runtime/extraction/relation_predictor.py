"""What the predictors of all models that find relations share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Generic, TypeVar

import numpy as np

from spanwise.arrays import Floats
from spanwise.decoding.layout import membership, naming_sentences
from spanwise.decoding.relations import best_few, decode_relations
from spanwise.document import Document
from spanwise.errors import ModelError
from spanwise.runtime.backend import Backend
from spanwise.runtime.extraction.building import build_document
from spanwise.runtime.extraction.findings import Findings, FoundMention
from spanwise.runtime.extraction.graph_settings import GraphSettings, RelationType
from spanwise.runtime.extraction.predictor import Selection
from spanwise.runtime.extraction.windows import Progress
from spanwise.text.subwords import SubwordTokenizer
from spanwise.text.windows import Window

S = TypeVar("S", bound=GraphSettings)


@dataclass(frozen=True)
class RelationPredictor(ABC, Generic[S]):
    """Holds no state of a text, so threads can share it."""

    settings: S
    tokenizer: SubwordTokenizer
    backend: Backend
    threads: int = 1
    name: str = "in training"

    @property
    def entity_labels(self) -> Sequence[str]:
        return self.settings.entity_labels

    @property
    def relation_types(self) -> Sequence[RelationType]:
        return self.settings.relation_types

    @property
    def min_score(self) -> float:
        return self.settings.calibration.min_score

    def extract(
        self, source: Document, selection: Selection, progress: Progress | None = None
    ) -> Document:
        return build_document(source, self.read(source.text, progress), self.settings, selection)

    def relate(
        self, source: Document, selection: Selection, progress: Progress | None = None
    ) -> Document:
        return build_document(source, self.read_given(source, progress), self.settings, selection)

    def read(self, text: str, progress: Progress | None = None) -> Findings:
        """Find the entities, and their relations."""
        raise ModelError(
            f"The model {self.name} only relates entities that it is given. Call "
            "`Extractor.relate` in Python, or `spanwise predict` on documents with entities."
        )

    @abstractmethod
    def read_given(self, document: Document, progress: Progress | None = None) -> Findings:
        """Find the relations between the document's own entities."""

    def record(
        self,
        findings: Findings,
        window: Window,
        names: Sequence[FoundMention],
        order: list[int],
        logits: Floats,
        evidence_logits: Floats | None = None,
    ) -> None:
        """Add the candidates of (head, tail, relation), whose entities are those of `order`."""
        self.check_shape(logits.shape[2:], (len(self.settings.relation_types),))
        sentence = findings.words.sentence[window.start : window.end]
        # Only the window's part of a sentence, so that a text without stops is not cited whole.
        edges = (window.start + np.flatnonzero(np.diff(sentence, prepend=-1, append=-1))).tolist()
        weakest: dict[int, float] = {}
        for name in names:
            weakest[name.entity] = min(name.score, weakest.get(name.entity, 1.0))
        if evidence_logits is None:
            _, member = membership([name.entity for name in names])
            places = np.array([name.phrase.sentence for name in names]) - sentence[0]
            evidence_logits = naming_sentences(member, places, len(edges) - 1)
        most = self.settings.most_relations
        findings.add(
            decode_relations(
                best_few(logits, most) if most else logits,
                evidence_logits,
                entities=order,
                confidences=[weakest[entity] for entity in order],
                link_confidences=[findings.link_confidences.get(entity, 1.0) for entity in order],
                sentences=[(first, end - 1) for first, end in pairwise(edges)],
            )
        )

    def check_shape(self, found: tuple[int, ...], expected: tuple[int, ...]) -> None:
        if found != expected:
            raise ModelError(
                f"The model {self.name} is damaged: the labels in its manifest do not fit its "
                "weights. Undo any edit of them."
            )
