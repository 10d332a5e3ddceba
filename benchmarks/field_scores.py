"""How well `fill` finds the typed fields of CUAD's contracts and of a few other texts.

    python benchmarks/field_scores.py DATA [--fit] [--errors] [--every N]

`--fit` prints the weights for runtime/fields/filling.py. It reads other contracts than are scored.
"""

import argparse
import ast
import csv
import gzip
import json
import re
import tomllib
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path

from fitting import fit

from spanwise import Document, Index, Reader
from spanwise.formats.schemas import load_schema
from spanwise.runtime.fields.filling import Filling
from spanwise.text.english.legal import bare_name

WORDINGS = {
    "party": [
        "Who are the parties to the agreement?",
        "Between whom is the contract made?",
        "Which companies or people signed this agreement?",
    ],
    "effective": [
        "On what date does the agreement take effect?",
        "What is the effective date?",
        "When does the contract start?",
    ],
    "expiry": [
        "On what date does the term of the agreement end?",
        "When does the contract expire?",
    ],
    "law": [
        "Which state's or country's laws govern the agreement?",
        "What is the governing law?",
        "Under the law of which place is the contract interpreted?",
    ],
}
TYPES = {"party": "organization|person*", "effective": "date", "expiry": "date", "law": "location"}


def contracts(data):
    """Each text with its fields, as (group, question, type, values)."""

    def key(name):
        return re.sub(r"\W", "", name.lower().rsplit(".", 1)[0])

    with gzip.open(data / "cuad/master_clauses.csv.gz", "rt", encoding="utf-8") as table:
        rows = {key(row["Filename"]): row for row in csv.DictReader(table)}
    with gzip.open(data / "cuad/contracts.jsonl.gz", "rt", encoding="utf-8") as lines:
        for number, record in enumerate(map(json.loads, lines)):
            if row := rows.get(key(record["file"])):
                yield (
                    record["text"],
                    [
                        (name, WORDINGS[name][number % len(WORDINGS[name])], TYPES[name], values)
                        for name, values in contract_values(row).items()
                    ],
                )


def contract_values(row):
    """CUAD's labellers worked out most expiry dates. Only one that is written out counts here."""
    parties = re.sub(r"\([^)]*\)", "", row["Parties-Answer"]).split(";")
    expiry = iso(row["Expiration Date-Answer"])
    clauses = " ".join(ast.literal_eval(row["Expiration Date"]))
    return {
        "party": [name.strip() for name in parties if name.strip()],
        "effective": iso(row["Effective Date-Answer"]) or iso(row["Agreement Date-Answer"]),
        "expiry": [date for date in expiry if date[:4] in clauses],
        "law": re.split(r"[,;]", row["Governing Law-Answer"])[:1]
        if row["Governing Law-Answer"]
        else [],
    }


def iso(written):
    if re.fullmatch(r"\d\d?/\d\d?/\d\d", written):
        return [datetime.strptime(written, "%m/%d/%y").date().isoformat()]
    return []


def other_texts():
    listed = tomllib.loads(Path(__file__).with_name("field_texts.toml").read_text("utf-8"))
    return [(own["text"], [("other", *f) for f in own["fields"]]) for own in listed["texts"]]


def schema_of(fields):
    asked = {
        str(number): {"ask": question, "type": kind.rstrip("*"), "many": kind.endswith("*")}
        for number, (_, question, kind, _) in enumerate(fields)
    }
    return load_schema({"fields": asked})


def is_right(group, text, value, gold):
    if group in ("law", "other"):
        wanted = bare_name(gold) - {"province", "state", "of"}
        return wanted <= bare_name(text) and len(text.split()) <= len(gold.split()) + 3
    return value == gold or bare_name(text) == bare_name(gold)


def print_weights(reader, texts):
    rows = defaultdict(list)
    for text, fields in texts:
        schema = schema_of(fields)
        filling = Filling(reader._predictor, reader._claims, schema, Document(text))
        with Index.of([text]) as index:
            for field, (group, _, _, values) in zip(schema.fields, fields, strict=True):
                for found in filling.candidates(field, index):
                    if group == "effective" and found.typed.value is None:
                        continue  # CUAD leaves "June __, 2010" out, which is no wrong answer
                    right = any(is_right(group, found.text, found.typed.value, v) for v in values)
                    rows[field.many].append((found.features, right, 3 if group == "other" else 1))
    for many, own in sorted(rows.items()):
        print(f"many={many}: {fit(own)}")


def print_scores(reader, texts, errors):
    counts = defaultdict(Counter)
    for text, fields in texts:
        filled = reader.fill(text, schema_of(fields)).fields.values()
        for answers, (group, question, _, values) in zip(filled, fields, strict=True):
            right = sum(any(is_right(group, a.text, a.value, v) for a in answers) for v in values)
            right = min(right, len(answers))
            counts[group].update(right=right, given=len(answers), wanted=len(values))
            if errors and not right == len(answers) == len(values):
                print(question, [(answer.text, answer.score) for answer in answers], values)
    print("| Field | Values | Precision | Recall | F1 |")
    for group, own in counts.items():
        right, given, wanted = own["right"], max(own["given"], 1), max(own["wanted"], 1)
        shares = right / given, right / wanted, 2 * right / (given + wanted)
        print(f"| {group} | {wanted} | {' | '.join(f'{100 * share:.0f}' for share in shares)} |")


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--errors", action="store_true")
    parser.add_argument("--every", type=int, default=9)
    arguments = parser.parse_args()
    reader, every = Reader.load(threads=1), arguments.every
    texts = list(contracts(arguments.data))[0 if arguments.fit else 1 :: every] + other_texts()
    if arguments.fit:
        print_weights(reader, texts)
    else:
        print_scores(reader, texts, arguments.errors)


if __name__ == "__main__":
    main()
