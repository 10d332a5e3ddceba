"""A graph model's scores with one setting of its decoder changed at a time.

python benchmarks/decoder_ablation.py MODEL LABELLED_FILE... [--try KEY=VALUE ...]

Without --try, each constraint is turned off in turn. An anaphor counts as right if it is given to
a name of its labelled entity, and as wrong if it is given to another name.
"""

import argparse
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import msgspec

from spanwise.decoding.settings import Decoding
from spanwise.formats.datasets import DatasetReader
from spanwise.metrics.graph import score_graphs
from spanwise.runtime.extraction.building import build_document
from spanwise.runtime.extraction.loading import load_predictor
from spanwise.runtime.folder import open_model

OFF = {"whole_values": False, "numbered_names": False, "fullest_names": False}
OFF |= {"title_votes": 0, "noun_votes": 0, "vote_power": 0, "unintroduced": 1}
OFF |= dict.fromkeys(["person_as_it", "person_as_they", "own_subject", "own_possessor"], 1)


class Remembering:
    """Encodes each window once for all the settings."""

    def __init__(self, backend):
        self._backend, self._encoded = backend, {}

    def run(self, stage, inputs):
        if stage != "encode":
            return self._backend.run(stage, inputs)
        key = b"".join(array.tobytes() for array in inputs.values())
        if key not in self._encoded:
            self._encoded[key] = self._backend.run(stage, inputs)
        return self._encoded[key]


def anaphor_counts(gold, found):
    names = [
        (m, entity.id) for entity in gold.entities for m in entity.mentions if m.kind == "name"
    ]
    given = {}
    for entity in found.entities:
        own = [m for m in entity.mentions if m.kind == "name"]
        meant = {e for name, e in names for m in own if m.start < name.end and name.start < m.end}
        given |= {(m.end, m.kind): meant for m in entity.mentions if own}
    return Counter(
        "right" if entity.id in given[m.end, m.kind] else "wrong"
        for entity in gold.entities
        for m in entity.mentions
        if m.kind != "name" and (m.end, m.kind) in given
    )


def cell(predictor, gold):
    found = [build_document(d, predictor.read(d.text), predictor.settings) for d in gold]
    counts = sum(map(anaphor_counts, gold, found), Counter())
    if counts:
        return f"{counts['right']} right, {counts['wrong']} wrong"
    scores = score_graphs(zip(gold, found, strict=True))
    return ", ".join(f"{scores[key]:.1f}" for key in ("typed_mention_f1", "coref_f1"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--try", dest="tried", nargs="+", default=[])
    args = parser.parse_args()
    predictor = load_predictor(open_model(args.model), backend=None, device="cpu", threads=1)
    predictor = replace(predictor, backend=Remembering(predictor.backend))
    settings = msgspec.structs.replace(predictor.settings, relation_types=[])
    own = msgspec.structs.asdict(settings.decoding)
    tried = [(key, json.loads(value)) for key, value in (item.split("=") for item in args.tried)]
    changes = tried or [(key, value) for key, value in OFF.items() if own[key] != value]
    sets = [[item.document for item in DatasetReader().read(path)] for path in args.files]

    print("| Setting |", " | ".join(path.name for path in args.files), "|")
    for change in [{}, *({key: value} for key, value in changes)]:
        changed = msgspec.structs.replace(settings, decoding=Decoding(**own | change))
        cells = [cell(replace(predictor, settings=changed), gold) for gold in sets]
        name = "".join(f"{key} = {value}" for key, value in change.items()) or "As it is"
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
