"""The claim model's opinion of the relations that the teacher is unsure of."""

from collections import defaultdict

from completion import Fact, facts_of

from spanwise import Document
from spanwise.runtime.claims.reader import ClaimReader, ReaderFolders
from spanwise.runtime.schemas.checking import property_claims
from spanwise.runtime.schemas.passages import Sentences
from spanwise.text.segmentation import segment

_MOST_SENTENCES = 3  # of an article, which bounds the cost at about that of the teacher
_MOST_FACTS = 6  # of a sentence
_UNSURE = (0.1, 0.9)


class Judge:
    def __init__(self, reader: str) -> None:
        folders = ReaderFolders.open(reader)
        self._model = ClaimReader(folders, backend=None, device="cpu", threads=1).judge

    def verdicts(self, given: Document, taught: Document) -> dict[Fact, float]:
        """For unlabelled facts whose entities share a sentence, the probability that it says so."""
        sentences = Sentences(given, segment(given.text), self._model.tokenizer)
        labelled, asked = facts_of(given), defaultdict(list)
        for edge in sorted(taught.relations, key=lambda edge: abs(edge.score - 0.5)):
            fact = edge.head, edge.property, edge.tail
            shared = set(sentences.of_entity[edge.head]) & set(sentences.of_entity[edge.tail])
            if shared and fact not in labelled and _UNSURE[0] < edge.score < _UNSURE[1]:
                asked[min(shared)].append(fact)
        verdicts = {}
        for number in sorted(asked, key=lambda n: -len(asked[n]))[:_MOST_SENTENCES]:
            passage = sentences.passage([number])
            claims = {
                (head, key, tail): property_claims(key, passage.names[head], passage.names[tail])[0]
                for head, key, tail in asked[number][:_MOST_FACTS]
            }
            scores = self._model.screen(passage.text, claims.values())
            verdicts |= {fact: scores[claim] for fact, claim in claims.items()}
        return verdicts
