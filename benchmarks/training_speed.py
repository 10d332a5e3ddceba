"""Each task's training steps with its defaults, beside the bare encoder on the very same batches.

    python benchmarks/training_speed.py DATA [TASK...]

A step includes its batch, the heads, clipping and the optimizer. After each one, the encoder
alone runs forward and backward on the same inputs. Run it on an idle machine.
"""

import sys
import tempfile
import time
import warnings
from pathlib import Path
from statistics import quantiles

import spanwise
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.training.trainer import Trainer

WARM_STEPS, STEPS = 2, 12
SHOTS = "qa/mrqa-few-shot/squad/squad-train-seed-42-num-examples-1024.jsonl.gz"
RUNS = {
    "graph": ("redocred/tune.json.gz", {}),
    "reader": (SHOTS, {"shots": 200}),
    "coref": ("gum/ontogum_conll/dev", {}),
    "relations": ("redocred/tune.json.gz", {}),
    "sentence-relations": ("semeval2010_task8/TRAIN_FILE.TXT.gz", {"shots": 500}),
    "qa": (SHOTS, {"shots": 200}),
    "glue": ("glue/MRPC/dev.tsv", {}),
    "verify": ("fever/fm2/dev.jsonl.gz", {"shots": 200}),
    "pronoun": ("pronouns/dpr/train.c.txt", {"base": "distilbert/distilroberta-base"}),
}


class Measured(Exception):
    """Ends the run, with a row of subwords, seconds and the encoder's seconds for each step."""


def timed_steps(update, run):
    rows, calls = [], []

    def noting(encoder, embedded, mask, *rest, **wanted):
        calls.append((encoder, embedded.detach(), embedded.requires_grad, mask, rest))
        return run(encoder, embedded, mask, *rest, **wanted)

    def step(trainer, plan):
        calls.clear()
        started = time.perf_counter()
        losses = update(trainer, plan)
        middle = time.perf_counter()
        for encoder, embedded, learns, mask, rest in calls:
            with trainer._accelerator.autocast():
                states = run(encoder, embedded.requires_grad_(learns), mask, *rest)[0]
            states.float().square().mean().backward()
        ended = time.perf_counter()
        trainer._optimizer.zero_grad()
        subwords = sum(
            e.shape[1] if mask is None else int(mask.sum()) for _, e, _, mask, _ in calls
        )
        rows.append((subwords, middle - started, ended - middle))
        if len(rows) == WARM_STEPS + STEPS:
            raise Measured(rows[WARM_STEPS:])
        return losses

    return step, noting


def main(data, *names):
    warnings.simplefilter("ignore")
    update, run = Trainer._update, Encoder.run
    Trainer._validate = lambda _: {}
    print("| Task | Subwords a second | The bare encoder | Share, and its quartiles |")
    for name in names or RUNS:
        path, settings = RUNS[name]
        Trainer._update, Encoder.run = timed_steps(update, run)
        with tempfile.TemporaryDirectory() as folder:
            try:
                limits = {"max_steps": 99, "eval_every": 99}
                spanwise.train(name, train=Path(data, path), output=folder, **limits, **settings)
            except Measured as ended:
                [rows] = ended.args
        subwords, whole, bare = map(sum, zip(*rows, strict=True))
        low, _, high = quantiles(row[2] / row[1] for row in rows)
        share = f"{bare / whole:.0%} ({low:.0%} to {high:.0%})"
        print(
            f"| `{name}` | {subwords / whole:,.0f} | {subwords / bare:,.0f} | {share} |", flush=True
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
