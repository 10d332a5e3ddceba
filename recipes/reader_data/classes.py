"""Classes: topics from types and genres, claims against evidence, and model-labelled sentiment."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import sources
from records import Record, choice_record, record, sentence_spans, sentences, some
from vocabulary import KINDS, TABLES, listed, respelled

from spanwise.formats.files import read_text
from spanwise.runtime.reading.settings import class_query
from spanwise.view.progress import tracked

TEACHER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
_GENRES = {"academic": "research paper", "court": "court hearing", "bio": "biography"}
_GENRES |= {"voyage": "travel", "news": "news", "interview": "interview"}
_SYNONYMS = {
    "politics": "government, elections, political news",
    "sports": "sport, athletics, sports news",
    "music": "songs and bands, musical",
    "film and television": "movies, entertainment, cinema, TV",
    "business": "finance, economy, companies",
    "science": "research, academia",
    "military": "war, armed forces",
    "biology": "nature, wildlife, animals and plants",
    "technology": "tech, computers, gadgets",
    "geography": "places",
    "literature": "books, writing",
    "transport": "transportation, vehicles",
    "law": "legal, justice",
    "religion": "faith",
    "education": "schools",
}
# Each is the positive name, the negative name, and their descriptions.
_SENTIMENTS = [("positive", "negative", "", "")] * 4 + [
    ("positive", "negative", "the writer likes it", "the writer dislikes it"),
    ("positive", "negative", "expresses a favourable opinion", "expresses an unfavourable opinion"),
    ("good", "bad", "", ""),
    ("praise", "complaint", "", ""),
    ("praise", "criticism", "", ""),
    ("happy", "unhappy", "", ""),
    ("satisfied", "dissatisfied", "", ""),
    ("great", "terrible", "", ""),
]
_FEVER_TOKENS = {"-LRB- ": "(", " -RRB-": ")", "`` ": '"', " ''": '"', " ,": ",", " .": "."}


def class_records(data: Path, rng: random.Random) -> Iterator[Record]:
    yield from _topics(data, rng)
    yield from _genres(data, rng)
    yield from _claims(data, rng)


def sentiment_records(data: Path, rng: random.Random) -> Iterator[Record]:
    """Sentences with a word of feeling, which is the rationale, where the teacher agrees."""
    feelings = {w: side for side, words in TABLES["feelings"].items() for w in listed(words)}
    feeling = re.compile(rf"(?i)\b((?:not|never|no|\w+n't) (?:\w+ )?)?({'|'.join(feelings)})\b")
    texts = [*sources.litbank_texts(data), *(s.text for s in sources.gum_sentences(data))]
    texts += [text for _, text in sources.plain_articles(data)]
    texts += [document.text for document in sources.docred(data)]
    by_word = defaultdict(list)
    for sentence in (s for text in texts for s in sentences(text, 15, 200)):
        match = feeling.search(sentence)
        if match and (match[2].islower() or match.start() == 0):  # and so no part of a name
            by_word[match[2].lower()].append(match)
    matches = [match for word in sorted(by_word) for match in some(by_word[word], 45, rng)]

    for match, positive in zip(matches, _positive([m.string for m in matches]), strict=True):
        expected = (feelings[match[2].lower()] == "positive") != bool(match[1])
        if positive > 0.98 if expected else positive < 0.02:
            good, bad, *about = rng.choice(_SENTIMENTS)
            replies = ([match.span()], []) if expected else ([], [match.span()])
            text = (
                match.string.lower()
                if match.string.isascii() and rng.random() < 0.2
                else match.string
            )
            queries = class_query(good, about[0]), class_query(bad, about[1])
            yield record(text, zip(queries, replies, strict=True))


def _positive(texts: Sequence[str]) -> list[float]:
    import transformers

    teacher = transformers.pipeline("text-classification", TEACHER, top_k=None, device="cpu")
    order = sorted(set(texts), key=lambda text: (len(text), text))
    positive = {}
    for start in tracked(range(0, len(order), 64), "Asking the teacher"):
        batch = order[start : start + 64]
        for text, scores in zip(batch, teacher(batch, batch_size=64), strict=True):
            positive[text] = next(s["score"] for s in scores if s["label"] == "POSITIVE")
    return [positive[text] for text in texts]


def _topics(data: Path, rng: random.Random) -> Iterator[Record]:
    """An article's topic follows from what its first sentence calls its subject."""
    topics = {cue: kind.topic for kind in KINDS.values() if kind.topic for cue in kind.cues}
    texts = [text for _, text in sources.plain_articles(data)]
    texts += [document.text for document in sources.docred(data)]
    by_topic = defaultdict(list)
    for text in texts:
        first, *later = (text[a:b] for a, b in sentence_spans(text[:1500]))
        defined = sources.definition(first)
        if defined and defined.noun in topics and len(first) < 240:
            later = [sentence for sentence in later if 60 < len(sentence) < 240]
            by_topic[topics[defined.noun]].append((first, defined, later[:3]))

    def query(topic: str) -> str:
        name = rng.choice([topic, topic, *listed(_SYNONYMS.get(topic, ""))])
        return class_query(respelled(name, rng), f"about {topic}" if rng.random() < 0.2 else "")

    for topic, articles in sorted(by_topic.items()):
        others = sorted(by_topic.keys() - {topic})
        for first, defined, later in some(articles, 70, rng):
            phrase = defined.start, defined.start + len(defined.phrase)
            yield record(first, [(query(topic), [phrase]), (query(rng.choice(others)), [])])
            for sentence in some(later, 1, rng):
                yield choice_record(sentence, [query(topic), query(rng.choice(others))], 0)


def _genres(data: Path, rng: random.Random) -> Iterator[Record]:
    for sentence in some(
        (s for s in sources.gum_sentences(data) if 60 < len(s.text) < 200), 400, rng
    ):
        genres = sentence.genre, rng.choice(sorted(_GENRES.keys() - {sentence.genre}))
        yield choice_record(sentence.text, [class_query(_GENRES[g], "") for g in genres], 0)


def _claims(data: Path, rng: random.Random) -> Iterator[Record]:
    """Of a supported and a refuted claim on the same evidence, the first is relevant."""
    claims = defaultdict(lambda: defaultdict(list))
    for line in read_text(data / "fever/lite/test.jsonl.gz").strip().split("\n"):
        row = json.loads(line)
        if len(row["evidence"]) == 1 and len(row["evidence"][0]) < 260 and "_" not in row["claim"]:
            claims[row["evidence"][0]][row["label"]].append(row["claim"])
    for evidence, sides in claims.items():
        for token, plain in _FEVER_TOKENS.items():
            evidence = evidence.replace(token, plain)
        for pair in some(zip(sides["SUPPORTS"], sides["REFUTES"], strict=False), 3, rng):
            yield choice_record(evidence, pair, 0)
