"""The files of graph-en's later stages: completed articles, renamed copies and stories."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from completion import Completer, Opinion, as_first_labelled
from lexicon import Lexicon
from renaming import renamed
from sequels import sequels
from stories import read_sentences, stories
from verdicts import Judge

from spanwise import Document, Extractor
from spanwise.formats.datasets import DatasetReader
from spanwise.runtime.threads import ordered_map, thread_count

_TUNING_ARTICLES = 150  # of those without relations, to tune on their entities
_TUNING_SENTENCES = 10  # one in so many
_REAL_NAMES = 0.5
_RENAMED_PLACES = 0.4


def articles(path: Path) -> list[Document]:
    return [item.document for item in DatasetReader().read(path)]


def relation_files(
    data: Path,
    teacher: Extractor,
    gap: Sequence[Document],
    *,
    judge: Judge | None = None,
    most_articles: int | None = None,
    seed: int = 0,
) -> Iterator[tuple[str, list[Document]]]:
    complete, tune = (articles(data / f"redocred/{part}.json.gz") for part in ("train", "tune"))
    incomplete = articles(data / "docred/train_annotated.json.gz")
    bare = articles(data / "docred/test_unlabelled.json.gz")
    bare, held_out = bare[:-_TUNING_ARTICLES], bare[-_TUNING_ARTICLES:]
    yield "entities-tuning", held_out

    def opinion(document: Document) -> Opinion:
        taught = teacher.relate(document, min_score=0)
        return Opinion(taught, judge.verdicts(document, taught) if judge else {})

    def filled(documents: Sequence[Document], alike: Sequence[Document]) -> list[Document]:
        """`alike` are the tuning articles, with such labels as the documents have."""
        completer.fit(alike, list(ordered_map(opinion, alike, threads=threads)), tune)
        opinions = ordered_map(opinion, documents[:most_articles], threads=threads)
        return list(map(completer.completed, documents, opinions))

    completer, threads = Completer(complete, incomplete), thread_count(None)
    completed = filled(incomplete, [as_first_labelled(d) for d in tune])
    guessed = filled(bare, [replace(d, relations=[]) for d in tune])

    lexicon, random = Lexicon(incomplete), Random(seed)

    def copies(documents: Sequence[Document], times: int = 1) -> list[Document]:
        return [_renamed_copy(d, lexicon, random) for _ in range(times) for d in documents]

    docred = completed + copies(completed)
    yield "docred", docred
    yield "docred-test", guessed + copies(guessed, 2)
    yield "redocred-renamed", copies(complete, 3)
    yield "gap-renamed", copies(gap)

    sentences = read_sentences()
    unseen = sentences[::_TUNING_SENTENCES]
    seen = [sentence for sentence in sentences if sentence not in unseen]
    yield "stories", list(map(_scored, stories(seen, lexicon, random, 3000)))
    yield "stories-tuning", list(stories(unseen, lexicon, random, 150))
    yield "sequels", list(map(_scored, sequels(docred, seen, lexicon, Random(seed + 1))))
    yield "sequels-tuning", list(sequels(tune, unseen, lexicon, Random(1)))


def _renamed_copy(document: Document, lexicon: Lexicon, random: Random) -> Document:
    labels = ["PER", "ORG", *(["LOC"] * (random.random() < _RENAMED_PLACES))]
    return _scored(renamed(document, lexicon, random, labels=labels, real=_REAL_NAMES))


def _scored(document: Document) -> Document:
    """A score keeps a fact between invented names out of the model's list of seen facts."""
    relations = [replace(r, score=r.score or 1.0) for r in document.relations]
    return replace(document, relations=relations)
