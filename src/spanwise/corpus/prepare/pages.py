"""The first stage of every preparation: sources are read here and parsed by the workers."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from spanwise.corpus.prepare.ledger import Ledger
from spanwise.corpus.prepare.sources import Fault, Item, OwnText, Placed, read_items
from spanwise.corpus.workers import Workers, batched_by_size
from spanwise.document import Document
from spanwise.errors import DataError, warn
from spanwise.formats.wiki.articles import Article
from spanwise.view.console import say

R = TypeVar("R")
Page = Article | Document

BATCH_CHARACTERS = 500_000
_FAULTS_TO_SHOW = 10
_SECONDS_BETWEEN_LINES = 20
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Parsed(Generic[R]):
    """What was made of a page. Of the pages with one `title`, the first is kept."""

    title: str | None
    result: R


@dataclass(frozen=True, slots=True)
class Preparation:
    sources: Sequence[Path]
    ledger: Ledger
    workers: Workers
    max_characters: int

    def pages(self, convert: Callable[[Page], R | str]) -> Iterator[R]:
        """Each page that an earlier run has not done, converted by a worker.

        `convert` may return the reason for leaving a page out, under which it is counted. What
        the caller adds to the ledger is committed with its batch.
        """
        ledger = self.ledger
        if ledger.progress("sources"):
            return
        if ledger.progress("pages"):
            say(f"Resuming after {ledger.counts['pages']:,} pages.")
        done = ledger.progress("file"), ledger.progress("item")
        items = read_items(self.sources, max_characters=self.max_characters, after=done)
        batches = batched_by_size(items, BATCH_CHARACTERS)
        for (file, item), outcomes in self.run(partial(_parse_batch, convert), batches, "pages"):
            ledger.set_progress(file=file, item=item)
            for outcome in outcomes:
                ledger.counts["pages"] += 1
                if isinstance(outcome, Fault):
                    self._skip(outcome)
                elif isinstance(outcome, str):
                    ledger.counts[outcome] += 1
                elif outcome.title is None or ledger.is_new(outcome.title):
                    yield outcome.result
                else:
                    ledger.counts["repeated_titles"] += 1
        ledger.finish_batch("sources")

    def run(self, function: Callable[..., R], batches: Iterator[object], stage: str) -> Iterator[R]:
        """The batches' results. `stage` also names the count that shows the progress."""
        last_line = time.monotonic()
        for result in self.workers.map(function, batches):
            yield result
            self.ledger.finish_batch(stage)
            if time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
                say(f"At {self.ledger.counts[stage]:,} {stage}.")
                last_line = time.monotonic()

    def _skip(self, fault: Fault) -> None:
        counts = self.ledger.counts
        if fault.ends_file:
            counts["pages"] -= 1
            self.ledger.note_failure(fault.message)
            say(f"Error: {fault.message}", style="red")
            return
        counts["unparsable"] += 1
        if counts["unparsable"] <= _FAULTS_TO_SHOW:
            last = counts["unparsable"] == _FAULTS_TO_SHOW
            warn(f"{fault.message} Skipped." + " Further ones are only counted." * last)


def _parse_batch(
    convert: Callable[[Page], R | str], batch: list[Placed]
) -> tuple[tuple[int, int], list[Parsed[R] | Fault | str]]:
    return batch[-1].after, [_parse(convert, placed.item) for placed in batch]


def _parse(convert: Callable[[Page], R | str], item: Item) -> Parsed[R] | Fault | str:
    if isinstance(item, Fault):
        return item
    try:
        page = item.document if isinstance(item, OwnText) else item.parse()
    except DataError as error:
        return Fault(str(error))
    if page is None:
        return "other_namespaces"
    page = replace(page, text=storable(page.text))
    title = None
    if isinstance(page, Article):
        title = storable(page.title)
        links = [link._replace(target=storable(link.target)) for link in page.links]
        page = replace(page, title=title, links=links)
    result = convert(page)
    return result if isinstance(result, str) else Parsed(title, result)


def storable(text: str) -> str:
    """UTF-8 cannot hold a lone surrogate. Its replacement leaves every offset as it was."""
    return _SURROGATE.sub("\ufffd", text)
