"""spanwise spanbert: train and evaluate as SpanBERT's scripts do."""

import argparse
import json
import shutil
import warnings
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import typer

import spanwise
from spanwise.cli.evaluate import print_scores
from spanwise.cli.spanbert_flags import (
    TASKS,
    Script,
    data_file,
    flag_parser,
    model_keys,
    recipe_keys,
)
from spanwise.errors import UsageError, require_extra, warn

_PREDICTIONS = {"tacred": "predictions.txt", "glue": "predictions.tsv"}
_RATES = [1e-6, 2e-6, 3e-6, 5e-6, 1e-5, 2e-5, 3e-5, 5e-5]
_SWEPT = "dev_scores.json"


def spanbert(context: typer.Context) -> None:
    """Train and evaluate with the flags of SpanBERT's scripts."""
    flags = flag_parser(spanbert.__doc__).parse_args(context.args)
    script: Script = flags.script
    if not (flags.do_train or flags.do_eval):
        raise UsageError("Give --do_train, --do_eval or both.")
    if flags.train_mode not in (None, "random_sorted"):
        warn("--train_mode has no effect: batches always hold like lengths, in random order.")
    test = data_file(script, flags, "test" if flags.eval_test else "dev") if flags.do_eval else None
    if flags.do_train:
        _train(TASKS[script], flags, recipe_keys(script, flags))
    if test:
        _evaluate(script, flags, test)


def _train(task: str, flags: argparse.Namespace, keys: dict[str, Any]) -> None:
    """Without a learning rate, eight are tried beside the output folder, and the best is kept."""
    require_extra("train", "Training")
    from spanwise.formats.files import check_output, write_atomically
    from spanwise.learning.training import checkpoints
    from spanwise.runtime.folder import MANIFEST
    from spanwise.view.console import say

    def train(rate: float, folder: Path) -> dict[str, float]:
        more: dict[str, Any] = {"encoder_lr": rate, "head_lr": rate}
        more["max_unpacked_mb"] = flags.max_unpacked_mb
        return spanwise.train(task, output=folder, overwrite=flags.overwrite, **more, **keys)

    output = flags.output_dir.resolve()
    if flags.learning_rate is not None:
        train(flags.learning_rate, flags.output_dir)
        return
    check_output(
        output, unfinished=checkpoints.FOLDER, finished=[MANIFEST], overwrite=flags.overwrite
    )
    stamps = [keys[split].stat().st_mtime_ns for split in ("train", "dev") if keys[split]]
    call, sweep = repr((keys, stamps)), output.with_name(f"{output.name}-sweep")
    scores = {}
    for rate in _RATES:
        note = sweep / f"{rate:g}" / _SWEPT
        if flags.overwrite or not note.exists() or json.loads(note.read_bytes())["call"] != call:
            write_atomically(note, json.dumps({"call": call} | train(rate, note.parent)))
        scores[rate] = json.loads(note.read_bytes())[keys["select_by"]]
    best = max(scores, key=scores.__getitem__)
    say(f"The best learning rate is {best:g}, with {keys['select_by']} {scores[best]:.2f} on dev.")
    shutil.copytree(sweep / f"{best:g}", output, dirs_exist_ok=True)


def _evaluate(script: Script, flags: argparse.Namespace, data: Path) -> None:
    """With torch, as the scripts do. A released checkpoint takes its window from the flags."""
    require_extra("train", "Evaluation")
    from spanwise.formats.datasets import DatasetReader
    from spanwise.formats.files import write_atomically
    from spanwise.learning import api
    from spanwise.learning.training.hardware import choose_device
    from spanwise.runtime.reading.conversion import foreign_checkpoint
    from spanwise.view.console import say

    output, reader = flags.output_dir, DatasetReader(max_unpacked_mb=flags.max_unpacked_mb)
    with warnings.catch_warnings(action="ignore"):  # the task will read it again
        graded = all(item.graded for item in reader.stream(data))
    with ExitStack() as stack:
        device = str(choose_device("cpu" if flags.no_cuda else "auto"))
        model, how = output, dict[str, Any](backend="torch", device=device)
        if checkpoint := foreign_checkpoint(output):
            if TASKS[script] != "qa":
                raise UsageError(
                    f"{output} does not say which class each of its outputs is. Train from it, "
                    f"with --do_train --model {output} and another --output_dir."
                )
            options = model_keys(script, flags)
            model = stack.enter_context(api.as_trained(checkpoint, "qa", options)).path
        written = output / _PREDICTIONS.get(script, "predictions.json")
        api.predict(model, data, reader, written, **how)
        if not graded:
            say(f"{data} has no answers to score. The predictions are in {written}.")
            return
        scores = api.evaluate(model, data, reader, **how)
    lines = (f"{name} = {value}\n" for name, value in sorted(scores.items()))
    write_atomically(output / "test_results.txt", "".join(lines))
    print_scores(scores)
