"""Whether teaching helps: relation F1 before and after `train reader --schema`, over three splits.

    python benchmarks/teaching.py RECORDS.jsonl SCHEMA COUNT OUTPUT [--tested N] [KEY=VALUE]...

A record has `text` and `triples`, each with a `label` and the names of its `head` and `tail`.
COUNT of them are corrected as a user would: extracted, with each edge accepted or rejected by the
triples, the missing ones added, and the text marked as read in full. The others are scored.
"""

import argparse
import json
import random
import re
from dataclasses import replace
from pathlib import Path

from schema_scores import held_out_set, judged, same_name

import spanwise
from spanwise import Entity, Extractor, Mention, Relation
from spanwise.formats.schemas import load_schema
from spanwise.metrics.counts import Counts
from spanwise.runtime.schemas.entity_types import GRAPH_TYPES, types_of_label


def entity_for(names, slot, text, entities):
    """The id of the entity with one of the names. It is marked or retyped where need be."""
    found = next((e for e in entities if same_name(e.name, names)), None)
    if found is None:
        places = (m for name in names for m in re.finditer(re.escape(name), text, re.IGNORECASE))
        taken = [(m.start, m.end) for entity in entities for m in entity.mentions]
        free = [m for m in places if not any(a < m.end() and m.start() < b for a, b in taken)]
        if not free:
            return None
        mention = Mention(free[0].start(), free[0].end(), free[0][0])
        entities.append(found := Entity(len(entities), mention.text, "", [mention]))
    if types_of_label(found.label).isdisjoint(slot):
        label = GRAPH_TYPES[slot[0]][0].upper() if slot[0] in GRAPH_TYPES else slot[0]
        entities[found.id] = replace(found, label=label)
    return found.id


def corrected(record, document, schema):
    relations = {relation.name: relation for relation in schema.relations}
    entities, kept, rejected, matched = list(document.entities), [], [], []
    for edge in document.relations:
        names = entities[edge.head].name, entities[edge.tail].name
        fits = [
            triple
            for triple in record["triples"]
            for head, tail in [names, *[names[::-1]] * relations[edge.label].symmetric]
            if triple["label"] == edge.label
            and same_name(head, triple["head"])
            and same_name(tail, triple["tail"])
        ]
        matched += fits
        if fits:
            kept.append(replace(edge, review="accepted", details={}))
        else:
            rejected.append(edge)
    for triple in (t for t in record["triples"] if t not in matched and not t.get("optional")):
        slots = relations[triple["label"]].wordings[0].slots
        head, tail = (
            entity_for(triple[end], slot, document.text, entities)
            for end, slot in zip(("head", "tail"), slots, strict=True)
        )
        if None not in (head, tail) and head != tail:
            kept.append(Relation(head, tail, triple["label"], review="added"))
    return replace(document, entities=entities, relations=kept, rejected=rejected, complete=True)


def f1(records, documents, schema):
    symmetric = {relation.name for relation in schema.relations if relation.symmetric}
    pairs = zip(records, documents, strict=True)
    return sum((judged(*pair, symmetric, 0, lambda *_: None)[0] for pair in pairs), Counts()).f1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records", help="A file, or DATA:SET for a set of schema_scores.py.")
    parser.add_argument("schema", type=load_schema)
    parser.add_argument("count", type=int)
    parser.add_argument("output", type=Path)
    parser.add_argument("settings", nargs="*", help="Recipe keys, with JSON values.")
    parser.add_argument("--tested", type=int, help="Score at most so many of the other records.")
    parser.add_argument("--splits", type=int, nargs="+", default=[0, 1, 2])
    given = parser.parse_args()
    settings = {key: json.loads(value) for key, value in (s.split("=") for s in given.settings)}
    data, _, name = given.records.partition(":")
    if name:
        records = held_out_set(Path(data), name)
    else:
        records = list(map(json.loads, Path(data).read_text("utf-8").splitlines()))

    def extracted(chosen, reader):
        texts = (record["text"] for record in chosen)
        return list(Extractor.load(reader=reader).extract_many(texts, schema=given.schema))

    before = extracted(records, "reader-en")
    for split in given.splits:
        order = random.Random(split).sample(range(len(records)), len(records))
        taught, tested = order[: given.count], order[given.count :][: given.tested]
        folder = given.output / str(split)
        folder.mkdir(parents=True, exist_ok=True)
        file = folder / "corrected.jsonl"
        spanwise.save([corrected(records[i], before[i], given.schema) for i in taught], file)
        spanwise.train(
            "reader", train=file, schema=given.schema, output=folder / "reader", **settings
        )
        others = [records[i] for i in tested]
        scores = (
            f1(others, documents, given.schema)
            for documents in ([before[i] for i in tested], extracted(others, folder / "reader"))
        )
        print(f"| {split} | {len(others)} | {' | '.join(f'{s:.1f}' for s in scores)} |", flush=True)


if __name__ == "__main__":
    main()
