"""The open data sets that have no reader in the package, and the rules on which parts to use."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from spanwise import Document
from spanwise.formats.datasets import DatasetReader
from spanwise.formats.files import files_under, read_text
from spanwise.text.prose import tokens_to_prose

# Keep as in graph_data/corpora.py. Each folder runs as a script, and cannot import the other.
OPEN_GUM_GENRES = ("academic", "court", "bio", "voyage", "news", "interview")
_LINK = re.compile(r'<a href="([^"]*)">(.*?)</a>')
_DEFINITION = re.compile(
    r"\b(?:is|was) (?:an?|the) ((?:[\w'-]+ ){0,6}?([a-z]{3,}))"
    r"(?=[,.;]| (?:in|of|by|from|for|that|which|who|and|on|at|with|to|found|based|built|written"
    r"|made|held|known|born|\w+ed)\b)"
)
_NO_TYPES = {"list", "name", "surname", "member", "first", "part", "type", "term", "son", "one"}
_NO_TYPES |= {"the", "edition", "given", "breakdown", "head", "best", "most", "former", "second"}


@dataclass(frozen=True)
class Definition:
    """Of "X is a French river in ...": `phrase` is "French river" and `noun` is "river"."""

    start: int
    phrase: str
    noun: str


@dataclass(frozen=True)
class Link:
    start: int
    end: int
    target: str


@dataclass(frozen=True)
class GumSentence:
    genre: str
    text: str
    phrases: list[tuple[int, int, str, int]]  # characters, type, and the number of words


def definition(sentence: str) -> Definition | None:
    match = _DEFINITION.search(sentence)
    if match is None or match[2] in _NO_TYPES or match[2].endswith(("ly", "ing")):
        return None
    return Definition(match.start(1), match[1], match[2])


@cache
def documents(path: Path) -> list[Document]:
    return [item.document for item in DatasetReader().read(path)]


def docred(data: Path) -> list[Document]:
    files = ("docred/train_annotated", "docred/test_unlabelled", "redocred/train")
    return [document for name in files for document in documents(data / f"{name}.json.gz")]


def fewrel(data: Path) -> Iterator[tuple[str, str, tuple[int, int], tuple[int, int]]]:
    """Each sentence's property and text, and the characters of its head and tail."""
    for relation, items in json.loads(read_text(data / "fewrel/val_wiki.json.gz")).items():
        for item in items:
            text, [places] = tokens_to_prose([item["tokens"]])
            head, tail = (item[role][2][0] for role in "ht")
            yield (
                relation,
                text,
                (places[head[0]].start, places[head[-1]].end),
                (places[tail[0]].start, places[tail[-1]].end),
            )


@cache
def plain_articles(data: Path) -> list[tuple[str, str]]:
    """Each article's title and text."""
    dump = "".join(map(read_text, files_under(data / "wikipedia/plain")))
    found = re.findall(r'<doc [^>]*title="([^"]*)">\n.*?\n\n(.*?)</doc>', dump, re.DOTALL)
    return [(html.unescape(title), html.unescape(text)) for title, text in found if text.strip()]


@cache
def linked_paragraphs(data: Path) -> list[tuple[str, list[Link]]]:
    paragraphs = []
    for path in files_under(data / "wikipedia/extractor_links/json"):
        for line in read_text(path).strip().split("\n"):
            paragraphs += map(_unlinked, html.unescape(json.loads(line)["text"]).split("\n"))
    return paragraphs


def _unlinked(markup: str) -> tuple[str, list[Link]]:
    text, links, done = "", [], 0
    for match in _LINK.finditer(markup):
        text += markup[done : match.start()]
        if match[2].strip():
            links.append(Link(len(text), len(text) + len(match[2]), unquote(match[1])))
        text, done = text + match[2], match.end()
    return text + markup[done:], links


def litbank_texts(data: Path) -> Iterator[str]:
    """The training books of fold 0, as prose."""
    for name in read_text(data / "litbank/splits/0/train.ids").split():
        tokens = read_text(data / "litbank/entities/brat" / name.replace(".tsv", ".txt")).split()
        yield tokens_to_prose([tokens])[0]


@cache
def gum_sentences(data: Path) -> list[GumSentence]:
    found = []
    for path in files_under(data / "gum/conllu/train"):
        genre = path.name.split("_")[1]
        for block in read_text(path).split("\n\n") if genre in OPEN_GUM_GENRES else ():
            rows = [line.split("\t") for line in block.split("\n") if re.match(r"\d+\t", line)]
            if rows:
                found.append(_gum_sentence(genre, rows))
    return found


def _gum_sentence(genre: str, rows: list[list[str]]) -> GumSentence:
    """Its noun phrases without their determiners, and so without pronouns."""
    text, [places] = tokens_to_prose([[row[1] for row in rows]])
    opened, phrases = {}, []
    for index, row in enumerate(rows):
        brackets = next((f[7:] for f in row[9].split("|") if f.startswith("Entity=")), "")
        for opens, kind, closed, closes in re.findall(
            r"\((\d+)-(\w+)[^()]*(\))?|(\d+)\)", brackets
        ):
            if opens:
                opened[opens] = index, kind
            if (closed or closes) and (opens or closes) in opened:
                first, kind = opened.pop(opens or closes)
                while first <= index and rows[first][3] in ("DET", "PRON"):
                    first += 1
                if first <= index:
                    phrases.append(
                        (places[first].start, places[index].end, kind, index - first + 1)
                    )
    return GumSentence(genre, text, phrases)
