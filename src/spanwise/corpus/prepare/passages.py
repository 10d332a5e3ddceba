"""`prepare text`: passages of whole sentences, with the groups of mentions in each."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import msgspec
import numpy as np

from spanwise.corpus.prepare.nouns import noun_spans
from spanwise.corpus.prepare.pages import Page, Preparation, storable
from spanwise.document import Document, Span
from spanwise.formats.wiki.articles import Article
from spanwise.text.segmentation import segment

Group = list[tuple[int, int]]


class TextSettings(msgspec.Struct, frozen=True, kw_only=True):
    passage_words: int = 400  # with punctuation; this about fills 512 subwords
    tagger: str | None = None
    chains: bool = True


class PreparedPassage(msgspec.Struct, frozen=True):
    """A group is a chain's mentions, or all the places of one noun. It may have one member."""

    source: str
    text: str
    groups: list[Group]


def prepare_passages(preparation: Preparation, settings: TextSettings) -> None:
    ledger, counts = preparation.ledger, preparation.ledger.counts
    for lines, tally in preparation.pages(partial(_passages, settings)):
        ledger.add("dev" if is_held_out(counts["documents"]) else "train", lines)
        counts.update(tally, documents=1)


def is_held_out(number: int) -> bool:
    """The second document, and then one in 20 with gaps that widen: about the root of them all."""
    return number > 0 and math.isqrt(number + 99) ** 2 == number + 99


def _passages(settings: TextSettings, page: Page) -> tuple[list[bytes], dict[str, int]] | str:
    """The page's records and its counts."""
    if isinstance(page, Article) and page.redirect is not None:
        return "redirects"
    spans = list(_passage_spans(page.text, settings.passage_words))
    if not spans:
        return "without_text"
    texts = [page.text[span.start : span.end] for span in spans]
    chained = isinstance(page, Document) and bool(page.entities) and settings.chains
    if isinstance(page, Document) and chained:
        grouped = [_chains_within(page, span) for span in spans]
    elif settings.tagger:
        grouped = list(map(_by_form, texts, noun_spans(texts, settings.tagger)))
    else:
        grouped = [[] for _ in texts]
    source = page.title if isinstance(page, Article) else storable(str(page.id))
    passages = map(partial(PreparedPassage, source), texts, grouped)
    repeated = sum(len(group) > 1 for groups in grouped for group in groups)
    return list(map(msgspec.json.encode, passages)), {
        "repeated_mentions": repeated,
        "with_chains": int(chained),
    }


def _passage_spans(text: str, most_words: int) -> Iterator[Span]:
    words, first = segment(text), 0
    while first < len(words):
        fitting = np.searchsorted(words.sentence_starts, first + most_words, side="right") - 1
        end = int(words.sentence_starts[fitting])
        if end <= first:  # one sentence is too long
            end = first + most_words
        yield words.characters(first, end - 1)
        first = end


def _by_form(text: str, nouns: Group) -> list[Group]:
    groups = defaultdict(list)
    for start, end in nouns:
        groups[text[start:end].lower()].append((start, end))
    return list(groups.values())


def _chains_within(document: Document, passage: Span) -> list[Group]:
    chains = (
        [
            (mention.start - passage.start, mention.end - passage.start)
            for mention in entity.mentions
            if passage.start <= mention.start and mention.end <= passage.end
        ]
        for entity in document.entities
    )
    return list(filter(None, chains))
