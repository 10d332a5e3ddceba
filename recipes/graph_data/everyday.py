"""The files of graph-en's fifth stage, in three parts that can be made anew one at a time."""

import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from random import Random

import names
from chains import with_names
from claim_sources import is_held_out, is_reserved, json_lines
from corpora import gum, litbank
from figures import Figures
from gap import completed_gap
from lexicon import Lexicon
from news import is_telling, stories_with_chains
from relations import articles, relation_files
from renaming import renamed
from scenes import scenes
from stories import read_sentences
from tables import lists_and_tables, rosters
from teacher import Teacher
from verdicts import Judge

from spanwise import Document, Extractor

Files = Iterator[tuple[str, list[Document]]]

_BUSINESS = Path(__file__).parent / "labels/business.jsonl.gz"
_BOOKS, _TUNING_BOOKS, _TUNING_GAP = 30, 5, 200
_ARTICLES = 700  # of each of DocRED's two sets
_TUNING_STORIES = 200


def chain_files(data: Path, model: Path, output: Path) -> Files:
    """News, and the chains that the model has learned from before."""
    teacher = Teacher(model)
    records = [r for r in json_lines(data / "tne/train.jsonl.gz") if is_telling(r)]
    records = [record for record in records if not is_reserved(record["text"], data)]
    held_out = [record for record in records if is_held_out("tne", record["id"])]
    yield (
        "tne",
        stories_with_chains([r for r in records if not is_held_out("tne", r["id"])], teacher),
    )
    yield "tne-tuning", stories_with_chains(held_out[:_TUNING_STORIES], teacher)

    books = litbank(data)
    yield "litbank", with_names(books[:_BOOKS], teacher)
    yield "litbank-tuning", with_names(books[-_TUNING_BOOKS:], teacher)
    yield "gum", with_names(gum(data), teacher)
    yield "gum-tuning", with_names(gum(data, "dev"), teacher)
    gap = completed_gap(data, teacher, n_tuning=_TUNING_GAP)
    yield "gap", gap[:-_TUNING_GAP]
    yield "gap-tuning", gap[-_TUNING_GAP:]


def name_files(data: Path, model: Path, output: Path) -> Files:
    """Names outside Wikipedia, and the invented texts that borrow some of them."""
    teacher, random = Teacher(model), Random(0)

    def completed(sources, **options) -> list[Document]:
        open_to_use = [source for source in sources if not is_reserved(source.text, data)]
        return names.completed(open_to_use, teacher, **options)

    passages, tuning = _split(completed(names.passages(data)), 20, lambda d: d.text)
    yield "passages", passages
    yield "passages-tuning", tuning
    web, tuning = _split(completed(names.web_text(data, random)), 10, lambda d: d.id.split()[0])
    yield "web", web
    yield "web-tuning", tuning
    yield "fire", completed(names.fire(data), marked=["PER"])
    yield "filings", completed(names.filings(data, random))
    yield "posts", completed(names.posts(data, random))

    lexicon = Lexicon(articles(data / "docred/train_annotated.json.gz"))
    business, tuning = _split(articles(_BUSINESS), 7, lambda d: d.text)
    rename = partial(renamed, lexicon=lexicon, random=random, labels=("PER", "ORG"), real=0.4)
    yield "business", business + [rename(story) for _ in range(5) for story in business]
    yield "business-tuning", tuning

    figures = Figures(lexicon, passages, random)
    yield "scenes", [d for d in scenes(figures, random, 9000) if not is_reserved(d.text, data)]
    yield "tables", list(lists_and_tables(figures, random, 1200))
    yield "rosters", list(rosters(read_sentences(), lexicon, random, 450))


def replayed_relations(data: Path, model: Path, output: Path) -> Files:
    """As for the earlier stages, on fewer articles, and with the claim model's verdicts."""
    return relation_files(
        data,
        Extractor.load(model),
        articles(output / "gap.jsonl"),
        judge=Judge("reader-en"),
        most_articles=_ARTICLES,
        seed=1,
    )


def _split(
    documents: Sequence[Document], one_in: int, key
) -> tuple[list[Document], list[Document]]:
    """By a hash, so that new labels move no text from tuning to training."""
    held = [zlib.crc32(key(document).encode()) % one_in == 0 for document in documents]
    pairs = list(zip(documents, held, strict=True))
    return [d for d, is_held in pairs if not is_held], [d for d, is_held in pairs if is_held]
