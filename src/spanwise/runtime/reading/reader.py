"""The public class for questions, and for zero-shot named entities and classes."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import takewhile
from typing import NamedTuple, TypeVar

from spanwise.document import Answer, Classification, Document
from spanwise.errors import ModelError, UsageError
from spanwise.limits import MAX_CHARACTERS, MAX_LABELS
from spanwise.runtime.backend import BackendName
from spanwise.runtime.reading.conversion import open_or_convert
from spanwise.runtime.reading.loading import load_predictor
from spanwise.runtime.reading.passage import Passage
from spanwise.runtime.reading.predictor import ReadingPredictor
from spanwise.runtime.reading.results import as_answer, classified, with_entities
from spanwise.runtime.reading.settings import Ability, entity_query
from spanwise.runtime.reading.span_predictor import query_windowing
from spanwise.runtime.texts import TextGate, checked_score
from spanwise.runtime.threads import ordered_map, thread_count
from spanwise.text.words import word_spans

DEFAULT_READER = "reader-en"

R = TypeVar("R")
Text = str | Document
Labels = Iterable[str] | Mapping[str, str]


class _Candidate(NamedTuple):
    logit: float
    wording: tuple[str, ...]
    answer: Answer


class Reader:
    """Reads texts against questions or labels. Get one with `load`; threads may share it."""

    def __init__(self, predictor: ReadingPredictor, gate: TextGate, *, max_labels: int) -> None:
        self._predictor, self._gate, self._max_labels = predictor, gate, max_labels
        self._settings = predictor.settings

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
        folder = open_or_convert(model)
        return cls(
            load_predictor(folder, backend=backend, device=device, threads=threads, window=window),
            TextGate(folder.manifest.language, max_characters),
            max_labels=max_labels,
        )

    def passage(self, text: Text, *, offset: int = 0) -> Passage:
        """Tokenise a text once, to `ask` it many questions.

        For an excerpt, `offset` is where it starts in its document, and is added to the answers'.
        """
        return Passage.of(self._gate.admit(text), self._predictor.tokenizer, offset=offset)

    def ask(
        self,
        question: str,
        text: Text | Passage | Iterable[Text | Passage],
        *,
        top: int = 1,
        always_answer: bool = False,
    ) -> list[Answer]:
        """The best `top` answers in one text or several; an empty list means no answer.

        No two overlap or have the same words. An answer's `source` is its document's id, or the
        index of a plain string among several. In place of a text it takes what `passage` gives.
        """
        self._require("answer")
        if not isinstance(question, str) or next(word_spans(question), None) is None:
            raise UsageError("The question is empty. Ask something.")
        if top < 1:
            raise UsageError(f"top must be at least 1, not {top}.")
        query_windowing(self._settings, self._predictor.tokenizer, question)
        threshold = -math.inf if always_answer else self._settings.min_margin

        def read(passage: Passage) -> list[_Candidate]:
            matches = self._predictor.answers(passage, question, top=top)
            return [
                _Candidate(m.logit, passage.wording(m), as_answer(passage, m, self._settings))
                for m in takewhile(lambda match: match.margin > threshold, matches)
            ]

        if isinstance(text, Text | Passage | bytes):
            found = self._one(read, text)
        else:
            numbered = (
                t if isinstance(t, Document | Passage) else Document(t, id=n)
                for n, t in enumerate(text)
            )
            found = [candidate for reading in self._many(read, numbered) for candidate in reading]
        best: dict[tuple[str, ...], Answer] = {}
        for candidate in sorted(found, key=lambda candidate: -candidate.logit):
            best.setdefault(candidate.wording, candidate.answer)
        return list(best.values())[:top]

    def find(
        self,
        text: Text,
        labels: Labels | None = None,
        *,
        nested: bool | None = None,
        min_score: float | None = None,
    ) -> Document:
        """The spans of each label, given by name or as {name: description}.

        Without `labels`, `nested` or `min_score`, the model's own apply.
        """
        return self._one(self._finder(labels, nested, min_score), text)

    def find_many(
        self,
        texts: Iterable[Text],
        labels: Labels | None = None,
        *,
        nested: bool | None = None,
        min_score: float | None = None,
    ) -> Iterator[Document]:
        """Stream `find` over several threads, in order."""
        return self._many(self._finder(labels, nested, min_score), texts)

    def classify(self, text: Text, labels: Labels | None = None) -> Classification:
        """The likeliest of the labels, all their scores, and the span that explains the choice."""
        return self._one(self._classifier(labels), text)

    def classify_many(
        self, texts: Iterable[Text], labels: Labels | None = None
    ) -> Iterator[Classification]:
        """Stream `classify` over several threads, in order."""
        return self._many(self._classifier(labels), texts)

    def _finder(
        self, labels: Labels | None, nested: bool | None, min_score: float | None
    ) -> Callable[[Passage], Document]:
        self._require("find")
        described = self._described(labels, self._settings.entity_labels)
        nests = self._settings.nested if nested is None else nested
        threshold = checked_score(min_score)

        def find(passage: Passage) -> Document:
            matches = self._predictor.entities(
                passage, described, nested=nests, min_score=threshold
            )
            return with_entities(passage, matches, self._settings)

        return find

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
        return lambda passage: classified(self._predictor, passage, described)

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
                f"There are {len(names)} labels, and each costs a pass over the text. To allow "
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
        if isinstance(texts, str):
            raise TypeError("This takes an iterable of texts, not one text.")
        return ordered_map(
            lambda text: self._one(read, text), texts, threads=self._predictor.threads
        )
