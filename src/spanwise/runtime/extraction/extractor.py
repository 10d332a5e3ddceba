"""The public class for entities, coreference chains and relations."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from spanwise.document import Document
from spanwise.errors import UsageError
from spanwise.formats.records import nearest
from spanwise.formats.schemas import SchemaSource, wanted_relations
from spanwise.limits import MAX_CHARACTERS
from spanwise.runtime.backend import BackendName
from spanwise.runtime.claims.reader import ClaimReader, ReaderFolders
from spanwise.runtime.extraction.given_entities import GivenEntity, as_entities
from spanwise.runtime.extraction.loading import load_predictor
from spanwise.runtime.extraction.plan import Plan
from spanwise.runtime.extraction.predictor import ExtractionPredictor, Selection, Step
from spanwise.runtime.folder import open_model
from spanwise.runtime.schemas.applying import SchemaStep
from spanwise.runtime.schemas.checking import EdgeCheck, property_wordings
from spanwise.runtime.texts import TextGate, checked_score
from spanwise.runtime.threads import ordered_map, thread_count


class _Abandoned(Exception):
    """Ends a worker whose result nobody waits for any more."""


class Extractor:
    """Finds entities, chains and relations. Get one with `load`; threads may share it."""

    def __init__(self, predictor: ExtractionPredictor, gate: TextGate, reader: ClaimReader) -> None:
        self._predictor, self._gate, self._reader = predictor, gate, reader

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] = "graph-en",
        *,
        reader: str | os.PathLike[str] = "reader-en",
        backend: BackendName | None = None,
        device: str = "cpu",
        threads: int | None = None,
        max_characters: int = MAX_CHARACTERS,
    ) -> Extractor:
        """Load a model of entities or relations: a bundled name, a model folder or a hub id.

        `reader` is the model that judges claims and finds a schema's own types. The ONNX export
        runs by default. `backend="torch"`, or a `device` such as "cuda", needs the train extra.
        On the CPU, `threads` changes the speed and never the result.
        """
        threads, folder = thread_count(threads, device), open_model(model)
        folders = ReaderFolders.open(reader)
        return cls(
            load_predictor(folder, backend=backend, device=device, threads=threads),
            TextGate(folder.manifest.language, max_characters),
            ClaimReader(folders, backend=backend, device=device, threads=threads),
        )

    @property
    def entity_labels(self) -> list[str]:
        return list(self._predictor.entity_labels)

    @property
    def relation_labels(self) -> list[str]:
        return [relation.label for relation in self._predictor.relation_types]

    @property
    def min_score(self) -> float:
        """The graph model's own threshold, chosen for the best F1 on its dev data."""
        return self._predictor.min_score

    def extract(
        self,
        text: str | Document,
        *,
        schema: SchemaSource | None = None,
        check: bool = True,
        min_score: float | None = None,
        relations: Iterable[str] | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> Document:
        """Read a text of any length. Given a `Document`, keep its text, id and meta.

        With a `schema` (a path, a bundled name or a dict) the relations are the schema's. Without
        one they are the model's own, each checked against its evidence unless `check` is false.
        `relations` keeps only those labels or Wikidata ids, and adds one for each "NAME=WORDING".
        `min_score` replaces the default threshold for relations. `progress` is called with the
        number of characters read since its last call.
        """
        return self._extract(text, self._plan(min_score, relations, schema, check), progress)

    def extract_many(
        self,
        texts: Iterable[str | Document],
        *,
        schema: SchemaSource | None = None,
        check: bool = True,
        min_score: float | None = None,
        relations: Iterable[str] | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> Iterator[Document]:
        """Stream `extract` over several threads, in order. Those threads call `progress`."""
        if isinstance(texts, str):
            raise TypeError("extract_many takes an iterable of texts; for one text, call extract.")
        return self._stream(texts, self._plan(min_score, relations, schema, check), progress)

    def relate(
        self,
        text: str | Document,
        entities: Iterable[GivenEntity] | None = None,
        *,
        schema: SchemaSource | None = None,
        check: bool = False,
        min_score: float | None = None,
        relations: Iterable[str] | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> Document:
        """Find the relations between entities that you have already, and keep those as they are.

        An entity is an `Entity`, a `(start, end)` or `(start, end, label)`, or a list of such
        tuples for several mentions. Without `entities`, those of the `Document` are taken.
        A `schema` may add entities of its own types, and numbers all of them from 0.
        """
        if not self._predictor.relation_types:
            raise UsageError("This model knows no relations, so it cannot relate entities.")
        if entities is None and (isinstance(text, str) or "entities" in text.unlabelled):
            raise UsageError("`relate` needs entities: give them, or a Document that has them.")
        plan = self._plan(min_score, relations, schema, check)
        source = self._gate.admit(text)
        own = text.entities if isinstance(text, Document) else []
        source = replace(
            source, entities=as_entities(source.text, own if entities is None else entities)
        )
        return plan.run(self._predictor.relate, source, progress)

    def _stream(
        self,
        texts: Iterable[str | Document],
        plan: Plan,
        progress: Callable[[int], None] | None,
    ) -> Iterator[Document]:
        wanted = True

        def advance(characters: int) -> None:
            if not wanted:  # or Ctrl-C would wait for a whole book
                raise _Abandoned
            if progress:
                progress(characters)

        try:
            yield from ordered_map(
                lambda text: self._extract(text, plan, advance),
                texts,
                threads=self._predictor.threads,
            )
        finally:
            wanted = False

    def _extract(
        self, text: str | Document, plan: Plan, progress: Callable[[int], None] | None
    ) -> Document:
        return plan.run(self._predictor.extract, self._gate.admit(text), progress)

    def _plan(
        self,
        min_score: float | None,
        relations: Iterable[str] | None,
        source: SchemaSource | None,
        check: bool,
    ) -> Plan:
        min_score, predictor = checked_score(min_score), self._predictor
        schema, names = wanted_relations(source, relations)
        only = None if names is None else self._indices(names)
        kept = [t for i, t in enumerate(predictor.relation_types) if only is None or i in only]
        check = check and any(relation.property in property_wordings() for relation in kept)
        if not check and schema is None:
            return Plan(Selection(min_score, only))

        judge, steps = self._reader.judge, list[Step]()
        stated = judge.settings.min_score if min_score is None else min_score
        proposed = predictor.min_score if min_score is None else min_score
        if check:
            steps.append(EdgeCheck(judge, stated, proposed, predictor.threads))
            proposed = min(proposed, predictor.min_score)  # the reader's score decides the rest
        if schema is not None:
            labels = predictor.entity_labels
            steps.append(SchemaStep(schema, self._reader, labels, stated, predictor.threads))
        return Plan(Selection(proposed, only), tuple(steps))

    def _indices(self, names: Iterable[str]) -> frozenset[int]:
        types = self._predictor.relation_types
        indices: set[int] = set()
        for name in names:
            matches = {
                index
                for index, known in enumerate(types)
                if _folded(name) in (_folded(known.label), _folded(known.property or known.label))
            }
            if not matches:
                meant = nearest(name, self.relation_labels)
                choices = f"It knows: {', '.join(sorted(self.relation_labels)) or 'none'}."
                hint = f"Did you mean {meant!r}?" if meant else choices
                raise UsageError(f"The model has no relation {name!r}. {hint}")
            indices |= matches
        return frozenset(indices)


def _folded(label: str) -> str:
    return label.strip().casefold().replace("_", " ")
