"""Public data sets as claims and types. Their share is small: alone, Wikipedia's labels do harm."""

import csv
import io
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from texts import json_lines, unzipped

from spanwise.runtime.claims.settings import type_query
from spanwise.text.prose import tokens_to_prose

_MEDICAL_TYPES = {
    "Chemical": [
        ("chemical", ""),
        ("drug", ""),
        ("medication", "a medicine or other substance that is given"),
        ("substance", "a drug or chemical"),
        ("medicine", "a drug, by its brand or generic name"),
        ("drug", "a pharmaceutical or its ingredient"),
    ],
    "Disease": [
        ("disease", ""),
        ("medical condition", ""),
        ("illness", "a disease, disorder or symptom"),
        ("health problem", "any disease, sign or injury"),
        ("adverse effect", "an illness, symptom or injury that a patient has"),
        ("symptom or disease", ""),
    ],
}


def earlier_claims(data: Path, rng: random.Random) -> Iterator[dict]:
    for name in ("real", "written"):
        for record in json_lines(data / f"claims_model_labelled/{name}.jsonl.gz"):
            yield {"text": record["text"], "claims": record["claims"]}


def counterfactual_claims(data: Path, rng: random.Random) -> Iterator[dict]:
    """Minimal edits that turn an NLI label, which keep what the base knows of plain inference."""
    premises = defaultdict(list)
    table = io.StringIO(unzipped(data / "snli_counterfactual/train.tsv.gz"))
    for row in csv.DictReader(table, delimiter="\t"):
        premises[row["sentence1"]].append([row["sentence2"], row["gold_label"] == "entailment"])
    return (
        {"text": text, "claims": claims} for text, claims in premises.items() if len(claims) > 2
    )


def medical_types(data: Path, rng: random.Random) -> Iterator[dict]:
    for text, spans in _tagged(data / "bc5cdr/train.tsv.gz"):
        if spans:
            queries = {tag: type_query(*rng.choice(names)) for tag, names in _MEDICAL_TYPES.items()}
            yield {"text": text, "claims": [], "types": {q: spans[t] for t, q in queries.items()}}


def fine_types(data: Path, rng: random.Random) -> Iterator[dict]:
    """Few-NERD marks only a file's own types, so an absent type is drawn from the same file."""
    for part in ("dev", "test"):
        tagged = list(_tagged(data / f"fewnerd/inter/{part}.txt.gz"))
        names = {
            tag: re.split(r"[-/]", tag)[1]
            for _, spans in tagged
            for tag in spans
            if not tag.endswith("other") and not re.search(r"GPE|[a-z]{14}", tag)
        }
        for text, spans in tagged:
            if (present := sorted(spans.keys() & names.keys())) and len(text) < 220:
                asked = [*present, rng.choice(sorted(names))]
                yield {"text": text, "claims": [], "types": {names[t]: spans[t] for t in asked}}


def _tagged(path: Path) -> Iterator[tuple[str, defaultdict[str, list[list[int]]]]]:
    for block in re.split(r"\n\s*\n", unzipped(path).strip()):
        rows = [row.split("\t") for row in block.split("\n")]
        text, [places] = tokens_to_prose([[row[0] for row in rows]])
        spans, previous = defaultdict(list), "O"
        for (_, tag), place in zip(rows, places, strict=True):
            name = re.sub(r"^[BI]-", "", tag)
            if name != "O" and name == previous and not tag.startswith("B-"):
                spans[name][-1][1] = place.end
            elif name != "O":
                spans[name].append([place.start, place.end])
            previous = name
        yield text, spans
