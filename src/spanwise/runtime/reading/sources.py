"""What is read for a question: all of a little text, or the best passages of much."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple

from spanwise.document import Document
from spanwise.runtime.reading.passage import Passage
from spanwise.runtime.retrieval.index import Hit, Index
from spanwise.runtime.retrieval.store import file_title, heading
from spanwise.runtime.texts import TextGate
from spanwise.text.english.question_names import NameFinder, names_in
from spanwise.text.excerpts import excerpt_spans
from spanwise.text.segmentation import segment
from spanwise.text.subwords import SubwordTokenizer

_READ, _RANKED = 4, 30  # passages; one more is read for each further answer that is wanted
_FEW_CHARACTERS = 3000  # about as much as the passages that would be read

Text = str | Document | Passage


class Source(NamedTuple):
    passage: Passage
    heading: str  # of its document
    has_names: bool = True  # whether its document speaks of those in the question
    retrieval: float = 1.0  # its BM25 score as a share of the best


@dataclass(frozen=True, slots=True)
class Retrieval:
    tokenizer: SubwordTokenizer
    gate: TextGate
    question: str
    top: int = 1
    always_answer: bool = False

    def sources(self, text: Text | Iterable[Text] | Index, *, exhaustive: bool) -> Iterator[Source]:
        """An index gives what its texts would. A `Passage` is the caller's choice, and is read."""
        given: Iterable[Text]
        if isinstance(text, Index):
            given = text.documents()
        elif isinstance(text, str | Document | Passage | bytes):
            given = [text]
        else:
            given = (
                t if isinstance(t, Document | Passage) else Document(t, id=n)
                for n, t in enumerate(text)
            )
        if exhaustive:
            yield from map(self._whole, given)
            return
        chosen: list[Passage] = []
        documents, few, length = self._documents(given, chosen, isinstance(text, Index)), [], 0
        for document in documents:
            few.append(document)
            length += len(document.text)
            if len(few) > _READ or length > _FEW_CHARACTERS:
                break
        else:
            yield from map(self._whole, list[Text]([*few, *chosen]))
            return
        if isinstance(text, Index):
            yield from self._retrieved(text)
        else:
            with Index.of(chain(few, documents)) as index:
                yield from self._retrieved(index)
        yield from map(self._whole, chosen)

    def _documents(
        self, given: Iterable[Text], chosen: list[Passage], is_indexed: bool
    ) -> Iterator[Document]:
        quiet = replace(self.gate, language=None)  # the language matters only where it is read
        for text in given:
            if isinstance(text, Passage):
                chosen.append(text)
            else:
                yield text if is_indexed and isinstance(text, Document) else quiet.admit(text)

    def _whole(self, text: Text) -> Source:
        if not isinstance(text, Passage):
            text = Passage.of(self.gate.admit(text), self.tokenizer)
        return Source(text, heading(text.source.text), self._has_names(text.source))

    def _retrieved(self, index: Index) -> Iterator[Source]:
        """From the texts that have the question's names, if any has."""
        count = _READ + self.top - 1
        hits = index.search(self.question, top=max(count, _RANKED))
        if not hits and self.always_answer:
            spans = ((d, s) for d in index.documents() for s in excerpt_spans(segment(d.text)))
            hits = [Hit(d, span.start, span.end, 1.0) for d, span in islice(spans, count)]
        verdicts: dict[int, bool] = {}

        def has_names(hit: Hit) -> bool:
            if id(hit.document) not in verdicts:
                verdicts[id(hit.document)] = self._has_names(hit.document)
            return verdicts[id(hit.document)]

        named = list(islice(filter(has_names, hits), count))
        for number, (document, start, end, score) in enumerate(named or hits[:count]):
            excerpt = replace(document, text=document.text[start:end])
            excerpt = excerpt if number else self.gate.admit(excerpt)  # one warning is enough
            passage = Passage.of(excerpt, self.tokenizer, offset=start)
            yield Source(passage, heading(document.text), bool(named), score / hits[0].score)

    def _has_names(self, document: Document) -> bool:
        names = names_in(self.question)
        return not names or NameFinder(f"{file_title(document)}. {document.text}").has_most(names)
