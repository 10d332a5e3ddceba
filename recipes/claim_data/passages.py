"""Choose real passages to label: a sentence or two with several names, and none reserved."""

import gzip
import json
import random
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from texts import is_held_out, source_texts

from spanwise.text.segmentation import segment

_NAME = re.compile(r"(?<![.!?] )(?<!^)\b[A-Z][\w&.-]+(?: (?:of )?[A-Z][\w&.-]+)*")
_RUN = 8  # words in a row that do not recur by chance
_OPENING = 2500  # characters; a contract's parties and a release's news come first


def sample_passages(
    data: Path, source: str, rng: random.Random, *, about: str = "", names: int = 2
) -> Iterator[dict]:
    """Passages of the source's training documents in a random order; no two overlap."""
    texts = [
        item for item in source_texts(data, source).items() if not is_held_out(source, item[0])
    ]
    rng.shuffle(texts)
    later = []
    for text_id, text in texts:
        found = [
            {"source": source, "id": text_id, "span": [start, end], "text": text[start:end]}
            for start, end in _runs(text[:_OPENING], rng)
            if len(set(_NAME.findall(text[start:end]))) >= names
            and re.search(about, text[start:end])
            and not is_reserved(text[start:end], data)
        ]
        rng.shuffle(found)
        yield from found[:1]
        later += found[1:]
    rng.shuffle(later)
    yield from later


def is_reserved(text: str, data: Path) -> bool:
    return not _word_runs(text).isdisjoint(_reserved_runs(data))


def _runs(text: str, rng: random.Random) -> Iterator[tuple[int, int]]:
    words = segment(text)
    count, first = len(words.sentence_starts) - 1, 0
    while first < count:
        last = min(first + (rng.random() < 0.45), count - 1)
        start, end = words.sentence_span(first).start, words.sentence_span(last).end
        if 70 <= end - start <= 420 and text[end - 1] in '.!?"”)':
            yield start, end
        first = last + 1


def _word_runs(text: str) -> set[int]:
    words = re.findall(r"\w+", text.lower())
    return {hash(tuple(words[i : i + _RUN])) for i in range(len(words) - _RUN + 1)}


@cache
def _reserved_runs(data: Path) -> set[int]:
    """From the texts that measure the models, and those known to share passages with them."""
    overlaps = json.loads((data / "more-overlaps.json").read_text("utf-8"))
    texts = [item["text"] for listed in overlaps.values() for item in listed]
    for path in [*(data.parent / "checks/real").glob("*.jsonl*"), data / "tne/dev.jsonl.gz"]:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
            texts += [json.loads(line).get("text", "") for line in lines]
    return set().union(*map(_word_runs, texts))
