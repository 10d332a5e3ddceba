"""Short runs of the tasks qa, glue, verify and pronoun, each beside a trivial baseline.

    python benchmarks/task_training.py DATA OUTPUT [RUN...]

OUTPUT gets the models, and a finished one is only scored again. Each test file prints a line of
JSON. The weights are chosen on a share of the training data, and scored in int8.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from task_data import fever_retrieved, quoref_by_article, squad_by_article

import spanwise
from spanwise.formats.datasets import DatasetReader
from spanwise.learning.api import evaluate, predict
from spanwise.metrics.answer_sets import score_answer_sets
from spanwise.metrics.answers import score_answers
from spanwise.metrics.glue import score_glue_classes, score_similarities
from spanwise.scoring.verdicts import score_fever
from spanwise.text.segmentation import segment

MASKED_LM, MINILM = "distilbert/distilroberta-base", "sentence-transformers/all-MiniLM-L6-v2"
RANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
SQUAD_TUNED = "distilbert/distilbert-base-cased-distilled-squad"  # reader-en has seen Quoref
FEVER_CLAIMS, GAP_TEXTS = 1000, 100
PRONOUN_TESTS = ["dpr/test.c.txt", "wsc273/wsc273.txt", "pdp/PDP.txt"]
PRONOUN_TESTS += ["winogender/all_sentences.tsv", "gap/gap-validation.tsv"]
READER = DatasetReader()


def words(text):
    return set(re.findall(r"\w+", text.lower()))


def trained(task, folder, **settings):
    if not (folder / "spanwise.json").exists() or (folder / "spanwise-checkpoint").exists():
        spanwise.train(task, output=folder, **{"dev_share": 0.05} | settings)
    return folder


def questions(path):
    return [(i.document.text, q) for i in READER.read(path) for q in i.document.questions]


def closest_sentence(text, question):
    cut = segment(text)
    spans = map(cut.sentence_span, range(len(cut.sentence_starts) - 1))
    return max(
        (text[s.start : s.end] for s in spans), key=lambda s: len(words(s) & words(question))
    )


def commonest_name(text, question):
    names = Counter(re.findall(r"(?<=[a-z,] )[A-Z]\w+", text))
    return [name for name, _ in names.most_common() if name not in question][:1]


def squad(data, folder):
    shots = data / "qa/mrqa-few-shot/squad/squad-train-seed-42-num-examples-1024.jsonl.gz"
    _, test = squad_by_article(data, "dev-v1.1", folder.parent)
    trained("qa", folder, train=shots, base=RANKER, epochs=3, batch_size=8, encoder_lr=1e-4)
    guesses = ((q, closest_sentence(text, q.question)) for text, q in questions(test))
    yield test, evaluate(folder, test, READER), score_answers(guesses)


def squad2(data, folder):
    train, test = squad_by_article(data, "dev-v2.0-half", folder.parent)
    trained("qa", folder, train=train, base=RANKER, max_steps=400, batch_size=8, encoder_lr=1e-4)
    yield test, evaluate(folder, test, READER), score_answers((q, "") for _, q in questions(test))


def quoref(data, folder):
    train, test = quoref_by_article(data, folder.parent)
    model = {"head": folder.name, "window": 512}
    trained(
        "qa",
        folder,
        train=train,
        base=SQUAD_TUNED,
        max_steps=120,
        batch_size=4,
        dev_share=0.01,
        model=model,
    )
    guesses = ((q, commonest_name(text, q.question)) for text, q in questions(test))
    yield test, evaluate(folder, test, READER), score_answer_sets(guesses)


def glue(data, folder):
    train, test = (data / "glue" / folder.name / name for name in ("train.tsv.gz", "dev.tsv"))
    trained("glue", folder, train=train, base=MINILM, epochs=3, head_lr=2e-4)
    rows = [item.detail for item in READER.read(test)]
    gold, pairs = [row.label for row in rows], [list(map(words, row.texts)) for row in rows]
    if folder.name == "STS-B":
        shared = np.array([len(a & b) / len(a | b) for a, b in pairs])
        baseline = score_similarities(np.array(gold, dtype=float), shared)
    else:
        baseline = score_glue_classes(gold, [Counter(gold).most_common(1)[0][0]] * len(gold))
    yield test, evaluate(folder, test, READER), baseline


def fever(data, folder):
    train, test = (data / f"fever/train-gold/{n}_data_vanilla.csv.gz" for n in ("eval", "test"))
    trained("verify", folder, train=train, base=RANKER, max_steps=350, dev_share=0.01)
    labels = Counter(item.detail.label for item in READER.read(test)[:FEVER_CLAIMS])
    baseline = {"accuracy": 100 * max(labels.values()) / FEVER_CLAIMS}
    yield test, evaluate(folder, test, READER, limit=FEVER_CLAIMS), baseline

    claims, gold = fever_retrieved(data, folder.parent, FEVER_CLAIMS)
    predict(folder, claims, READER, folder.parent / "fever-predictions.jsonl")
    labels = Counter(item.detail.label for item in READER.read(gold))
    baseline = {"fever_score": 100 * labels["NOT ENOUGH INFO"] / labels.total()}
    yield gold, score_fever(gold, folder.parent / "fever-predictions.jsonl", READER), baseline


def dpr(data, folder):
    """The baseline is the same masked LM before tuning. Both are scored in full precision."""
    trained("pronoun", folder, train=data / "pronouns/dpr/train.c.txt", base=MASKED_LM, epochs=3)
    for test in (data / "pronouns" / name for name in PRONOUN_TESTS):
        how = {"backend": "torch", "limit": GAP_TEXTS if test.parent.name == "gap" else None}
        yield test, *(evaluate(model, test, READER, **how) for model in (folder, MASKED_LM))


RUNS = {"squad": squad, "squad2": squad2, "count": quoref, "tags": quoref}
RUNS |= {"MRPC": glue, "STS-B": glue, "fever": fever, "dpr": dpr}


def main(data, output, *names):
    Path(output).mkdir(parents=True, exist_ok=True)
    for name in names or RUNS:
        for test, *scores in RUNS[name](Path(data), Path(output, name)):
            model, baseline = ({k: round(v, 1) for k, v in side.items()} for side in scores)
            print(json.dumps({"run": name, "test": test.name, **model, "baseline": baseline}))


if __name__ == "__main__":
    main(*sys.argv[1:])
