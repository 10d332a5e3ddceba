"""From labelled passages to the claims and types that a run would ask about them."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, product

from drafts import outermost

from spanwise.runtime.claims.settings import type_query, typing_claim

_HELD_OUT = re.compile(
    r"audit|sponsor|mentor|translat|inherit|interview|rescu|insur|boycott|apolog", re.IGNORECASE
)
# A draft may list a symmetric relation one way only, so its reverse is never taken as false.
_SYMMETRIC = re.compile(
    r"X and Y|Y and X|partner|marri|spouse|sibling|brother|sister|compet|rival|merge|\bmet\b|meet"
    r"|\ball(y|i)|border|colleague|friend|collaborat|cooperat|known as|name for|talks|related"
    r"|(deal|agreement|contract|works?|worked|venture|interacts?|combined|dispute) with|\bnear\b"
)
_COMMON_WORDS = frozenset("the and was has had for with from that been are its their".split())
_MOST_TRUE, _MOST_OF_A_LINE, _MOST_FALSE, _FOREIGN_WORDINGS, _PROBES, _MOST_TYPES = 7, 3, 8, 3, 3, 4

Claim = tuple[str, bool]


def worded(wording: str, names: Sequence[str]) -> str:
    """A draft's wording, with names in the slots X, Y and Z."""
    return re.sub(r"\b[XYZ]\b", lambda slot: names["XYZ".index(slot[0])], wording)


class Vocabulary:
    """The wordings and types of all passages, from which each borrows some that do not hold."""

    def __init__(self, records: Sequence[dict]) -> None:
        self.wordings: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
        for record in records:
            for relation in relations_of(record):
                for filled in relation.get("true", [])[:1]:
                    kinds = tuple(record["entities"][index]["types"][0] for index in filled)
                    self.wordings[kinds] += relation["says"]
        self.distinct = {kinds: sorted(set(says)) for kinds, says in self.wordings.items()}
        self.pair_wordings = sorted(
            {
                wording
                for kinds, says in self.distinct.items()
                if len(kinds) == 2
                for wording in says
            }
        )
        self.types = sorted({t for r in records for e in r["entities"] for t in e["types"]})


def relations_of(record: dict) -> list[dict]:
    return [r for r in record["relations"] if not _HELD_OUT.search(" ".join(r["says"]))]


class Passage:
    """Each call of `training_record` draws other claims."""

    def __init__(self, record: dict, vocabulary: Vocabulary, rng: random.Random) -> None:
        self._record, self._vocabulary, self._rng = record, vocabulary, rng
        self._text, self._entities = record["text"], record["entities"]
        self._relations = relations_of(record)

    def training_record(self) -> dict:
        true, false = self._labelled_claims()
        claims = [*self._some(true, _MOST_TRUE), *false[:_MOST_FALSE], *self._proposed_claims()]
        if self._relations:
            claims += [*self._foreign_claims(), *self._probes()]
        claims += self._typing_claims()
        listed = [list(claim) for claim in dict(claims).items()]
        return {"text": self._text, "claims": listed, "types": self._types()}

    def _some(self, items: Sequence, most: int) -> list:
        return self._rng.sample(items, min(most, len(items)))

    def _kind(self, entity: int) -> str:
        return self._entities[entity]["types"][0]

    def _name(self, entity: int) -> str:
        start, end = self._rng.choice(self._entities[entity]["spans"])
        return " ".join(self._text[start:end].split())

    def _claim(self, wordings: Sequence[str], filled: Sequence[int], holds: bool) -> Claim:
        return worded(self._rng.choice(wordings), [self._name(e) for e in filled]), holds

    def _apart(self, filled: Sequence[int]) -> bool:
        """Whether no two of the entities share a word of the text."""
        spans = sorted(span for entity in filled for span in self._entities[entity]["spans"])
        return all(a[1] <= b[0] for a, b in pairwise(spans))

    def _labelled_claims(self) -> tuple[list[Claim], list[Claim]]:
        """The false ones come hardest first: tempting, then of the right types, then any."""
        true, ranked = [], []
        for relation in self._relations:
            says = relation["says"]
            true += [
                self._claim(says, filled, True)
                for filled in self._some(relation.get("true", []), _MOST_OF_A_LINE)
            ]
            for rank, (ease, filled) in enumerate(sorted(self._false_fillings(relation))):
                ranked.append((ease + 0.25 * rank, self._claim(says, filled, False)))
        return true, [claim for ease, claim in sorted(ranked) if ease < 2.6]

    def _false_fillings(self, relation: dict) -> Iterator[tuple[float, list[int]]]:
        true, tempting = relation.get("true", []), relation.get("false", [])
        open_to_doubt = true + relation.get("unsure", [])
        if _SYMMETRIC.search(" ".join(relation["says"])):
            open_to_doubt += [[f[1], f[0], *f[2:]] for f in open_to_doubt]
        listed = open_to_doubt + tempting
        if not listed:
            return
        kinds = [{self._kind(filled[slot]) for filled in listed} for slot in range(len(listed[0]))]
        for filled in map(list, product(range(len(self._entities)), repeat=len(kinds))):
            changes = min(sum(a != b for a, b in zip(filled, f, strict=True)) for f in listed)
            swapped = [filled[1], filled[0], *filled[2:]] in true
            if filled in open_to_doubt or (len(filled) == 3 and changes > 1 and not swapped):
                continue
            fits = all(self._kind(e) in kind for e, kind in zip(filled, kinds, strict=True))
            if filled in tempting:
                yield self._rng.random(), filled
            elif fits and self._apart(filled):
                yield self._rng.random() + 0.4 * (1 if swapped else changes), filled
            elif (changes == 1 or swapped) and self._apart(filled) and self._rng.random() < 0.1:
                yield self._rng.random() + 1, filled

    def _foreign_claims(self) -> list[Claim]:
        """Other passages' wordings. A related pair gets only a rare one, unlike its own."""
        related = defaultdict(list)
        for relation in self._relations:
            for filled in relation.get("true", []) + relation.get("unsure", []):
                for pair in product(filled, repeat=2):
                    related[pair] += relation["says"]
        pairs = [
            pair
            for pair in product(range(len(self._entities)), repeat=2)
            if tuple(map(self._kind, pair)) in self._vocabulary.distinct and self._apart(pair)
        ]
        claims = []
        for pair in self._some(pairs, _FOREIGN_WORDINGS):
            kinds = tuple(map(self._kind, pair))
            bank = (self._vocabulary.distinct if related[pair] else self._vocabulary.wordings)[
                kinds
            ]
            wording = self._rng.choice(bank)
            varied = not related[pair] or (len(bank) > 150 and self._rng.random() < 0.6)
            if varied and _stems([wording]).isdisjoint(_stems(self._all_wordings())):
                claims.append(self._claim([wording], pair, False))
        return claims

    def _all_wordings(self) -> list[str]:
        return [wording for relation in self._relations for wording in relation["says"]]

    def _probes(self) -> list[Claim]:
        """A wording with its slots left open holds where any pair fills it."""
        probes = [
            (self._rng.choice(relation["says"]), "true" in relation)
            for relation in self._relations
            if ("true" in relation or "unsure" not in relation) and "Z" not in relation["says"][0]
        ]
        foreign = self._rng.choice(self._vocabulary.pair_wordings)
        unlike = _stems([foreign]).isdisjoint(_stems(self._all_wordings()))
        return self._some(probes, _PROBES - 1) + [(foreign, False)] * unlike

    def _proposed_claims(self) -> list[Claim]:
        return [
            (worded(wording, [" ".join(self._text[a:b].split()) for a, b in spans]), holds)
            for wording, spans, holds in self._record.get("claims", [])
        ]

    def _typing_claims(self) -> list[Claim]:
        """That an entity is of a type, for one entity that has the type and one that lacks it."""
        types = sorted({name for entity in self._entities for name in entity["types"]})
        if not types or self._rng.random() < 0.5:
            return []
        name = self._rng.choice(types)
        by_verdict = {
            name in e["types"]: i for i, e in self._some([*enumerate(self._entities)], 26)
        }
        return [
            (typing_claim(self._name(entity), name.partition(" (")[0]), holds)
            for holds, entity in by_verdict.items()
        ]

    def _types(self) -> dict[str, list[list[int]]]:
        spans = defaultdict(list)
        for entity in self._entities:
            for name in entity["types"]:
                spans[name] += entity["spans"]
        usual = [name for name in spans if name in _USUAL_TYPES]
        own = [name for name in spans if name not in _USUAL_TYPES]
        chosen = self._some(own, _MOST_TYPES - 1) + self._some(usual, 1)
        foreign = self._rng.choice(self._vocabulary.types)
        if spans and _stems([foreign]).isdisjoint(_stems(spans)):
            chosen.append(foreign)
        return {self._query(name): outermost(spans[name]) for name in chosen}

    def _query(self, written: str) -> str:
        name, _, description = written.rstrip(")").partition(" (")
        return type_query(name, description if self._rng.random() < 0.8 else "")


_USUAL_TYPES = frozenset(["person", "organization", "location", "date", "money", "number"])


def _stems(wordings) -> set[str]:
    words = re.findall(r"[a-z]{3,}", " ".join(wordings))
    return {word[:4] for word in words if word not in _COMMON_WORDS}
