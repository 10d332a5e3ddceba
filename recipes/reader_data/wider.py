"""The data of the reader's second stage: contracts, reviews, news and hundreds of types."""

import ast
import csv
import io
import json
import random
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import sources
from records import Offsets, Record, record, some

from spanwise.formats.files import read_text
from spanwise.runtime.reading.settings import entity_query
from spanwise.text.english.question_names import NameFinder, names_in
from spanwise.text.excerpts import excerpt_spans
from spanwise.text.prose import tokens_to_prose
from spanwise.text.segmentation import segment

CLAIM_DATA = Path(__file__).parent.parent / "claim_data"
_CLAUSES = {
    "Document Name": ["What is the agreement called?", "What kind of contract is this?"],
    "Parties": ["Who are the parties to the agreement?", "Between whom is the contract made?"],
    "Agreement Date": ["On what date was the agreement made?", "When was the contract signed?"],
    "Effective Date": ["When does the agreement take effect?", "What is the start date?"],
    "Governing Law": ["Which law governs the agreement?", "Under whose laws is it construed?"],
    "Renewal Term": ["For how long does the agreement renew?", "How long is a renewal term?"],
}
_FOR_FIELD_SCORES = 9  # benchmarks/field_scores.py has the first two contracts of every nine


def contract_records(data: Path, rng: random.Random) -> Iterator[Record]:
    """CUAD's short values in the passages that retrieval would give, and passages without them."""

    def key(name: str) -> str:
        return re.sub(r"\W", "", name.lower().rsplit(".", 1)[0])

    rows = {key(row["Filename"]): row for row in _rows(data / "cuad/master_clauses.csv.gz")}
    contracts = [c for c in _lines(data / "cuad/contracts.jsonl.gz") if key(c["file"]) in rows]
    for number, contract in enumerate(contracts):
        if number % _FOR_FIELD_SCORES < 2:
            continue
        text, row = contract["text"], rows[key(contract["file"])]
        passages = [text[s.start : s.end] for s in excerpt_spans(segment(text))]
        for column, wordings in _CLAUSES.items():
            clauses, stated = ast.literal_eval(row[column]), row[f"{column}-Answer"]
            values = clauses
            if column in ("Parties", "Governing Law", "Renewal Term"):
                values = re.split(r"\s*;\s*", re.sub(r"\s*\([^)]*\)", "", stated))
            values = [value for value in values if 2 < len(value) < 80]
            holding = (p for p in passages if any(clause[:60] in p for clause in clauses))
            passage = next((p for p in holding if _places(p, values)), None)
            if passage:
                yield record(passage, [(rng.choice(wordings), _places(passage, values))])
                for other in some((p for p in passages if not _places(p, values)), 1, rng):
                    yield record(other, [(rng.choice(wordings), [])])


def sentence_question_records(data: Path, rng: random.Random) -> Iterator[Record]:
    """QAMR and QA-SRL, a few questions on each sentence."""
    tokens = dict(_cells(data / "qamr/wiki-sentences.tsv.gz"))
    asked: defaultdict[str, list[tuple[str, list[Offsets]]]] = defaultdict(list)
    for part in ("dev", "test"):
        for sentence, *_, question, answer in (c[:7] for c in _cells(data / f"qamr/{part}.tsv.gz")):
            places = sorted(map(int, answer.split()))
            if places and places[-1] - places[0] == len(places) - 1:
                asked[tokens[sentence]].append((question, [(places[0], places[-1] + 1)]))
    for path in sorted((data / "qasrl_gs").glob("*.gold.csv.gz")):
        listed = _rows(path.with_name(path.name.replace("gold", "sentences")))
        tokens = {row["qasrl_id"]: row["tokens"] for row in listed}
        for row in _rows(path):
            runs = [(int(a), int(b)) for a, b in re.findall(r"(\d+):(\d+)", row["answer_range"])]
            asked[tokens[row["qasrl_id"]]].append((row["question"], runs))
    for sentence, questions in asked.items():
        text, [places] = tokens_to_prose([sentence.split()])
        chosen = some(questions, 4, rng)
        yield record(
            text,
            [(q, [(places[a].start, places[b - 1].end) for a, b in runs]) for q, runs in chosen],
        )


def shifted_records(data: Path, rng: random.Random) -> Iterator[Record]:
    """SQuADShifts without Reddit, which is for measuring. Some questions get an absent subject."""
    for name in ("new_wiki", "amazon_reviews"):
        documents = sources.documents(data / f"squadshifts/{name}.json.gz")
        subjects = [n for d in documents for q in d.questions for n in names_in(q.question)]
        for document in documents:
            asked = []
            for question in document.questions:
                asked.append((question.question, [(a.start, a.end) for a in question.answers[:1]]))
                for own in some(names_in(question.question), rng.random() < 0.3, rng):
                    other = rng.choice(subjects)
                    changed = question.question.replace(" ".join(own), " ".join(other))
                    if changed != question.question and not NameFinder(document.text).has(other):
                        asked.append((changed, []))
            yield record(document.text, asked)


def more_squad_records(data: Path, _: random.Random) -> Iterator[Record]:
    for row in _lines(data / "squad_train_more/train.jsonl.gz"):
        start, last = row["char_spans"][0]
        if row["context"][start : last + 1] in row["answers"]:
            yield record(row["context"], [(row["question"], [(start, last + 1)])])


def wider_type_records(data: Path, rng: random.Random) -> Iterator[Record]:
    """MultiCoNER's 33 types, chemicals and diseases, and SNIPS's 39 slots."""
    for path in (
        "multiconer2/en-train90.conll.gz",
        "bc5cdr/train.tsv.gz",
        "ncbi_disease/train.tsv.gz",
    ):
        yield from _typed(list(_tagged(data / path)), rng)
    by_intent = defaultdict(list)
    for row in _lines(data / "snips/train.jsonl.gz"):
        text, spans = "", defaultdict(list)
        for piece in row["data"]:
            start, text = (
                len(text) + len(piece["text"]) - len(piece["text"].lstrip()),
                text + piece["text"],
            )
            if "entity" in piece and piece["text"].strip():
                spans[piece["entity"]].append((start, len(text.rstrip())))
        by_intent[row["intent"]].append((text, spans))
    for tagged in by_intent.values():  # one intent's "city" may be another's "location"
        yield from _typed(some(tagged, 700, rng), rng)


def labelled_records(data: Path, rng: random.Random) -> Iterator[Record]:
    """The model-labelled passages' questions, with their lists and negations, and their types."""
    sys.path.append(str(CLAIM_DATA))
    from texts import is_held_out, with_text

    for path in sorted((CLAIM_DATA / "labels").glob("*.jsonl.gz")):
        for row in _lines(path):
            if "source" in row and is_held_out(row["source"], row["id"]):
                continue
            spans = defaultdict(list)
            for entity in row.get("entities", []):
                for name in entity["types"]:
                    spans[entity_query(*name.partition(": ")[::2])] += entity["spans"]
            if asked := [*row.get("questions", []), *spans.items()]:
                yield record(with_text(row, data)["text"], asked)


def _typed(
    tagged: list[tuple[str, dict[str, list[Offsets]]]], rng: random.Random
) -> Iterator[Record]:
    """Each text's types, and one more of the set's."""
    known = sorted({name for _, spans in tagged for name in spans})
    for text, spans in tagged:
        names = dict.fromkeys([*spans, rng.choice(known)])
        spoken = (re.sub(r"(?<=[a-z])(?=[A-Z])|/", " ", name).lower() for name in names)
        yield record(
            text,
            [(entity_query(s, ""), spans.get(n, [])) for n, s in zip(names, spoken, strict=True)],
        )


def _tagged(path: Path) -> Iterator[tuple[str, dict[str, list[Offsets]]]]:
    """Without the types such as "OtherPER", which no user would name."""
    for block in re.split(r"\n\s*\n", read_text(path).strip()):
        rows = [line.split() for line in block.split("\n") if not line.startswith("# id ")]
        text, [places] = tokens_to_prose([[row[0] for row in rows]])
        spans: defaultdict[str, list[Offsets]] = defaultdict(list)
        for (*_, tag), place in zip(rows, places, strict=True):
            if tag != "O" and not tag[2:].startswith("Other"):
                own = spans[tag[2:]]
                own.append((own.pop()[0] if own and tag[0] in "IE" else place.start, place.end))
        yield text, spans


def _places(text: str, values: list[str]) -> list[Offsets]:
    patterns = (r"\s+".join(map(re.escape, value.split())) for value in values)
    return [found.span() for p in patterns if (found := re.search(rf"(?i)(?<!\w){p}(?!\w)", text))]


def _rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(read_text(path))))


def _cells(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in read_text(path).split("\n") if line]


def _lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in read_text(path).split("\n") if line]
