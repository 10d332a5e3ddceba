"""A reader's scores with no further training, on data that reader-en never saw.

    python benchmarks/reader_scores.py DATA [PART...] [--model M] [--every N]

The parts are questions, entities, classes and intents. `--every N` reads each Nth text only.
"""

import argparse
import csv
import gzip
import tomllib
from collections import Counter
from pathlib import Path

from spanwise import Reader
from spanwise.formats.datasets import DatasetReader
from spanwise.metrics.answers import score_answers
from spanwise.metrics.labels import labelled_spans, score_entities
from spanwise.runtime.threads import ordered_map, thread_count

LABELS = tomllib.loads(Path(__file__).with_name("reader_labels.toml").read_text("utf-8"))


def documents(path):
    return [item.document for item in DatasetReader().read(path)]


def reserved_squad(data, name):
    titles = (data / "qa/squad/report-articles.txt").read_text("utf-8").split()
    return [d for d in documents(data / f"qa/squad/{name}.json.gz") if d.id in titles]


def answer_row(name, passages, answer):
    """`answer` takes a question and a text, and gives a string."""
    asked = [(question, d.text) for d in passages for question in d.questions]
    given = ordered_map(lambda a: answer(a[0].question, a[1]), asked, threads=thread_count(None))
    scores = score_answers(zip((question for question, _ in asked), given, strict=True))
    print(f"| {name} | {len(asked):,} | {scores['exact_match']:.1f} | {scores['f1']:.1f} |")


def best_text(reader, *, always_answer):
    def answer(question, text):
        answers = reader.ask(question, text, always_answer=always_answer)
        return "".join(text[a.start : (a, *a.parts)[-1].end] for a in answers)  # a list as one span

    return answer


def questions(data, model, every):
    reader = Reader.load(model, threads=1)
    print("| Data | Questions | Exact | F1 |")
    for name, passages, always in (
        ("SQuAD 1.1", reserved_squad(data, "dev-v1.1"), True),
        ("SQuAD 2.0", reserved_squad(data, "dev-v2.0-half"), False),
        ("BioASQ", documents(data / "qa/mrqa/BioASQ.jsonl.gz"), True),
    ):
        answer_row(name, passages[::every], best_text(reader, always_answer=always))


def entities(data, model, every):
    reader = Reader.load(model)
    print("| Data | Sentences | Labels as | F1 | Seen types | Unseen types |")
    for path, table in LABELS.items():
        gold = documents(data / path)[::every]
        names = sorted({label for document in gold for _, label in labelled_spans(document)})
        wordings = {"names": names} | {
            f"descriptions {n + 1}": {name: table["described"][name][n] for name in names}
            for n in range(2 if "described" in table else 0)
        }
        for wording, labels in wordings.items():
            found = reader.find_many(gold, labels)
            pairs = list(zip(map(labelled_spans, gold), map(labelled_spans, found), strict=True))
            groups = set(names), set(table["seen"]), set(names) - set(table["seen"])
            cells = " | ".join(f"{f1_of(pairs, group):.1f}" for group in groups)
            print(f"| {path} | {len(gold):,} | {wording} | {cells} |")


def f1_of(pairs, labels):
    kept = ([{span for span in side if span[1] in labels} for side in pair] for pair in pairs)
    return score_entities(kept)["entity_f1"]


def classes(data, model, every):
    gold = documents(data / "glue/SST-2/dev.tsv")[::every]
    results = list(Reader.load(model).classify_many(gold, ["negative", "positive"]))
    right = sum(d.label == result.label for d, result in zip(gold, results, strict=True))
    commonest = max(Counter(document.label for document in gold).values())
    print(f"SST-2 dev: {right / len(gold):.1%}; the commonest class: {commonest / len(gold):.1%}")
    for document, result in zip(gold[:8], results, strict=False):
        print(f"| {document.text} | {document.label} | {result.label} | {result.rationale.text} |")


def intents(data, model, every):
    """Banking77, from the names of its 77 classes."""
    with gzip.open(data / "banking77/test.csv.gz", "rt", encoding="utf-8") as table:
        rows = list(csv.DictReader(table))
    names, rows = sorted({row["category"] for row in rows}), rows[::every]
    results = Reader.load(model).classify_many((row["text"] for row in rows), names)
    right = sum(row["category"] == result.label for row, result in zip(rows, results, strict=True))
    print(f"Banking77 test: {right} of {len(rows)}, or {right / len(rows):.1%}")


def main():
    parts = {part.__name__: part for part in (questions, entities, classes, intents)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--model", default="reader-en")
    parser.add_argument("--every", type=int, default=1)
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.data, arguments.model, arguments.every)


if __name__ == "__main__":
    main()
