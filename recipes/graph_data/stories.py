"""Short invented stories from sentences.txt: several subjects, pronouns, denial and coincidence.

In a sentence, [A] is a slot for a name (cast.py has the letters), [A:his/her] is a pronoun for it,
and [A~son/daughter] is a word that depends on its gender. The facts follow the bar.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from random import Random

from cast import Figure, kind_of, new_figure
from lexicon import Lexicon

from spanwise import Document, Entity, Mention, Relation, Span
from spanwise.formats.wikidata import PROPERTY_LABELS

_SLOT = re.compile(r"\[(\w)(?:([:~])([^\]]+))?\]")
# Each relation's property, and the one that Re-DocRED gives in the other direction.
_RELATIONS = {
    "author": ("P50", "P800"),
    "award": ("P166", None),
    "birthplace": ("P19", None),
    "born": ("P569", None),
    "cast": ("P161", None),
    "chair": ("P488", None),
    "citizen": ("P27", None),
    "composer": ("P86", "P800"),
    "country": ("P17", None),
    "deathplace": ("P20", None),
    "developer": ("P178", None),
    "died": ("P570", None),
    "director": ("P57", "P800"),
    "dissolved": ("P576", None),
    "employer": ("P108", None),
    "founded": ("P571", None),
    "founder": ("P112", None),
    "governor": ("P6", "P1001"),
    "group": ("P749", "P355"),
    "maker": ("P176", None),
    "member": ("P463", None),
    "origin": ("P740", None),
    "owner": ("P127", None),
    "parent": ("P22", "P40"),
    "party": ("P102", None),
    "performer": ("P175", "P800"),
    "published": ("P577", None),
    "publisher": ("P123", None),
    "residence": ("P551", None),
    "school": ("P69", None),
    "seat": ("P159", None),
    "sibling": ("P3373", "P3373"),
    "spouse": ("P26", "P26"),
    "team": ("P54", None),
    "water": ("P206", None),
    "within": ("P131", None),
    "workplace": ("P937", None),
}
_MOTHER = "P25"
_RECURRING = "AOLUI"  # the kinds that a later sentence may take up again
_FIRM_WORDS = ("It", "The company", "The company", "The firm", "The business")


@dataclass(frozen=True)
class Sentence:
    text: str
    facts: list[list[str]]

    @property
    def slots(self) -> list[str]:
        return list(dict.fromkeys(match[1] for match in _SLOT.finditer(self.text)))


def read_sentences() -> list[Sentence]:
    lines = Path(__file__).with_name("sentences.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.partition(" | ") for line in lines if line and not line.startswith("#"))
    return [Sentence(text, [f.split() for f in facts.split(";") if f]) for text, _, facts in rows]


def stories(
    sentences: Sequence[Sentence], lexicon: Lexicon, random: Random, count: int
) -> Iterator[Document]:
    for number in range(count):
        story = Story(lexicon, random)
        for sentence in random.sample(sentences, random.choice([1, 2, 3, 4, 4, 5, 6, 7, 9])):
            story.add(sentence)
        yield story.document(f"story {number}")


class Story:
    def __init__(self, lexicon: Lexicon, random: Random, recurring: str = _RECURRING) -> None:
        self._lexicon, self._random, self._recurring_kinds = lexicon, random, recurring
        self._text = ""
        self._mentions: defaultdict[Figure, list[Mention]] = defaultdict(list)
        self._facts: list[tuple[Figure, str, Figure, Span]] = []
        self._recurring: list[Figure] = []
        self._met: set[frozenset[Figure]] = set()
        self._previous: list[Figure] = []  # of the last sentence, its subject first

    def add(self, sentence: Sentence, guest: Figure | None = None) -> None:
        """A `guest` takes the slot A, and is known to the reader already."""
        roles = self._cast(sentence)
        if guest:
            roles["A"], self._mentions[guest] = guest, []
        if self._text:
            self._text += self._random.choice([" "] * 12 + ["\n", "\n\n"])
        start, done = len(self._text), 0
        for match in _SLOT.finditer(sentence.text):
            self._text += sentence.text[done : match.start()]
            figure, done = roles[match[1]], match.end()
            if match[2]:
                forms = match[3].split("/")
                word = forms[-1] if figure.gender == "she" else forms[0]
                self._write(word, figure if match[2] == ":" else None, "pronoun")
            else:
                opens = match.start() == 0 and not sentence.text[done:].startswith(
                    (",", " of", " and")
                )
                self._refer(figure, opens=opens, after_verb=sentence.text[: match.start()])
        self._text += sentence.text[done:]
        if self._text.endswith(".."):  # after "Inc."
            self._text = self._text[:-1]

        said = Span(start, len(self._text))
        self._facts += [(roles[h], relation, roles[t], said) for h, relation, t in sentence.facts]
        self._met.update(map(frozenset, combinations(roles.values(), 2)))
        self._previous = list(roles.values())
        if not _is_geography(sentence):
            new = (figure for figure in roles.values() if figure not in self._recurring)
            self._recurring += [figure for figure in new if figure.kind in self._recurring_kinds]

    def document(self, name: str) -> Document:
        ids = {figure: index for index, figure in enumerate(self._mentions)}
        entities = [Entity(ids[f], f.name, f.label, m) for f, m in self._mentions.items()]
        relations = []
        for head, relation, tail, said in self._facts:
            forwards, backwards = _RELATIONS[relation]
            if relation == "parent" and tail.gender == "she":
                forwards = _MOTHER
            for key, ends in ((forwards, (head, tail)), (backwards, (tail, head))):
                if key:
                    one, other = (ids[figure] for figure in ends)
                    relations.append(Relation(one, other, PROPERTY_LABELS[key], key, None, [said]))
        return Document(
            self._text, id=name, entities=entities, relations=relations, annotated=("name",)
        )

    def _cast(self, sentence: Sentence) -> dict[str, Figure]:
        """No two figures meet twice, so that no sentence contradicts another."""
        roles: dict[str, Figure] = {}
        random = self._random
        for slot in sentence.slots:
            kind = kind_of(slot)
            claims = {relation for head, relation, _ in sentence.facts if head == slot}
            known = [
                figure
                for figure in self._recurring
                if figure.kind == kind
                and not _is_geography(sentence)
                and figure not in roles.values()
                and all(frozenset([figure, other]) not in self._met for other in roles.values())
                and not any(h is figure and r in claims for h, r, _, _ in self._facts)
            ]
            recent = [figure for figure in self._previous if figure in known]
            if known and random.random() < (0.3 if roles and kind == "A" else 0.6):
                roles[slot] = (
                    recent[0] if recent and random.random() < 0.7 else random.choice(known)
                )
                continue
            figures = [*self._recurring, *roles.values()]
            people = [f for f in figures if f.kind == "A" and f.short_names]
            shares = kind in "LO" and people and random.random() < 0.06
            while True:
                namesake = random.choice(people) if shares else None
                roles[slot], shares = new_figure(kind, self._lexicon, random, namesake), False
                if all(roles[slot].name != other.name for other in [*self._mentions, *figures]):
                    break
        return roles

    def _refer(self, figure: Figure, *, opens: bool, after_verb: str) -> None:
        random = self._random
        alike = [f for f in self._previous if (f.label, f.gender) == (figure.label, figure.gender)]
        if alike[:1] == [figure] and random.random() < 0.75:
            if opens and figure.gender:
                return self._write(figure.gender.title(), figure, "pronoun")
            if opens and figure.kind == "O":
                word = random.choice(_FIRM_WORDS)
                return self._write(word, figure, "pronoun" if word == "It" else "nominal")
            is_object = re.search(
                r"(sold|bought|joined|founded|acquired|owns|chairs) $", after_verb
            )
            if is_object and figure.kind == "O" and len(alike) == 1:
                return self._write("it", figure, "pronoun")
        name = figure.name
        if figure in self._mentions and figure.short_names and random.random() < 0.65:
            short = random.choice(figure.short_names)
            name = name if any(short == other.name for other in self._mentions) else short
        if figure.gender and " " in figure.name and figure.name.endswith(name):
            title = random.choice(["Dr.", "Mr." if figure.gender == "he" else "Ms."])
            self._text += f"{title} " * (random.random() < 0.08)
        return self._write(name, figure, "name")

    def _write(self, words: str, figure: Figure | None, kind: str) -> None:
        if figure:
            start = len(self._text)
            self._mentions[figure].append(Mention(start, start + len(words), words, kind))
        self._text += words


def _is_geography(sentence: Sentence) -> bool:
    """Such a fact would imply others about whatever else is in the place."""
    return any(relation in ("within", "country") for _, relation, _ in sentence.facts)
