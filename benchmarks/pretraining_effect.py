"""What the pilots of `recipes/pilot.toml` do downstream, beside `mlm` alone.

    python benchmarks/pretraining_effect.py DATA PILOTS [RUN...]

PILOTS holds a folder for each objective, and gets the fine-tuned models. Dev data chooses nothing.
"""

import random
import sys
from pathlib import Path

from reader_scores import documents, reserved_squad
from task_data import QUOREF_TEST_SHARE

import spanwise
from spanwise.formats.datasets import DatasetReader
from spanwise.learning.api import evaluate

SQUAD_SEEDS = (42, 43)
SQUAD_EVERY = 10  # of the reserved passages
# Both sides get the paper's extractor, which is the one that `wae` trains.
READER = {"export": "none", "overwrite": True, "eval_every": 10**6, "model": {"rotary": False}}


def saved(path, texts):
    path.write_text("".join(document.to_json() + "\n" for document in texts), "utf-8")
    return path


def squad(data, folder, seed):
    """With no seed nothing is learned, so a base without a head reads with a random one."""
    shots = data / f"qa/mrqa-few-shot/squad/squad-train-seed-{seed or 42}-num-examples-16.jsonl"
    untrained = {"max_steps": 1, "encoder_lr": 0.0, "head_lr": 0.0}
    settings = {"epochs": 10, "batch_size": 4, "seed": seed} if seed else untrained
    dev = saved(folder / "squad-dev.jsonl", documents(data / "qa/tydiqa")[:2])
    test = saved(folder / "squad-test.jsonl", reserved_squad(data, "dev-v1.1")[::SQUAD_EVERY])
    return settings | {"train": shots, "dev": dev}, test


def quoref(data, folder, seed):
    """The questions of Quoref's dev set that have one answer, split by article."""
    passages = documents(data / "qa/quoref/quoref-dev-v0.1.json.gz")
    for passage in passages:
        passage.questions[:] = [q for q in passage.questions if not q.answers[0].parts]
    passages = [passage for passage in passages if passage.questions]
    titles = sorted({passage.id for passage in passages})
    held = set(random.Random(0).sample(titles, round(QUOREF_TEST_SHARE * len(titles))))
    train = [passage for passage in passages if passage.id not in held]
    files = {
        "train": saved(folder / "quoref-train.jsonl", train[1:]),
        "dev": saved(folder / "quoref-dev.jsonl", train[:1]),
    }
    test = saved(folder / "quoref-test.jsonl", [p for p in passages if p.id in held])
    return files | {"max_steps": 150, "batch_size": 4, "freeze_layers": 2, "seed": seed}, test


RUNS = {
    **{f"squad-0-{base}": (squad, base, None) for base in ("wae", "mlm")},
    **{f"squad-16-{b}-{s}": (squad, b, s) for s in SQUAD_SEEDS for b in ("wae", "mlm")},
    **{f"quoref-{base}": (quoref, base, 0) for base in ("sbo", "mrp", "mlm")},
}


def main(data, pilots, *names):
    for name in names or RUNS:
        prepare, base, seed = RUNS[name]
        folder = Path(pilots, name)
        folder.mkdir(exist_ok=True)
        settings, test = prepare(Path(data), folder, seed)
        spanwise.train(
            "reader", output=folder / "model", base=Path(pilots, base), **READER | settings
        )
        scores = evaluate(folder / "model", test, DatasetReader(), backend="torch")
        questions = sum(len(document.questions) for document in documents(test))
        print(
            f"| {name} | {questions} | {scores['exact_match']:.1f} | {scores['f1']:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
