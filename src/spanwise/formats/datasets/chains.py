"""What the CoNLL-2012 and CorefUD files share: tokens in rows, and chains in brackets."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from spanwise.document import UNTYPED, Document, Entity, Mention, Span, best_name
from spanwise.errors import DataError
from spanwise.text.english.kinds import guess_kind
from spanwise.text.segmentation import segment


@dataclass(frozen=True, slots=True)
class TokenSheet:
    """A document's lines as its file has them, so that predictions can be written into them."""

    lines: list[str]
    rows: list[int]  # each token's index in `lines`
    spans: list[Span]  # and its characters in the document's text

    def covering(self, mentions: Sequence[Mention]) -> list[tuple[int, int]]:
        """The first and last token that each mention touches."""
        starts, ends = np.array([(s.start, s.end) for s in self.spans]).reshape(-1, 2).T
        firsts = np.searchsorted(ends, [mention.start for mention in mentions], side="right")
        lasts = np.searchsorted(starts, [mention.end for mention in mentions]) - 1
        return list(zip(firsts.tolist(), lasts.tolist(), strict=True))


@dataclass(slots=True)
class Brackets:
    """Gathers a document's mentions, as first and last token, while its rows are read."""

    chains: dict[str, list[tuple[int, int]]] = field(default_factory=dict)
    _open: defaultdict[str, list[tuple[int, str]]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def open(self, chain: str, token: int, place: str) -> None:
        self.chains.setdefault(chain, [])
        self._open[chain].append((token, place))

    def close(self, chain: str, token: int, place: str) -> None:
        if not self._open[chain]:
            raise DataError(f"{place}: a mention of chain {chain} ends here, but none has begun.")
        self.chains[chain].append((self._open[chain].pop()[0], token))

    def entities(
        self, text: str, spans: Sequence[Span], labels: Mapping[str, str], repairs: Counter[str]
    ) -> list[Entity]:
        """A repeated mention stays in the chain that began first, as in the reference scorer."""
        for chain, waiting in self._open.items():
            if waiting:
                raise DataError(
                    f"{waiting[0][1]}: a mention of chain {chain} begins and never ends."
                )
        taken: set[tuple[int, int]] = set()
        entities: list[Entity] = []
        for chain, tokens in self.chains.items():
            places = [(spans[a].start, spans[b].end) for a, b in tokens if a <= b]
            own = sorted(set(places) - taken)
            taken.update(own)
            repairs["mentions of no word, left out"] += len(tokens) - len(places)
            repairs["repeated mentions, kept in their first chain"] += len(places) - len(own)
            if mentions := [Mention(a, b, text[a:b], guess_kind(text[a:b])) for a, b in own]:
                label = labels.get(chain) or UNTYPED
                entities.append(Entity(len(entities), best_name(mentions), label, mentions))
        return entities


def speaker_turns(speakers: Iterable[str], spans: Sequence[Span]) -> dict[str, Any]:
    """The `meta` of a document whose tokens have these speakers, where "" is nobody."""
    turns = []
    for name, run in groupby(zip(speakers, spans, strict=True), key=lambda pair: pair[0]):
        said = [span for _, span in run]
        if name:
            turns.append({"start": said[0].start, "end": said[-1].end, "name": name})
    return {"speakers": turns} if turns else {}


def mention_owners(document: Document, sheet: TokenSheet | None) -> dict[tuple[int, int], int]:
    """The index of the first entity at each place: of tokens, or without a sheet of characters."""
    mentions = [mention for entity in document.entities for mention in entity.mentions]
    indices = [index for index, entity in enumerate(document.entities) for _ in entity.mentions]
    places = sheet.covering(mentions) if sheet else [(m.start, m.end) for m in mentions]
    owners: dict[tuple[int, int], int] = {}
    for place, index in zip(places, indices, strict=True):
        owners.setdefault(place, index)
    return owners


def token_brackets(
    document: Document, sheet: TokenSheet, openers: Sequence[str], names: Sequence[str]
) -> list[list[str]]:
    """Each token's brackets, well nested. An entity opens with its opener and closes by name."""
    owners = mention_owners(document, sheet)
    opening: list[list[str]] = [[] for _ in sheet.rows]
    closing: list[list[str]] = [[] for _ in sheet.rows]
    for (first, last), index in sorted(owners.items(), key=lambda item: (item[0][0], -item[0][1])):
        opening[first].append(f"({openers[index]}" + ")" * (first == last))
        if first < last:
            closing[last].insert(0, f"{names[index]})")
    # Where one mention ends and a longer one begins, the end must come first.
    return [
        [*ends, *starts] if any(not s.endswith(")") for s in starts) else [*starts, *ends]
        for starts, ends in zip(opening, closing, strict=True)
    ]


def sentences_of(text: str) -> list[list[Span]]:
    """The words of a text that came without tokens."""
    words = segment(text)
    bounds = words.sentence_starts.tolist()
    return [
        [words.characters(word, word) for word in range(first, end)]
        for first, end in pairwise(bounds)
    ]
