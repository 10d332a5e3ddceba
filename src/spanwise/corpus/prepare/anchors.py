"""`prepare anchors`: index the links, then gather each entity's contexts for pairing."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from spanwise.corpus.prepare.link_index import Anchor, IndexedArticle, LinkIndex
from spanwise.corpus.prepare.pages import Page, Preparation
from spanwise.corpus.prepare.pairing import AnchorSettings, Context, Evidence, pair_lines
from spanwise.corpus.prepare.similarity import Embed
from spanwise.document import Document
from spanwise.formats.wiki.articles import Article
from spanwise.text.segmentation import segment

_ENTITIES_PER_BATCH = 32
_LEAD_SENTENCES = 20
_MOST_DEV_SHARE = 0.2
_DRAWS_PER_NEGATIVE = 4  # some draws are unfit, and pairing turns down a few more
_DISAMBIGUATES = ("may refer to:", "may also refer to:")

_Indexed = tuple[str, bytes, list[str]]


def prepare_anchors(
    preparation: Preparation, settings: AnchorSettings, embed: Embed | None
) -> None:
    ledger, counts = preparation.ledger, preparation.ledger.counts
    index = LinkIndex(ledger.database)
    for page in preparation.pages(partial(_indexed, settings.min_characters)):
        if isinstance(page, Article):
            index.add_redirect(page.title, page.redirect or "")
            counts.update(redirects=1)
        else:
            index.add_article(*page)
            counts.update(articles=1, links=len(page[2]))
    index.resolve(settings.min_links)
    counts["resolved_links"] = index.resolved_count()

    entities = index.entities(ledger.progress("entities") * _ENTITIES_PER_BATCH)
    held_out = _held_out(index.entity_count(), settings)
    evidence = (_evidence(index, entity, place in held_out, settings) for place, entity in entities)
    batches = iter(lambda: list(islice(evidence, _ENTITIES_PER_BATCH)), [])
    for results in preparation.run(partial(_pair_batch, settings, embed), batches, "entities"):
        for is_dev, answerable, unanswerable in results:
            ledger.add("dev" if is_dev else "train", [*answerable, *unanswerable])
            counts.update(entities=1, answerable=len(answerable), unanswerable=len(unanswerable))


def _indexed(min_characters: int, page: Page) -> _Indexed | Article | str:
    """An article ready for the index, a redirect as it is, or why the page is left out."""
    if isinstance(page, Document):
        return "without_title_or_links"
    if page.redirect is not None:
        return page
    words = segment(page.text)
    if len(page.text) <= min_characters or not len(words):
        return "too_short"
    if page.text.partition("\n")[0].endswith(_DISAMBIGUATES):
        return "disambiguations"
    spans = map(words.sentence_span, range(len(words.sentence_starts) - 1))
    article = IndexedArticle(page.text, [(span.start, span.end) for span in spans], page.links)
    return page.title, article.packed(), [link.target for link in page.links]


def _held_out(entities: int, settings: AnchorSettings) -> set[int]:
    size = min(settings.dev_entities, max(round(_MOST_DEV_SHARE * entities), 1), entities - 1)
    random = np.random.default_rng(settings.seed)
    return set(random.choice(entities, size, replace=False).tolist()) if size > 0 else set()


def _evidence(index: LinkIndex, entity: int, is_dev: bool, settings: AnchorSettings) -> Evidence:
    random = np.random.default_rng([settings.seed, entity])
    anchors = index.anchors_of(entity)
    numbers = defaultdict(list)  # of the links to the entity, by article
    for anchor in anchors:
        numbers[anchor.article].append(anchor.number)
    wanted = settings.contexts_for(len(anchors))
    pool = wanted
    if settings.pairing != "random":
        pool = len(anchors) if settings.context_share else max(wanted, settings.candidates)

    contexts: dict[str, Context] = {}  # by text, since two links may share their sentences
    for place in random.permutation(len(anchors)):
        context = _context(index, anchors[place], numbers[anchors[place].article], settings)
        contexts.setdefault(context.text, context)
        if len(contexts) == pool:
            break
    draws = _DRAWS_PER_NEGATIVE * min(wanted, len(contexts)) * settings.unanswerable
    strangers = _strangers(index, {entity, *numbers}, random, draws)
    unrelated = [_context(index, anchor, [], settings) for anchor in islice(strangers, draws // 2)]

    title, article = index.article(entity)
    lead = [article.text[start:end] for start, end in article.sentences[:_LEAD_SENTENCES]]
    seed = int(random.integers(2**62))
    return Evidence(title, lead, list(contexts.values()), unrelated, wanted, is_dev, seed)


def _strangers(
    index: LinkIndex, related: set[int], random: np.random.Generator, draws: int
) -> Iterator[Anchor]:
    anchors = (index.random_anchor(random) for _ in range(draws))
    return (anchor for anchor in anchors if anchor.article not in related)


def _context(
    index: LinkIndex, anchor: Anchor, numbers: list[int], settings: AnchorSettings
) -> Context:
    """The sentences around a link, with those of the numbered links that lie inside."""
    title, article = index.article(anchor.article)
    link, sentences, reach = (
        article.links[anchor.number],
        article.sentences,
        settings.context_sentences,
    )
    first, last = (
        bisect_right(sentences, offset, key=lambda span: span[0]) - 1
        for offset in (link.start, link.end - 1)
    )
    start = min(sentences[max(first - reach, 0)][0], link.start)
    end = max(sentences[min(last + reach, len(sentences) - 1)][1], link.end)
    links = (article.links[number] for number in numbers)
    inside = [(a.start - start, a.end - start) for a in links if start <= a.start and a.end <= end]
    return Context(title, article.text[start:end], inside)


def _pair_batch(
    settings: AnchorSettings, embed: Embed | None, batch: list[Evidence]
) -> list[tuple[bool, list[bytes], list[bytes]]]:
    return [(evidence.is_dev, *pair_lines(evidence, settings, embed)) for evidence in batch]
