"""Articles that go on with invented sentences about any of their people.

In Wikipedia's openings nearly every fact is about the main subject, so a model learns to give it
the others' facts too.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from cast import Figure
from lexicon import Lexicon
from stories import Sentence, Story

from spanwise import Document
from spanwise.learning.tasks.graph.remix import join

_LONGEST_ARTICLE = 1300  # characters, so that the sequel shares its window
_MOST_SENTENCES = 3


def sequels(
    articles: Sequence[Document], sentences: Sequence[Sentence], lexicon: Lexicon, random: Random
) -> Iterator[Document]:
    fitting = list(filter(_suits_anyone, sentences))
    for article in articles:
        people = _people(article)
        if len(people) > 1 and len(article.text) <= _LONGEST_ARTICLE:
            parts = [replace(article, annotated=("name",))]
            for guest in random.sample(people, min(len(people), _MOST_SENTENCES)):
                story = Story(lexicon, random)
                story.add(random.choice(fitting), guest)
                parts.append(story.document(""))
            yield join(parts)


def _suits_anyone(sentence: Sentence) -> bool:
    """It needs no gender, and gives no second birth or death."""
    unique = {"born", "died", "birthplace", "deathplace", "parent"}
    return (
        "A" in sentence.slots
        and not re.search(r"\[A[:~]", sentence.text)
        and unique.isdisjoint(relation for _, relation, _ in sentence.facts)
    )


def _people(article: Document) -> list[Figure]:
    """Those with a full name. A surname is their short one if no other name has it."""
    words = [word for entity in article.entities for word in entity.name.split()]
    return [
        Figure("A", "PER", entity.name, (parts[-1],) * (words.count(parts[-1]) == 1))
        for entity in article.entities
        if entity.label == "PER"
        and len(parts := entity.name.split()) in (2, 3)
        and all(part.istitle() and part.isalpha() for part in parts)
    ]
