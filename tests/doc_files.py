"""Toy contents for each file that the manual's examples name."""

import bz2
import gzip
import json
import shutil
from itertools import product
from pathlib import Path

import openpyxl

from spanwise.formats.datasets.conll import write_conll

import wiki
from helpers import (
    FIRMS,
    PEOPLE,
    TOWNS,
    docred_article,
    marked,
    toy_claim,
    toy_document,
    toy_judgements,
    toy_story,
    toy_tacred,
)

ROOT = Path(__file__).parent.parent
TEXT = "Marie Curie was born in Warsaw. She wrote a book in Paris.\n"
PAIRS = list(product(PEOPLE, TOWNS[:2]))


def write_files(folder):
    for name in ("examples", "recipes"):
        shutil.copytree(ROOT / name, folder / name)
    for name, example in (("news", "takeover.txt"), ("contracts", "lease.txt")):
        (folder / name).mkdir()
        shutil.copy(ROOT / "examples" / example, folder / name)
    for names, content in _contents().items():
        for path in map(folder.joinpath, names.split()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_packed(path.suffix, content.encode()))
    book = openpyxl.Workbook()
    for row in (["Name", "Your comment"], ["Ana", "The waiter was rude."]):
        book.active.append(row)
    book.save(folder / "survey.xlsx")


def _packed(suffix, content):
    return {".gz": gzip.compress, ".bz2": bz2.compress}.get(suffix, bytes)(content)


def _lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def _squad():
    def paragraph(number, person, town):
        answer = {"text": town, "answer_start": len(f"{person} was born in ")}
        asked = {"id": str(number), "question": "Where?", "answers": [answer]}
        return {"context": f"{person} was born in {town}.", "qas": [asked]}

    paragraphs = [paragraph(number, *pair) for number, pair in enumerate(PAIRS)]
    return json.dumps({"data": [{"title": "Births", "paragraphs": paragraphs}]})


def _corrected(buyer):
    fields = marked(f"[0 {buyer}] bought [1 Tilbury Mills].", "ORG").to_dict()
    edge = {"head": 0, "tail": 1, "label": "acquired", "review": "added"}
    return fields | {"relations": [edge]}


def _contents():
    articles = [docred_article(title=town) for town in TOWNS]
    for article in articles:
        article["sents"].append([article["title"], "."])
    semeval = (
        f'{n}\t"<e1>{person}</e1> left <e2>{town}</e2>."\n'
        f"{'Other' if n % 2 else 'Entity-Origin(e1,e2)'}\nComment:\n\n"
        for n, (person, town) in enumerate(PAIRS)
    )
    mrpc = "Quality\t#1 ID\t#2 ID\t#1 String\t#2 String\n" + "".join(
        f"{n % 2}\t1\t2\t{person} saw {town}.\t{person} left.\n"
        for n, (person, town) in enumerate(PAIRS)
    )
    dpr = (f"{p} saw {t} and {FIRMS[0]}. It grew.\nit\n{t}, {FIRMS[0]}\n{t}\n\n" for p, t in PAIRS)
    claims, sentences = list(map(toy_claim, range(12))), list(map(toy_tacred, range(12)))
    people = [f"{person} {number}" for person, number in product(PEOPLE, range(6))]
    pages = [
        text.replace("</text>", " It is far away." * 40 + "</text>")
        for text in wiki.toy_pages(people)
    ]
    return {
        "new.txt notes.txt texts/a.txt reports/a.txt my-texts/a.txt": TEXT,
        "texts/b.txt reports/b.txt": "Charles Babbage was born in London.\n",
        "claims.jsonl": _lines(map(toy_judgements, range(12))),
        "corrected.jsonl": _lines(_corrected(firm) for firm in FIRMS),
        "aliases.csv": "name,alias\nAugusta Ada King,Ada Lovelace\n",
        "questions.jsonl": _lines([{"id": 1, "question": "Who wrote a book?", "text": TEXT}]),
        "my-texts/chains.jsonl": _lines(toy_story(n).to_dict() for n in range(60)),
        "mine.jsonl held-back.jsonl": _lines(map(toy_document, range(12))),
        "train.json dev.json test.json report.json.gz DATA/redocred/report.json.gz": json.dumps(
            articles
        ),
        "train.conll test.conll": "".join(write_conll(toy_story(n)) for n in range(12)),
        "questions.json train-v1.1.json dev-v1.1.json train-v2.0.json dev-v2.0.json": _squad(),
        "TRAIN_FILE.TXT TEST_FILE.txt": "".join(semeval),
        "tacred/test.json": json.dumps(sentences),
        "predictions.txt": "".join(record["relation"] + "\n" for record in sentences),
        "MRPC/train.tsv MRPC/dev.tsv MRPC/test.tsv": mrpc,
        "bert_train.json bert_dev.json bert_eval.json": _lines(claims),
        "shared_task_dev.jsonl": _lines(
            c | {"evidence": [[[0, 0, "Ana_Berg", 3]]]} for c in claims
        ),
        "dpr/train.c.txt dpr/test.c.txt": "".join(dpr),
        "enwiki.xml.bz2": wiki.dump(pages),
    }
