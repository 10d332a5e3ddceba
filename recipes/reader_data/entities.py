"""Queries for types of entity, from labelled sets, from rules, and from Wikipedia's structure."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import sources
from fine_types import typed_sentences
from records import Record, Tagged, record, sentence_spans, sentences, some, sometimes_lowered
from vocabulary import TABLES, augmented_query, listed, respelled

from spanwise.metrics.labels import labelled_spans
from spanwise.runtime.reading.settings import entity_query

# A data set's labels by our names. "a+b" makes each a also a b, and "" leaves the label out.
CROSSNER = {
    "organisation": "organization",
    "writer": "writer+person",
    "scientist": "scientist+person",
    "university": "university+organization",
    "country": "country+location",
    "enzyme": "enzyme+protein",
    "literarygenre": "literary genre",
    "academicjournal": "academic journal",
    "astronomicalobject": "astronomical object",
    "chemicalcompound": "chemical compound",
    "chemicalelement": "chemical element",
}
WIKIGOLD = {"PER": "person", "ORG": "organization", "LOC": "location", "MISC": "misc"}
FEWNERD = {
    "art-music": "piece of music",
    "art-writtenart": "written work",
    "building-other": "",
    "building-theater": "theatre",
    "event-other": "",
    "event-sportsevent": "competition",
    "location-bodiesofwater": "body of water",
    "location-other": "",
    "organization-government/governmentagency": "government agency",
    "organization-politicalparty": "political party",
    "organization-religion": "religious group",
    "organization-showorganization": "performing group",
    "other-chemicalthing": "chemical",
    "other-educationaldegree": "academic degree",
    "other-livingthing": "living thing",
    "other-medical": "medical term",
    "person-other": "",
    "person-scholar": "scientist",
}
GUM = {"animal": "animal", "plant": "plant", "substance": "substance", "object": "object"}
GUM |= {"abstract": "concept"}
FEWREL = {"P59": "constellation", "P410": "military rank", "P412": "voice type"}
FEWREL |= {"P413": "playing position", "P641": "sport", "P364": "language"}

_EXAMPLES = re.compile(
    r"\b([a-z]{3,}s),? \(?(?:such as|including|like|include|e\.g\.,?) (?:the )?$"
)
_BETWEEN_EXAMPLES = re.compile(r",? (?:and |or )?(?:the )?")


def entity_records(data: Path, rng: random.Random) -> Iterator[Record]:
    for domain in ("literature", "science"):
        parts = [data / "crossner" / domain / name for name in ("dev.txt", "test.txt")]
        yield from _asked(_labelled(parts, CROSSNER) * 2, 450, rng)
    yield from _asked(_labelled([data / "wikigold"], WIKIGOLD), 400, rng)
    for path in sorted((data / "fewnerd/inter").iterdir()):
        yield from _asked(_labelled([path], FEWNERD), 330, rng)
    yield from _asked(list(typed_sentences(sources.docred(data))), 260, rng)
    yield from _asked(list(_gum(data)), 200, rng)
    yield from _asked(list(_fewrel(data)), 80, rng)
    yield from _asked(list(_by_word_lists(data)), 110, rng)
    yield from _definitions(data, rng)
    yield from _anchors(data, rng)


def _asked(items: Sequence[Tagged], per_type: int, rng: random.Random) -> Iterator[Record]:
    """Up to `per_type` texts for each type. Most also get a query that has no reply."""
    having = defaultdict(list)
    for item in items:
        for label in item.spans:
            having[label].append(item)
    for label, found in sorted(having.items()):
        common = label in ("person", "organization", "location", "country", "misc")
        for item in some(found, per_type * (2 if common else 1), rng):
            if rng.random() < 0.12:
                item = _in_company(item, label, rng.choices(items, k=20), rng)
            asked = [(augmented_query(label, rng), item.spans[label])]
            if item.absent and rng.random() < 0.8:
                asked.append((augmented_query(rng.choice(item.absent), rng), []))
            yield record(sometimes_lowered(item, rng).text, asked)


def _in_company(item: Tagged, label: str, others: Sequence[Tagged], rng: random.Random) -> Tagged:
    """The text among up to three others, as in a window of a document."""
    known = [other for other in others if label in other.spans or label in other.absent]
    parts = [item, *known[: rng.randint(1, 3)]]
    while len(parts) > 1 and sum(len(part.text) for part in parts) > 480:
        parts.pop()
    rng.shuffle(parts)
    text, spans = "", []
    for part in parts:
        spans += [(len(text) + a, len(text) + b) for a, b in part.spans.get(label, ())]
        text += part.text + " "
    absent = [name for name in item.absent if all(name in part.absent for part in parts)]
    return Tagged(text.rstrip(), {label: spans}, absent)


def _labelled(paths: Iterable[Path], names: Mapping[str, str]) -> list[Tagged]:
    rows = []
    for document in (d for path in paths for d in sources.documents(path)):
        spans = defaultdict(list)
        for span, label in sorted(labelled_spans(document)):
            for name in filter(None, names.get(label, label.rpartition("-")[2]).split("+")):
                spans[name].append(span)
        if len(document.text) <= 400:
            rows.append((document.text, spans))
    labels = {label for _, spans in rows for label in spans}
    return [Tagged(text, spans, sorted(labels - spans.keys())) for text, spans in rows]


def _gum(data: Path) -> Iterator[Tagged]:
    for sentence in sources.gum_sentences(data):
        spans, absent = {}, []
        for kind, name in GUM.items():
            phrases = [phrase for phrase in sentence.phrases if phrase[2] == kind]
            if not phrases:
                absent.append(name)
            elif all(words <= 3 for *_, words in phrases):
                spans[name] = [phrase[:2] for phrase in phrases]
        if len(sentence.text) <= 220:
            yield Tagged(sentence.text, spans, absent)


def _fewrel(data: Path) -> Iterator[Tagged]:
    for relation, text, _, tail in sources.fewrel(data):
        if name := FEWREL.get(relation):
            others = [
                other for other in FEWREL.values() if other not in (name, "sport", "language")
            ]
            yield Tagged(text, {name: [tail]}, others)


def _by_word_lists(data: Path) -> Iterator[Tagged]:
    patterns = {name: re.compile(pattern) for name, pattern in TABLES["patterns"].items()}
    for name, words in TABLES["words"].items():
        longest_first = sorted(map(re.escape, listed(words)), key=len, reverse=True)
        patterns[name] = re.compile(rf"(?<![\w-])(?:{'|'.join(longest_first)})s?(?![\w-])")
    texts = [text for _, text in sources.plain_articles(data)]
    texts += [text for text, _ in sources.linked_paragraphs(data)]
    seen: Counter[tuple[str, ...]] = Counter()
    for sentence in (s for text in texts for s in sentences(text)):
        spans = {name: [m.span() for m in p.finditer(sentence)] for name, p in patterns.items()}
        augmented = {}
        for name, places in spans.items():
            key = (name, *(sentence[a:b] for a, b in places))
            seen[key] += 1
            if places and seen[key] <= 10:  # or "football" would be the only sport
                augmented[name] = places
        if augmented:
            yield Tagged(
                sentence, augmented, [name for name, places in spans.items() if not places]
            )


def _definitions(data: Path, rng: random.Random) -> Iterator[Record]:
    """PMR's pairs within one article: its definition asks for its subject in another sentence."""
    by_noun = defaultdict(list)
    for title, text in sources.plain_articles(data):
        subject = re.compile(rf"(?<!\w){re.escape(title.partition(' (')[0])}(?!\w)", re.IGNORECASE)
        first, *later = [text[a:b] for a, b in sentence_spans(text[:4000])]
        if defined := sources.definition(first):
            named = [s for s in (first, *later) if len(s) <= 240 and subject.search(s)]
            by_noun[defined.noun] += [(defined, subject, s) for s in named[:3]]
    rows = [row for noun in sorted(by_noun) for row in some(by_noun[noun], 12, rng)]
    for defined, subject, sentence in rows:
        other = rng.choice(rows)[0]
        described = rng.random() < 0.4
        queries = [
            entity_query(respelled(d.noun, rng), f"a {d.phrase}" if described else "")
            for d in (defined, other)
        ]
        asked = [(queries[0], [match.span() for match in subject.finditer(sentence)])]
        if other.noun not in (defined.noun + sentence).lower() and rng.random() < 0.7:
            asked.append((queries[1], []))
        yield record(sentence, asked)


def _anchors(data: Path, rng: random.Random) -> Iterator[Record]:
    """Links give the bounds of terms. Their targets, or "... such as", give their types."""
    by_noun = defaultdict(list)
    for text, links in sources.linked_paragraphs(data):
        for start, end in sentence_spans(text) if links else ():
            inside = [link for link in links if start <= link.start and link.end <= end]
            if end - start <= 300:
                for noun, typed in _link_types(text, inside).items():
                    spans = [(link.start - start, link.end - start) for link in typed]
                    by_noun[noun].append((text[start:end], spans))
    rows = [
        (noun, *row)
        for noun, found in sorted(by_noun.items())
        if len(found) > 1 or len(found[0][1]) > 1
        for row in some(found, 5, rng)
    ]
    for noun, sentence, spans in rows:
        asked = [(entity_query(respelled(noun, rng), ""), spans)]
        if (other := rng.choice(rows)[0]) not in sentence.lower() and rng.random() < 0.7:
            asked.append((entity_query(other, ""), []))
        yield record(sentence, asked)


def _link_types(text: str, links: Sequence[sources.Link]) -> dict[str, list[sources.Link]]:
    typed = defaultdict(list)
    listing, previous_end = None, 0
    for link in links:
        if opening := _EXAMPLES.search(text[max(link.start - 50, 0) : link.start]):
            listing = _singular(opening[1])
        elif not _BETWEEN_EXAMPLES.fullmatch(text[previous_end : link.start]):
            listing = None
        previous_end = link.end
        if listing:
            typed[listing].append(link)
        elif noun := re.fullmatch(
            r"(?:(?! (?:of|in|and|for|on) )[^(#])+ \(?([a-z]{4,})\)?", link.target
        ):
            typed[_singular(noun[1])].append(link)
    return typed


def _singular(plural: str) -> str:
    if plural.endswith(("species", "series", "ics", "ss", "us", "is")):
        return plural
    return re.sub(r"(?<=ss|ch|sh)es$|s$", "", re.sub(r"ies$", "y", plural))
