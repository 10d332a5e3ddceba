"""The noun phrases of LitBank and GUM, each with its head word."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from spanwise import Document, Span
from spanwise.formats.datasets import DatasetReader, Labelled
from spanwise.formats.datasets.columns import tag_spans
from spanwise.formats.files import read_text
from spanwise.text.english.pronouns import PRONOUNS

OPEN_GUM_GENRES = ("academic", "court", "bio", "voyage", "news", "interview")
_GUM_LABELS = {"person": "PER", "place": "LOC", "organization": "ORG", "time": "TIME"}
_LITBANK_LABELS = {"PER": "PER", "ORG": "ORG", "VEH": "MISC"}
_AFTER_THE_HEAD = frozenset(
    """of in on at to for from with without by about over under near like as than into upon
    between among beyond behind below above around round within outside across who whom whose
    which that where when he she they we i you named called known standing sitting living lying
    there here present alone himself herself itself themselves else , ; : ( -- \u2014""".split()
)
_NO_NOUNS = frozenset(
    """this that these those who whom whose which what there here all both each some any none
    either neither other others another one many few most the a an 's ' two three""".split()
)


@dataclass(frozen=True)
class NounPhrase:
    tokens: list[Span]
    head: int  # among the tokens
    kind: str  # "name" where the head is a proper noun
    entity: int


@dataclass(frozen=True)
class Annotated:
    document: Document
    phrases: list[NounPhrase]
    labels: dict[int, str]  # of the entities
    described: set[str]  # the labels whose nominals are all marked


def litbank(data: Path, part: str = "train") -> list[Annotated]:
    books = [Path(name).stem for name in read_text(data / f"litbank/splits/0/{part}.ids").split()]
    files = [next((data / "litbank/coref/conll").glob(f"{book}.conll*")) for book in books]
    items = [DatasetReader().read(file)[0] for file in files]
    usage = Counter(word for item in items for word in _words(item))
    return [
        _book(item, _types(next((data / "litbank/entities/tsv").glob(f"{book}.tsv*"))), usage)
        for book, item in zip(books, items, strict=True)
    ]


def gum(data: Path, part: str = "train") -> list[Annotated]:
    files = sorted((data / "gum/conllu" / part).iterdir())
    allowed = [file for file in files if file.name.split("_")[1] in OPEN_GUM_GENRES]
    return [_gum_document(DatasetReader().read(file)[0]) for file in allowed]


def _words(item: Labelled) -> list[str]:
    return [item.document.text[span.start : span.end] for span in item.sheet.spans]


def _types(path: Path) -> dict[tuple[int, int], str]:
    rows = [line.split()[1:] for line in read_text(path).splitlines() if line.strip()]
    layers = ([row[n] if n < len(row) else "O" for row in rows] for n in range(len(rows[0])))
    return {(start, end - 1): kind for tags in layers for start, end, kind in tag_spans(tags)}


def _book(item: Labelled, types: dict[tuple[int, int], str], usage: Counter[str]) -> Annotated:
    """LitBank has no parses, so a phrase's head is the word before its first sign of a clause."""
    words, phrases, labels = _words(item), [], {}
    for entity in item.document.entities:
        places = item.sheet.covering(entity.mentions)
        votes = Counter(types[place] for place in places if place in types) or Counter(["PER"])
        labels[entity.id] = _LITBANK_LABELS.get(votes.most_common(1)[0][0], "LOC")
        for first, last in places:
            lowered = [word.lower() for word in words[first : last + 1]]
            ends = (n for n in range(1, len(lowered)) if _ends_core(lowered, n))
            head = next(ends, len(lowered)) - 1
            noun = words[first + head]
            if len(lowered) == 1 and lowered[0] in PRONOUNS:
                kind = "pronoun"
            elif {"and", "or"} & set(lowered[:head]) or not noun[0].isalpha():
                continue  # a group has no one noun
            elif lowered[head] in _NO_NOUNS | PRONOUNS.keys():
                continue
            else:
                common = usage[noun.lower()] > usage[noun]
                kind = "name" if noun[0].isupper() and not common else "nominal"
            phrases.append(NounPhrase(item.sheet.spans[first : last + 1], head, kind, entity.id))
    return Annotated(item.document, phrases, labels, {"PER", "LOC", "ORG"})


def _ends_core(words: list[str], index: int) -> bool:
    if words[index] == ",":  # as opposed to the one in "a tall, thin man"
        return index + 1 == len(words) or words[index + 1] in _AFTER_THE_HEAD | _NO_NOUNS
    return words[index] in _AFTER_THE_HEAD


def _gum_document(item: Labelled) -> Annotated:
    rows = [item.sheet.lines[row].split("\t") for row in item.sheet.rows]
    parents = [n - int(row[0]) + int(row[6]) if row[6] != "0" else -1 for n, row in enumerate(rows)]
    phrases = []
    for entity in item.document.entities:
        for first, last in item.sheet.covering(entity.mentions):
            inside = range(first, last + 1)
            head = next(n for n in inside if parents[n] not in inside)
            if any(parents[n] == head and rows[n][7] == "conj" for n in inside):
                continue
            if first == last and rows[head][1].lower() in PRONOUNS and rows[head][3] == "PRON":
                kind = "pronoun"
            elif kind := {"PROPN": "name", "NOUN": "nominal"}.get(rows[head][3]):
                while head < last and rows[head + 1][7] == "flat":
                    head += 1
            else:
                continue
            phrases.append(
                NounPhrase(item.sheet.spans[first : last + 1], head - first, kind, entity.id)
            )
    labels = {e.id: _GUM_LABELS.get(e.label, "MISC") for e in item.document.entities}
    return Annotated(item.document, phrases, labels, {"PER", "LOC", "ORG", "MISC"})
