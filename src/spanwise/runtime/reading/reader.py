"""The public class for questions, and for zero-shot named entities and classes."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from spanwise.document import Answer, Classification, Document, Record
from spanwise.errors import ModelError, UsageError
from spanwise.formats.schemas import SchemaSource, load_schema, wanted_fields
from spanwise.limits import MAX_CHARACTERS, MAX_LABELS
from spanwise.runtime.backend import BackendName
from spanwise.runtime.claims.reader import ClaimReader, ReaderFolders
from spanwise.runtime.claims.settings import TASK as CLAIMS
from spanwise.runtime.fields.filling import Filling
from spanwise.runtime.folder import MANIFEST
from spanwise.runtime.reading.answering import Answering
from spanwise.runtime.reading.conversion import open_or_convert
from spanwise.runtime.reading.finding import Finding, finders_of
from spanwise.runtime.reading.loading import load_predictor
from spanwise.runtime.reading.passage import Passage
from spanwise.runtime.reading.predictor import ReadingPredictor
from spanwise.runtime.reading.results import classified
from spanwise.runtime.reading.settings import Ability, entity_query
from spanwise.runtime.reading.sources import Retrieval
from spanwise.runtime.reading.span_predictor import query_windowing
from spanwise.runtime.retrieval.index import Index
from spanwise.runtime.texts import TextGate, checked_score
from spanwise.runtime.threads import ordered_map, thread_count
from spanwise.schema import Schema
from spanwise.text.words import word_spans

DEFAULT_READER = "reader-en"

T = TypeVar("T")
R = TypeVar("R")
Text = str | Document
Labels = Iterable[str] | Mapping[str, str]


class Reader:
    """Reads texts against questions or labels. Get one with `load`; threads may share it."""

    def __init__(
        self,
        predictor: ReadingPredictor,
        gate: TextGate,
        *,
        max_labels: int,
        claims: ClaimReader | None = None,
        finds_in_one_pass: bool = False,
    ) -> None:
        self._predictor, self._gate, self._max_labels = predictor, gate, max_labels
        self._settings, self._claims = predictor.settings, claims
        self._finds_in_one_pass = finds_in_one_pass

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] = DEFAULT_READER,
        *,
        backend: BackendName | None = None,
        device: str = "cpu",
        threads: int | None = None,
        window: int | None = None,
        max_characters: int = MAX_CHARACTERS,
        max_labels: int = MAX_LABELS,
    ) -> Reader:
        """Load a bundled model, a model folder, or a QA or PMR checkpoint.

        A checkpoint is converted on first use, which needs the train extra. `window` counts the
        subword tokens that are read at once. The other arguments are as for `Extractor.load`.
        """
        threads = thread_count(threads, device)
        folder, claims = open_or_convert(model), None
        is_claim_model = folder.manifest.task == CLAIMS
        if is_claim_model or (folder.path / CLAIMS / MANIFEST).is_file():
            folders = ReaderFolders.open(folder.path)
            claims = ClaimReader(folders, backend=backend, device=device, threads=threads)
        if is_claim_model:  # it proposes no answers of its own
            folder = open_or_convert(DEFAULT_READER)
        return cls(
            load_predictor(folder, backend=backend, device=device, threads=threads, window=window),
            TextGate(folder.manifest.language, max_characters),
            max_labels=max_labels,
            claims=claims,
            finds_in_one_pass=is_claim_model,
        )

    def passage(self, text: Text, *, offset: int = 0) -> Passage:
        """Tokenise a text once, to `ask` it many questions.

        For an excerpt, `offset` is where it starts in its document, and is added to the answers'.
        """
        return Passage.of(self._gate.admit(text), self._predictor.tokenizer, offset=offset)

    def ask(
        self,
        question: str,
        text: Text | Passage | Iterable[Text | Passage] | Index,
        *,
        top: int = 1,
        always_answer: bool = False,
        exhaustive: bool = False,
        check: bool = True,
    ) -> list[Answer]:
        """The best `top` answers in one text, several or an `Index`; none means no answer.

        Of much text only the passages that match the question are read, unless `exhaustive`. With
        `check`, a model that judges claims keeps only the answers that their sentences state.

        No two overlap or have the same words. An answer's `source` is its document's id, or the
        index of a plain string among several. In place of a text it takes what `passage` gives.
        """
        self._admit_question(question)
        if top < 1:
            raise UsageError(f"top must be at least 1, not {top}.")
        answering = Answering(self._predictor, self._claims, question, top, always_answer, check)
        retrieval = Retrieval(self._predictor.tokenizer, self._gate, question, top, always_answer)
        return answering.answers(retrieval.sources(text, exhaustive=exhaustive))

    def fill(self, text: Text, schema: SchemaSource) -> Record:
        """A schema's fields as spans of the text. `schema` is a path, a bundled name or a dict."""
        return self._filler(schema)(text)

    def fill_many(self, texts: Iterable[Text], schema: SchemaSource) -> Iterator[Record]:
        """Stream `fill` over several threads, in order."""
        return self._stream(self._filler(schema), texts)

    def find(
        self,
        text: Text,
        labels: Labels | None = None,
        *,
        nested: bool | None = None,
        min_score: float | None = None,
        schema: SchemaSource | None = None,
    ) -> Document:
        """The spans of each label, given by name or as {name: description}.

        A `schema` adds the types of its [entities], with their patterns. Without labels, `nested`
        or `min_score`, the model's own apply.
        """
        return self._one(self._finder(labels, nested, min_score, schema), text)

    def find_many(
        self,
        texts: Iterable[Text],
        labels: Labels | None = None,
        *,
        nested: bool | None = None,
        min_score: float | None = None,
        schema: SchemaSource | None = None,
    ) -> Iterator[Document]:
        """Stream `find` over several threads, in order."""
        return self._many(self._finder(labels, nested, min_score, schema), texts)

    def classify(self, text: Text, labels: Labels | None = None) -> Classification:
        """The likeliest of the labels, all their scores, and the span that explains the choice."""
        return self._one(self._classifier(labels), text)

    def classify_many(
        self, texts: Iterable[Text], labels: Labels | None = None
    ) -> Iterator[Classification]:
        """Stream `classify` over several threads, in order."""
        return self._many(self._classifier(labels), texts)

    def _filler(self, source: SchemaSource) -> Callable[[Text], Record]:
        schema = wanted_fields(source)
        for field in schema.fields:
            self._admit_question(field.ask)
        predictor, claims = self._predictor, self._claims
        return lambda text: Filling(predictor, claims, schema, self._gate.admit(text)).record()

    def _finder(
        self,
        labels: Labels | None,
        nested: bool | None,
        min_score: float | None,
        source: SchemaSource | None,
    ) -> Callable[[Passage], Document]:
        self._require("find")
        known, schema = (
            self._settings.entity_labels,
            Schema() if source is None else load_schema(source),
        )
        if source is not None and not schema.entities:
            raise UsageError(
                "The schema has no [entities], so there is nothing to find. Example, under "
                '[entities]: drug = "a medicine or its active substance"'
            )
        given = self._described(labels, known) if labels is not None or source is None else {}
        described = self._described(given | dict(schema.entities), known)
        patterns = dict(schema.patterns)
        # A model that was trained on a label such as "email" keeps it.
        finders = finders_of((n for n in described if n in patterns or n not in known), patterns)
        finding = Finding(
            self._predictor,
            self._claims if self._finds_in_one_pass else None,
            {name: described[name] for name in described if name not in finders},
            finders,
            self._settings.nested if nested is None else nested,
            checked_score(min_score),
            joins_labels=self._claims is not None and not known,
        )
        return finding.document

    def _classifier(self, labels: Labels | None) -> Callable[[Passage], Classification]:
        self._require("classify")
        known = self._settings.class_labels
        described = self._described(labels, known)
        if not self._settings.takes_new_classes and (
            new := sorted(described.keys() - known.keys())
        ):
            raise UsageError(f"This model has no class {new[0]!r}. It knows: {', '.join(known)}.")
        if len(described) < 2:
            raise UsageError("Classifying needs at least two labels to choose from.")
        judge = self._claims.judge if self._claims and not known else None
        return lambda passage: classified(self._predictor, passage, described, judge)

    def _admit_question(self, question: str) -> None:
        self._require("answer")
        if not isinstance(question, str) or next(word_spans(question), None) is None:
            raise UsageError("The question is empty. Ask something.")
        query_windowing(self._settings, self._predictor.tokenizer, question)

    def _require(self, ability: Ability) -> None:
        if ability not in self._settings.abilities:
            does = "classifies" if "classify" in self._settings.abilities else "answers questions"
            raise ModelError(
                f"This model only {does}. To {ability}, use a PMR checkpoint or a model from "
                "`spanwise train reader`."
            )

    def _described(self, labels: Labels | None, known: Mapping[str, str]) -> dict[str, str]:
        """A label without a description gets the one that the model was trained with."""
        labels = known if labels is None else [labels] if isinstance(labels, str) else labels
        names = list(labels)
        if not names or not all(isinstance(name, str) and name.strip() for name in names):
            raise UsageError("Give at least one label (--label NAME), and no empty one.")
        if repeated := [name for name, times in Counter(names).items() if times > 1]:
            raise UsageError(f"The label {repeated[0]!r} is given twice. Give each once.")
        if len(names) > self._max_labels:
            raise UsageError(
                f"There are {len(names)} labels, and each costs time on every text. To allow "
                f"more than {self._max_labels}, use --max-labels (max_labels in Python)."
            )
        given = labels if isinstance(labels, Mapping) else {}
        described = {name: given.get(name) or known.get(name, "") for name in names}
        for name, description in described.items():
            query_windowing(
                self._settings, self._predictor.tokenizer, entity_query(name, description)
            )
        return described

    def _one(self, read: Callable[[Passage], R], text: Text | Passage) -> R:
        return read(text if isinstance(text, Passage) else self.passage(text))

    def _many(self, read: Callable[[Passage], R], texts: Iterable[Text | Passage]) -> Iterator[R]:
        return self._stream(lambda text: self._one(read, text), texts)

    def _stream(self, read: Callable[[T], R], texts: Iterable[T]) -> Iterator[R]:
        if isinstance(texts, str):
            raise TypeError("This takes an iterable of texts, not one text.")
        return ordered_map(read, texts, threads=self._predictor.threads)
