"""Words for new names: real ones from labelled articles, and invented ones that sound alike."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random

from spanwise import Document

WORD = re.compile(r"[^\W\d_]+")
GENDERS = ("he", "she")

_COMMON_FROM = 6  # articles
_CONTEXT = 3  # letters


class Lexicon:
    def __init__(self, articles: Sequence[Document]) -> None:
        in_names, in_lower_case, surnames = Counter(), Counter(), set()
        votes = defaultdict(Counter)
        for article in articles:
            words = WORD.findall(article.text)
            in_lower_case.update({word.capitalize() for word in words if word.islower()})
            others = [e for e in article.entities if e.label != "PER"]
            in_names.update({word for e in others for word in WORD.findall(e.name)})
            people = [e for e in article.entities if e.label == "PER" and " " in e.name]
            surnames.update(person.name.split()[-1] for person in people)
            pronouns = Counter(word.lower() for word in words if word.lower() in GENDERS)
            if people and people[0].mentions[0].start == 0 and len(pronouns) == 1:
                votes[people[0].name.split()[0]].update(pronouns.keys())

        # Such words say what kind of thing a name is, or name a place that everyone knows.
        self.common = {word for word, n in in_names.items() if n >= _COMMON_FROM}
        self.common |= {word for word, n in in_lower_case.items() if n > 1}
        self.genders = {
            name: next(iter(vote))
            for name, vote in votes.items()
            if len(vote) == 1 and _is_plain(name) and name not in in_lower_case
        }
        self._given = {g: sorted(n for n in self.genders if self.genders[n] == g) for g in GENDERS}
        self._surnames = sorted(filter(_is_plain, surnames))
        rare = {word for word in in_names if _is_plain(word)} - self.common
        self._known = {*in_names, *in_lower_case, *surnames, *votes}
        self._next = defaultdict(list)
        for word in sorted(rare.union(self._surnames)):
            padded = "^" * _CONTEXT + word + "$"
            for index in range(_CONTEXT, len(padded)):
                self._next[padded[index - _CONTEXT : index]].append(padded[index])

    def invented(self, random: Random) -> str:
        while True:
            word = "^" * _CONTEXT
            while not word.endswith("$"):
                word += random.choice(self._next[word[-_CONTEXT:]])
            word = word.strip("^$")
            if 5 <= len(word) <= 11 and word not in self._known:
                return word

    def surname(self, random: Random, real: float) -> str:
        """It serves for towns and firms too, so that only the sentence tells the type."""
        return random.choice(self._surnames) if random.random() < real else self.invented(random)

    def given_name(self, random: Random, real: float, gender: str | None) -> str:
        if gender and random.random() < real:
            return random.choice(self._given[gender])
        return self.invented(random)


def _is_plain(word: str) -> bool:
    return word.isalpha() and word.istitle() and len(word) > 2
