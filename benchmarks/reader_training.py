"""Short training runs with the default settings, each scored on data that it never saw.

    python benchmarks/reader_training.py DATA OUTPUT [RUN...]

OUTPUT gets the models. Run it on an idle machine, since it reports minutes.
"""

import sys
import time
from pathlib import Path

import spanwise
from spanwise.formats.datasets import DatasetReader
from spanwise.learning.api import evaluate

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


def main(data, output, *names):
    print("| Run | Minutes | Scores |")
    for name in names or RUNS:
        test, settings = RUNS[name]
        folder, started = Path(output, name), time.perf_counter()
        spanwise.train("reader", output=folder, data_dir=data, overwrite=True, **settings)
        minutes = (time.perf_counter() - started) / 60
        scores = evaluate(folder, Path(data, test), DatasetReader(), limit=FIRST_RECORDS.get(name))
        shown = ", ".join(f"{key} {value:.1f}" for key, value in scores.items() if "/" not in key)
        print(f"| {name} | {minutes:.1f} | {shown} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
