"""A round of labelling starts here: run a model on raw text, and keep what it accepts or doubts.

python recipes/claim_data/proposals.py READER PASSAGES.jsonl BATCH.jsonl

The passages are `sample_passages`' records, or {"genre", "text"}. Beside the batch, a text file
lists each passage with its numbered claims.
"""

import json
import random
import sys
import tomllib
from itertools import product
from pathlib import Path

from examples import worded
from spanwise import Document, Extractor
from spanwise.formats.schemas import load_schema
from spanwise.runtime.claims.reader import ClaimReader, ReaderFolders
from spanwise.runtime.schemas.checking import property_claims
from spanwise.runtime.schemas.entity_types import own_types, with_types
from spanwise.runtime.schemas.passages import fitting
from spanwise.schema import Schema, Wording
from spanwise.text.segmentation import segment

POOL = tomllib.loads(Path(__file__).with_name("schemas.toml").read_text("utf-8"))
# The tables of the pool that suit a topic; one that is named twice is drawn twice as often.
_TOPICS = {
    "business": ["business", "business", "business", "law"],
    "medical": ["medicine"],
    "contract": ["contracts", "business"],
    "people": ["people", "people", "business", "places"],
    "news": ["people", "politics", "law", "places", "business"],
}
_COMMON = 10  # a relation with so many wordings is a common one, and is drawn more often
_WORDINGS, _SCREENED, _PROPOSED, _GRAPH_EDGES = 9, 20, 9, 3
_LEAST_PROBE, _LEAST_SCORE = 0.08, 0.15


class Proposer:
    def __init__(self, reader: str, rng: random.Random) -> None:
        self._extractor, self._rng = Extractor.load(threads=1), rng
        self._reader = ClaimReader(
            ReaderFolders.open(reader), backend=None, device="cpu", threads=1
        )

    def propose(self, text: str, topic: str) -> list[tuple[str, list[list[int]]]]:
        """Wordings with X and Y, each with the spans that fill it."""
        graph, schema = self._extractor.extract(text, check=False), self._schema(topic)
        words, judge = segment(text), self._reader.judge
        found = self._reader.find(words, own_types(schema.types, self._extractor.entity_labels))
        document, types = with_types(graph, words, found, money=True)
        spans = _name_spans(document)

        def pairs(wording: Wording) -> list[tuple[int, int]]:
            fillers = product(*(fitting(spans, slot, types) for slot in wording.slots))
            return [(head, tail) for head, tail in fillers if head != tail]

        fillable = {w.filled("X", "Y"): pairs(w) for r in schema.relations for w in r.wordings}
        probes = judge.screen(text, [wording for wording, filled in fillable.items() if filled])
        claims = [
            (wording, [spans[entity] for entity in pair])
            for wording, score in probes.items()
            if score > _LEAST_PROBE
            for pair in self._some(fillable[wording], _SCREENED // 3)
        ]
        by_text = {claim_text(text, claim): claim for claim in self._some(claims, _SCREENED)}
        scores = judge.screen(text, by_text)
        doubted = sorted(scores, key=lambda claim: abs(scores[claim] - 0.6))
        kept = [by_text[claim] for claim in doubted if scores[claim] > _LEAST_SCORE]
        edges = [
            (
                self._rng.choice(property_claims(r.property, "X", "Y")),
                [spans[r.head], spans[r.tail]],
            )
            for r in self._some(document.relations, _GRAPH_EDGES)
            if r.head in spans and r.tail in spans
        ]
        return self._some(kept[: _PROPOSED - len(edges)] + edges, _PROPOSED)

    def _schema(self, topic: str) -> Schema:
        listed = [wordings for table in _TOPICS[topic] for wordings in POOL[table].values()]
        weights = [4 if len(wordings) >= _COMMON else 1 for wordings in listed]
        drawn = [self._rng.choice(w) for w in self._rng.choices(listed, weights, k=_WORDINGS)]
        return load_schema({"relations": {wording: wording for wording in drawn}})

    def _some(self, items: list, most: int) -> list:
        return self._rng.sample(items, min(most, len(items)))


def claim_text(text: str, claim: tuple[str, list[list[int]]]) -> str:
    wording, spans = claim
    return worded(wording, [" ".join(text[start:end].split()) for start, end in spans])


def _name_spans(document: Document) -> dict[int, list[int]]:
    named = {e.id: [m for m in e.mentions if m.kind == "name"] for e in document.entities}
    longest = {key: max(ms, key=lambda m: m.end - m.start) for key, ms in named.items() if ms}
    return {key: [mention.start, mention.end] for key, mention in longest.items()}


def main() -> None:
    reader, source, batch = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    proposer, count = Proposer(reader, random.Random(source.name)), 0
    with batch.open("w") as records, batch.with_suffix(".txt").open("w") as listing:
        for passage in map(json.loads, source.read_text("utf-8").splitlines()):
            text = passage["text"]
            if proposed := proposer.propose(text, passage.pop("topic")):
                print(json.dumps(passage | {"proposed": proposed}), file=records, flush=True)
                claims = [f"{n} {claim_text(text, c)}" for n, c in enumerate(proposed, start=1)]
                print(
                    f"@{count}", *text.split(), "\n" + "\n".join(claims), file=listing, flush=True
                )
                count += 1


if __name__ == "__main__":
    main()
