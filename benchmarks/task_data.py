"""Splits of the public data for tasks whose own training or test set is not at hand."""

import json
import random

from reader_scores import documents

from spanwise.corpus.prepare.similarity import Bm25
from spanwise.formats.datasets import DatasetReader
from spanwise.formats.datasets.claims import readable
from spanwise.formats.files import write_atomically
from spanwise.metrics.claims import MOST_EVIDENCE, UNVERIFIABLE

QUOREF_TEST_SHARE = 0.15  # of the articles


def saved(path, lines):
    write_atomically(path, "".join(f"{line}\n" for line in lines))
    return path


def split(passages, held, stem):
    return [
        saved(
            stem.with_name(f"{stem.name}-{side}.jsonl"),
            (passage.to_json() for passage in passages if (passage.id in held) == (side == "test")),
        )
        for side in ("train", "test")
    ]


def squad_by_article(data, name, folder):
    """The test side has the articles that are reserved for measuring."""
    held = set((data / "qa/squad/report-articles.txt").read_text("utf-8").split())
    return split(documents(data / f"qa/squad/{name}.json.gz"), held, folder / name)


def quoref_by_article(data, folder):
    passages = documents(data / "qa/quoref/quoref-dev-v0.1.json.gz")
    titles = sorted({passage.id for passage in passages})
    held = set(random.Random(0).sample(titles, round(QUOREF_TEST_SHARE * len(titles))))
    return split(passages, held, folder / "quoref")


def fever_retrieved(data, folder, count):
    """Claims of FEVER's dev set as KGAT's lines with five sentences by BM25, and their gold file.

    Wikipedia is not at hand. The pool has the gold sentences whose page and line can be told,
    which are those of claims that cite just one. So retrieval is far easier than in FEVER.
    """
    reader = DatasetReader()
    official = [record.fields for record in reader.records(data / "fever/official")]
    lite = reader.records(data / "fever/lite/validation.jsonl.gz")
    texts = {record.fields["claim"]: record.fields["evidence"] for record in lite}
    pool = {}
    for claim in official:
        cited = {(page, line) for group in claim["evidence"] for _, _, page, line in group}
        if len(cited) == 1 and len(texts.get(claim["claim"], [])) == 1:
            pool[cited.pop()] = texts[claim["claim"]][0]
    pool.pop((None, None), None)
    sentences = [[page, line, text] for (page, line), text in pool.items()]
    index = Bm25([readable(f"{page.replace('_', ' ')} {text}") for page, _, text in sentences])

    def provable(claim):
        groups = ({(page, line) for _, _, page, line in group} for group in claim["evidence"])
        return claim["label"] == UNVERIFIABLE or any(group <= pool.keys() for group in groups)

    def retrieved(claim):
        best = (-index.scores(claim["claim"])).argsort(kind="stable")[:MOST_EVIDENCE]
        return {
            "id": claim["id"],
            "claim": claim["claim"],
            "evidence": [sentences[i] for i in best],
        }

    gold = list(filter(provable, official))[:count]
    return (
        saved(folder / "fever-claims.jsonl", map(json.dumps, map(retrieved, gold))),
        saved(folder / "fever-gold.jsonl", map(json.dumps, gold)),
    )
