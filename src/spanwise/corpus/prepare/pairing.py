"""An entity's definition and contexts as PMR's pairs of a query and a passage."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import msgspec
import numpy as np
import regex

from spanwise.corpus.prepare.similarity import Embed, most_relevant, one_per_cluster
from spanwise.document import Answer, Document, Question

Pairing = Literal["random", "relevance", "diverse"]

_QUERY_WORDS, _QUERY_SENTENCES = 30, 10
_WORD = regex.compile(r"\w+")
_QUALIFIER = regex.compile(r" \([^()]*\)$|, .*")  # as in "Mercury (planet)" and "Paris, Texas"
# In these scripts a name may touch the next word.
_SPACED_LETTER = r"[^\W\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]"
_UNWANTED = regex.compile("[\x00\u0301]")  # Russian leads mark the stress in the name
_HIDDEN = "\x00"
_HIDDEN_RUN = regex.compile(rf"(?:\b[Tt]he )?{_HIDDEN}(?:[ -]{_HIDDEN})*")


class AnchorSettings(msgspec.Struct, frozen=True, kw_only=True):
    """By default PMR's. docs/pretraining.md explains each."""

    min_links: int = 10
    min_characters: int = 500
    contexts: int = 10
    context_share: float | None = None
    context_sentences: int = 2
    query_choices: int = 1
    pairing: Pairing = "random"
    candidates: int = 200
    encoder: str | None = None
    unanswerable: bool = True
    dev_entities: int = 1000
    seed: int = 0

    def contexts_for(self, links: int) -> int:
        return math.ceil(self.context_share * links) if self.context_share else self.contexts


@dataclass(frozen=True, slots=True)
class Context:
    source: str
    text: str
    anchors: list[tuple[int, int]]  # the links to the entity


@dataclass(frozen=True, slots=True)
class Evidence:
    """All that a worker needs to pair one entity."""

    title: str
    lead: list[str]  # its article's first sentences
    contexts: list[Context]  # in random order
    unrelated: list[Context]  # from articles that never link to it
    wanted: int
    is_dev: bool
    seed: int


def pair_lines(
    evidence: Evidence, settings: AnchorSettings, embed: Embed | None
) -> tuple[list[bytes], list[bytes]]:
    """The answerable and the unanswerable pairs, as documents with one question."""
    random = np.random.default_rng(evidence.seed)
    starts = range(min(settings.query_choices, len(evidence.lead)))
    queries = [anonymise(definition(evidence.lead[start:]), evidence.title) for start in starts]
    chosen = evidence.contexts
    if embed and len(chosen) > evidence.wanted:
        texts = [context.text for context in chosen]
        if settings.pairing == "relevance":
            places = most_relevant(queries[0], texts, evidence.wanted, embed)
        else:
            places = one_per_cluster(texts, evidence.wanted, embed, random)
        chosen = [chosen[place] for place in places]

    def line(context: Context, spans: Iterable[tuple[int, int]]) -> bytes:
        answers = [Answer(start, end, context.text[start:end]) for start, end in sorted(spans)]
        document = Document(
            context.text,
            id=context.source,
            questions=[Question(queries[random.integers(len(queries))], answers)],
            meta={"entity": evidence.title},
            unlabelled=frozenset(["entities", "relations"]),
        )
        return document.to_json().encode()

    # A passage that names the entity without a link is no example of its absence.
    names = _any_of([_QUALIFIER.sub("", evidence.title), *_anchor_texts(chosen)])
    silent = {c.text: c for c in evidence.unrelated if not names.search(c.text)}
    return (
        [line(context, occurrences(context)) for context in chosen],
        [line(context, []) for context in list(silent.values())[: len(chosen)]],
    )


def definition(sentences: Sequence[str]) -> str:
    """The first sentence, and more while it is short, since a splitter may have cut it."""
    query = sentences[0]
    for sentence in sentences[1:_QUERY_SENTENCES]:
        if len(query.split()) < _QUERY_WORDS:
            query += " " + sentence
    return " ".join(query.split())


def anonymise(query: str, title: str) -> str:
    """ "it" in place of the title, and of any word that makes up more than half of it."""
    name = _QUALIFIER.sub("", title)
    hidden = _any_of([title, name], regex.IGNORECASE).sub(_HIDDEN, _UNWANTED.sub("", query))

    def hide(word: regex.Match[str]) -> str:
        reveals = len(word[0]) > len(name) / 2 and word[0].casefold() in name.casefold()
        return _HIDDEN if reveals else str(word[0])

    return str(_HIDDEN_RUN.sub("it", _WORD.sub(hide, hidden)))


def occurrences(context: Context) -> set[tuple[int, int]]:
    """The anchors, and every other place of their words, linked or not."""
    repeats = (match.span() for match in _any_of(_anchor_texts([context])).finditer(context.text))
    return {*context.anchors} | {
        (start, end)
        for start, end in repeats
        if not any(start < last and first < end for first, last in context.anchors)
    }


def _anchor_texts(contexts: Iterable[Context]) -> list[str]:
    return [context.text[start:end] for context in contexts for start, end in context.anchors]


def _any_of(phrases: Iterable[str], flags: int = 0) -> regex.Pattern[str]:
    """Matches whole words only, the longest phrase first."""
    longest_first = sorted(set(filter(None, phrases)), key=lambda phrase: (-len(phrase), phrase))
    choices = "|".join(map(regex.escape, longest_first))
    return regex.compile(
        rf"(?<!{_SPACED_LETTER})(?:{choices})(?!{_SPACED_LETTER})", flags, cache_pattern=False
    )
