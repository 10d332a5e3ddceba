"""Data sets of names, with the teacher's labels for the types that they do not mark."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from random import Random

from chains import assembled
from claim_sources import LABELS, is_held_out, json_lines, unzipped, with_text
from teacher import Teacher

from spanwise import Document, Mention
from spanwise.formats.datasets.columns import tag_spans
from spanwise.text.prose import tokens_to_prose

_NAMED = ("PER", "ORG", "LOC")
_FIRE = {"Company": "ORG", "Person": "PER", "Location": "LOC", "GeopoliticalEntity": "LOC"}
_FIRE |= {"Money": "NUM", "Date": "TIME"}
_FIRE_COMMON = ("Designation", "FinancialEntity", "Sector", "Action")
_CLAIMS = {"person": "PER", "organization": "ORG", "location": "LOC", "date": "TIME"}
_CLAIMS |= {"money": "NUM", "number": "NUM"}
_TITLE = re.compile(r"(?:(?:Mrs?|Ms|Dr|Prof|Sir)\.? )?")
_NATIONALITY = re.compile(r"(?:[A-Z]\w+ )?[A-Z]\w+(?:ans?|ish|ese|[lqnt]i|ench|utch|eek|wiss)")
_TERMS = ("lender", "lenders", "borrower", "borrowers", "bank", "erisa")
_NO_TEXT = re.compile(r"RT|@\w*|URL\d+|https?:\S*")


@dataclass
class Tagged:
    """A chain is a label and its spans.

    No name of the teacher's may touch the `common` words, and one in `things` is no person or firm.
    """

    id: str
    text: str
    chains: list[tuple[str, list[tuple[int, int]]]]
    common: list[tuple[int, int]] = field(default_factory=list)
    things: list[tuple[int, int]] = field(default_factory=list)


def completed(
    sources: Sequence[Tagged], teacher: Teacher, *, marked: Sequence[str] = _NAMED
) -> list[Document]:
    """`marked` are the labels of which the annotators missed none but nationality words."""
    found = teacher.names(source.text for source in sources)
    return [_completed(*pair, marked) for pair in zip(sources, found, strict=True)]


def passages(data: Path) -> Iterator[Tagged]:
    """Those that were labelled for the claim model. The teacher finds their other names."""
    for path in sorted(LABELS.glob("*.jsonl.gz")):
        for number, record in enumerate(json_lines(path)):
            text, typed, others = with_text(record, data)["text"], [], []
            for entity in record.get("entities", []):
                spans = [tuple(span) for span in entity["spans"]]
                types = [_CLAIMS[kind] for kind in entity.get("types", []) if kind in _CLAIMS]
                if types:
                    typed.append((types[0], spans))
                else:
                    others += spans
            common = [span for span in others if text[slice(*span)].islower()]
            if any(label in _NAMED for label, _ in typed):
                yield Tagged(f"{path.name} {number}", text, typed, common, others)


def fire(data: Path) -> Iterator[Tagged]:
    for number, record in enumerate(json.loads(unzipped(data / "fire/train_2023_labels.json.gz"))):
        tokens, spans = (
            record["tokens"],
            [(e["start"], e["end"], e["type"]) for e in record["entities"]],
        )
        is_garbled = any(re.fullmatch(r"[A-Z][a-z]+\d+|s", token) for token in tokens)
        if not is_garbled and not is_held_out("fire", str(number)):
            names = [
                (start, end, _FIRE[kind])
                for start, end, kind in spans
                if kind in _FIRE and (_FIRE[kind] not in _NAMED or tokens[start][0].isupper())
            ]
            common = [(start, end, "") for start, end, kind in spans if kind in _FIRE_COMMON]
            yield _tagged(f"fire {number}", [(tokens, names + common)])


def web_text(data: Path, random: Random) -> Iterator[Tagged]:
    """Runs of one to six sentences. The id starts with that of their document."""
    for part in ("dev", "test"):
        blocks = unzipped(data / f"uner_ewt/{part}.iob2.gz").strip().split("\n\n")
        for name, own in groupby(blocks, lambda block: re.search(r"sent_id = (.*)-", block)[1]):
            sentences = [_sentence(block, token=1, tag=2) for block in own]
            yield from _runs(name, sentences, random, longest=6)


def filings(data: Path, random: Random) -> Iterator[Tagged]:
    """The set also tags a contract's defined terms, such as "Lender", which are no names."""
    blocks = unzipped(data / "sec_fin/train.conll.gz").strip().split("\n\n")
    sentences = [
        (tokens, [s for s in spans if tokens[s[0]].lower() not in _TERMS or s[1] > s[0] + 1])
        for tokens, spans in map(_sentence, blocks)
    ]
    return _runs("filing", [s for s in sentences if s[1] and len(s[0]) < 120], random, longest=1)


def posts(data: Path, random: Random) -> Iterator[Tagged]:
    """Those with a name that is no handle, without their handles and links."""
    files = [
        *sorted((data / "tweebank_ner").iterdir()),
        *(data / f"broad_twitter/{p}.conll.gz" for p in "gh"),
    ]
    for path in files:
        sentences = []
        for block in unzipped(path).strip().split("\n\n"):
            block = re.sub(r"(?m)^@\t.*\n.*$", "", block)
            rows = [
                r for r in block.split("\n") if r.strip() and not _NO_TEXT.fullmatch(r.split()[0])
            ]
            sentences.append(_sentence("\n".join(rows)))
        yield from _runs(path.name, [s for s in sentences if s[1]], random, longest=1)


_Sentence = tuple[list[str], list[tuple[int, int, str]]]


def _sentence(block: str, token: int = 0, tag: int = -1) -> _Sentence:
    rows = [line.split() for line in block.split("\n") if not line.startswith(("# ", "-DOCSTART-"))]
    rows = [row for row in rows if len(row) > 1]
    return [row[token] for row in rows], tag_spans([row[tag] for row in rows])


def _runs(
    name: str, sentences: list[_Sentence], random: Random, *, longest: int
) -> Iterator[Tagged]:
    start = 0
    while start < len(sentences):
        end = start + random.randint(1, longest)
        yield _tagged(f"{name} {start}", sentences[start:end])
        start = end


def _tagged(name: str, sentences: Iterable[_Sentence]) -> Tagged:
    """A name joins an earlier one of its label if either has all the other's words."""
    tagged = Tagged(name, "", [])
    for tokens, spans in sentences:
        text, [places] = tokens_to_prose([tokens])
        offset = len(tagged.text)
        tagged.text += text + (" " if text.endswith((".", "?", "!")) else "\n\n")
        for first, end, label in spans:
            span = (offset + places[first].start, offset + places[end - 1].end)
            alike = _is_alike(tagged.text, span, label)
            if not label:
                tagged.common.append(span)
            elif chain := next((c for c in tagged.chains if alike(*c)), None):
                chain[1].append(span)
            else:
                tagged.chains.append((label, [span]))
    tagged.text = tagged.text.rstrip()
    return tagged


def _is_alike(text: str, span: tuple[int, int], label: str) -> Callable[[str, list], bool]:
    words = set(text[slice(*span)].lower().split())

    def test(other_label: str, spans: list[tuple[int, int]]) -> bool:
        others = set(text[slice(*spans[0])].lower().split())
        is_part = label in ("PER", "ORG") and (words < others or others < words)
        return label == other_label and (words == others or is_part)

    return test


def _completed(source: Tagged, predicted: Document, marked: Sequence[str]) -> Document:
    text, taken = source.text, set()

    def free(spans: Iterable[tuple[int, int]]) -> list[Mention]:
        mentions = []
        for start, end in spans:
            if taken.isdisjoint(range(start, end)):
                taken.update(range(start, end))
                mentions.append(Mention(start, end, text[start:end]))
        return mentions

    spans = [(start, end, n) for n, (_, own) in enumerate(source.chains) for start, end in own]
    chains = [(label, []) for label, _ in source.chains]
    for start, end, number in sorted(spans, key=lambda span: span[0] - span[1]):
        label, mentions = chains[number]
        mentions += free([(_TITLE.match(text, start, end).end() if label == "PER" else start, end)])
    taken.update(index for span in source.common for index in range(*span))
    for entity in predicted.entities:
        is_nation = entity.label == "LOC" and _NATIONALITY.fullmatch(entity.name)
        own = [(mention.start, mention.end) for mention in entity.mentions]
        if entity.label not in marked or is_nation:
            chains.append((entity.label, free(own)))
        elif any(a <= start and end <= b for start, end in own for a, b in source.things):
            chains.append(("LOC" if entity.label == "LOC" else "MISC", free(own)))
    return assembled(Document(text, id=source.id), chains, annotated=("name",))
