"""Short runs of every model of relations, each scored in int8 on data that it never saw.

    python benchmarks/relation_training.py DATA OUTPUT [RUN...]

OUTPUT gets the models, and a finished one is only scored again. Each run prints a line of JSON.
"""

import json
import sys
from pathlib import Path

import spanwise
from spanwise.formats.datasets import DatasetReader
from spanwise.learning.api import evaluate

SMALL = Path(__file__).parents[1] / "recipes/joint/small.toml"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
REDOCRED = {"train": "redocred/train.json.gz", "dev": "redocred/tune.json.gz"}
REPORT = "redocred/report.json.gz"


def setting(name, seed=0):
    return "graph", REPORT, {"config": SMALL, "model": {"setting": name}, "seed": seed, **REDOCRED}


def given(head, epochs):
    model = {"model": {"head": head}, "epochs": epochs, "freeze_layers": 6}
    return "relations", REPORT, model | REDOCRED


# Each run has its task, the file that scores it, and its arguments to `spanwise.train`.
RUNS = {
    **{name: setting(name) for name in ("pipeline", "joint", "joint-m", "gp", "gc")},
    **{f"{name}-1": setting(name, seed=1) for name in ("joint-m", "gc")},
    "dwie": (
        "graph",
        "dwie/docred_format/test.json.gz",
        {
            "config": SMALL,
            "train": "dwie/docred_format/dev.json.gz",
            "model": {"setting": "gc", "window": 1024},
        },
    ),
    "scierc": (
        "graph",
        "scierc/test.json",
        {"train": "scierc/train.json.gz", "shots": 50, "dev": "scierc/dev.json", "eval_every": 125},
    ),
    "atlop": given("atlop", 4),
    "corefbert": given("corefbert", 1),
    "semeval": (
        "sentence-relations",
        "semeval2010_task8/TEST_FILE_FULL.TXT.gz",
        {
            "train": "semeval2010_task8/TRAIN_FILE.TXT.gz",
            "base": MINILM,
            "epochs": 3,
            "dev_share": 0.05,
        },
    ),
}


def main(data, output, *names):
    for name in names or RUNS:
        task, test, settings = RUNS[name]
        folder = Path(output, name)
        if not (folder / "spanwise.json").exists() or (folder / "spanwise-checkpoint").exists():
            spanwise.train(task, output=folder, data_dir=data, **settings)
        scores = evaluate(folder, Path(data, test), DatasetReader())
        if name.startswith(("joint-m", "gc")):  # the paper's Table 2
            alone = evaluate(folder, Path(data, test), DatasetReader(), given_entities=True)
            scores |= {f"given_{metric}": score for metric, score in alone.items()}
        print(json.dumps({"run": name} | {k: round(v, 1) for k, v in scores.items()}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
