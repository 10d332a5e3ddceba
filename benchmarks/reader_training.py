"""Short training runs with the default settings, each scored on data that it never saw.

    python benchmarks/reader_training.py DATA OUTPUT [RUN...]

OUTPUT gets the models. Run it on an idle machine, since it reports minutes.
"""

import re
import sys
import time
from collections import Counter
from pathlib import Path

import spanwise
from spanwise.formats.datasets import DatasetReader
from spanwise.learning.api import evaluate
from spanwise.learning.tasks.reader.task import ReaderTask
from spanwise.learning.training.data import read_data
from spanwise.learning.training.recipe import load_recipe
from spanwise.metrics.labels import labelled_spans, score_entities

BARE = "intfloat/e5-small-v2"


def wnut(shots, seed, **settings):
    sample = f"wnut17/few_shot/tag-ner-seed-{seed}-num-per-category-{shots}.train"
    return "wnut17/emerging.dev.conll", {"train": sample, "seed": seed, **settings}


# Each run has the file that scores it, and its arguments to `spanwise.train`.
RUNS = {
    **{f"wnut-32-{seed}": wnut(32, seed) for seed in (42, 43, 44)},
    **{f"wnut-4-{seed}": wnut(4, seed) for seed in (42, 43, 44)},
    **{f"wnut-4-{seed}-bare": wnut(4, seed, base=BARE) for seed in (42, 43, 44)},
    "genia": (
        "genia/test.jsonlines.gz",
        {"train": "genia/dev.jsonlines.gz", "shots": 32, "epochs": 2},
    ),
    "sst-2": ("glue/SST-2/dev.tsv", {"train": "glue/SST-2/train.tsv.gz", "shots": 32}),
    "dream": (
        "mcqa/dream/dev.json.gz",
        {"train": "mcqa/dream/train.json.gz", "shots": 300, "epochs": 1, "dev_share": 0.03},
    ),
}
FIRST_RECORDS = {"genia": 500, "dream": 400}  # the others are scored in full


def trivial_score(data, name):
    """The commonest class or option; for entities, the training names wherever they recur."""
    test, settings = RUNS[name]
    gold = [item.document for item in DatasetReader().read(Path(data, test))]
    gold = gold[: FIRST_RECORDS.get(name)]
    if choices := [q.choice for d in gold for q in d.questions] or [
        d.label for d in gold if d.label
    ]:
        return 100 * max(Counter(choices).values()) / len(choices)
    [records] = read_data(ReaderTask, load_recipe("reader", None, settings), Path(data)).train
    known = {
        re.compile(rf"(?<!\w){re.escape(r.document.text[start:end])}(?!\w)"): label
        for r in records
        for (start, end), label in labelled_spans(r.document)
    }
    found = ({(m.span(), known[k]) for k in known for m in k.finditer(d.text)} for d in gold)
    return score_entities(zip(map(labelled_spans, gold), found, strict=True))["entity_f1"]


def main(data, output, *names):
    print("| Run | Minutes | Scores | Trivial baseline |")
    for name in names or RUNS:
        test, settings = RUNS[name]
        folder, started = Path(output, name), time.perf_counter()
        spanwise.train("reader", output=folder, data_dir=data, overwrite=True, **settings)
        minutes = (time.perf_counter() - started) / 60
        scores = evaluate(folder, Path(data, test), DatasetReader(), limit=FIRST_RECORDS.get(name))
        shown = ", ".join(f"{key} {value:.1f}" for key, value in scores.items() if "/" not in key)
        print(f"| {name} | {minutes:.1f} | {shown} | {trivial_score(data, name):.1f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
