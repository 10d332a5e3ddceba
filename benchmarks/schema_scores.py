"""Relation F1 with a schema, from raw text, on the model-labelled sets that training never sees.

    python benchmarks/schema_scores.py DATA [--reader M] [--errors] SET[:SCHEMA]...

The sets are in recipes/claim_data/held_out. `news`, `trade`, `unseen` and `own-types` chose the
weights and thresholds; `unseen-report` is for reporting. SCHEMA names another file of that folder.
"""

import argparse
import re
import sys
from collections import Counter
from pathlib import Path

from spanwise import Extractor
from spanwise.formats.schemas import load_schema
from spanwise.metrics.counts import Counts

RECIPE = Path(__file__).parents[1] / "recipes/claim_data"
sys.path.insert(0, str(RECIPE))
from texts import held_out_set  # noqa: E402

THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def same_name(found, names):
    """Right if it is part of a labelled name, or such a name with a word or two more."""
    ours = set(re.findall(r"\w\w+|\d", found.lower())) - {"the"}
    labelled = (set(re.findall(r"\w\w+|\d", name.lower())) - {"the"} for name in names)
    return bool(ours) and any(
        ours <= n or (n and n <= ours and len(ours - n) < 3) for n in labelled
    )


def judged(record, document, symmetric, threshold, note):
    names = [entity.name for entity in document.entities]
    required = [triple for triple in record["triples"] if not triple.get("optional")]
    missed, wrong, details = list(required), 0, Counter()
    for edge in (edge for edge in document.relations if edge.score >= threshold):
        pairs = [(edge.head, edge.tail), *[(edge.tail, edge.head)] * (edge.label in symmetric)]
        fits = [
            triple
            for triple in record["triples"]
            for head, tail in pairs
            if triple["label"] == edge.label
            and same_name(names[head], triple["head"])
            and same_name(names[tail], triple["tail"])
        ]
        if not fits:
            wrong += 1
            cited = " ".join(document.text[span.start : span.end] for span in edge.evidence[:2])
            note("wrong", edge.score, names[edge.head], edge.label, names[edge.tail], cited)
        elif triple := next((triple for triple in fits if triple in missed), None):
            missed.remove(triple)
            for name, detail in edge.details.items():
                gold = triple.get("details", {}).get(name, [])
                details["right" if same_name(names[detail.entity], gold) else "wrong"] += 1
    for triple in missed:
        known = all(any(same_name(n, triple[end]) for n in names) for end in ("head", "tail"))
        note(
            "missed" if known else "no entity",
            triple["head"][0],
            triple["label"],
            triple["tail"][0],
        )
    details["labelled"] = sum(len(triple.get("details", {})) for triple in required)
    right = len(required) - len(missed)
    return Counts(right, right + wrong, right, len(required)), details


def report(extractor, data, argument, *, errors=False):
    name, _, schema_name = argument.partition(":")
    records = held_out_set(data, name)
    schema = load_schema(RECIPE / f"held_out/{schema_name or name}.toml")
    symmetric = {relation.name for relation in schema.relations if relation.symmetric}
    texts = [record["text"] for record in records]
    documents = list(extractor.extract_many(texts, schema=schema, min_score=THRESHOLDS[0]))
    for threshold in THRESHOLDS:
        shown = errors and threshold == 0.5
        note = (lambda *parts: print(*parts, sep=" | ")) if shown else lambda *_: None
        pairs = zip(records, documents, strict=True)
        counts, details = zip(*(judged(*p, symmetric, threshold, note) for p in pairs), strict=True)
        total = sum(counts, Counts())
        print(
            f"{argument} at {threshold}: F1 {total.f1:.1f}, precision {total.precision:.1f}, "
            f"recall {total.recall:.1f}",
            dict(sum(details, Counter())) or "",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--reader", default="reader-en")
    parser.add_argument("--errors", action="store_true")
    given = parser.parse_args()
    loaded = Extractor.load(reader=given.reader)
    for one in given.sets:
        report(loaded, given.data, one, errors=given.errors)
