"""Texts with labelled spans, and the training records that ask about them."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from spanwise.text.segmentation import segment

Record = dict[str, Any]
Offsets = tuple[int, int]


@dataclass(frozen=True)
class Tagged:
    """`spans` has each type that occurs; `absent` has types that surely do not."""

    text: str
    spans: Mapping[str, Sequence[Offsets]]
    absent: Sequence[str] = ()


def record(text: str, asked: Iterable[tuple[str, Iterable[Offsets]]]) -> Record:
    """Every task is a question here: all of its answers are replies, and none means "no"."""
    questions = [
        {"question": query, "answers": [{"start": a, "end": b} for a, b in spans]}
        for query, spans in asked
    ]
    return {"text": text, "questions": questions}


def choice_record(text: str, queries: Sequence[str], right: int) -> Record:
    """Queries with no span to point at. A question that is only a gap becomes each option."""
    return {"text": text, "questions": [{"question": "_", "options": queries, "choice": right}]}


def sentence_spans(text: str) -> list[Offsets]:
    words = segment(text)
    spans = map(words.sentence_span, range(len(words.sentence_starts) - 1))
    return [(span.start, span.end) for span in spans]


def sentences(text: str, shortest: int = 30, longest: int = 220) -> Iterator[str]:
    return (text[a:b] for a, b in sentence_spans(text) if shortest <= b - a <= longest)


def sometimes_lowered(item: Tagged, rng: random.Random) -> Tagged:
    """Searches and chat have no capitals."""
    lowered = item.text.lower()
    if rng.random() < 0.08 and len(lowered) == len(item.text):
        return replace(item, text=lowered)
    return item


def some(items: Iterable[Any], count: int, rng: random.Random) -> list[Any]:
    pool = list(items)
    return rng.sample(pool, min(count, len(pool)))
