"""spanwise spanbert: the flags of SpanBERT's four scripts, as a map onto the tasks."""

import argparse
import json
import shutil
import warnings
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal

import typer

import spanwise
from spanwise.cli.evaluate import print_scores
from spanwise.errors import UsageError, require_extra, warn

Script = Literal["squad", "mrqa", "tacred", "glue"]

_COMMON = {
    "seed": 42,
    "train_batch_size": 32,
    "num_train_epochs": 3.0,
    "warmup_proportion": 0.1,
    "gradient_accumulation_steps": 1,
    "eval_per_epoch": 10,
}
_QA = {"train_file": "", "dev_file": "", "test_file": "", "max_seq_length": 384, "doc_stride": 128}
_QA |= {"max_query_length": 64, "max_answer_length": 30, "eval_metric": "f1"}
_TABLES = {"data_dir": "", "max_seq_length": 128}
_OWN: dict[Script, dict[str, Any]] = {
    "squad": _QA,
    "mrqa": _QA,
    "tacred": _TABLES
    | {"negative_label": "no_relation", "feature_mode": "ner", "eval_metric": "f1"},
    "glue": _TABLES | {"task_name": "", "eval_set": ""},
}
_SWITCHES = "do_train do_eval eval_test no_cuda fp16 overwrite version_2_with_negative".split()
# These change no result here. docs/tasks.md says why.
_IDLE_SWITCHES = "do_lower_case verbose_logging".split()
_IDLE_VALUES = "eval_batch_size loss_scale n_best_size cache_dir train_mode".split()

_TASKS = {"squad": "qa", "mrqa": "qa", "tacred": "sentence-relations", "glue": "glue"}
_PREDICTIONS = {"tacred": "predictions.txt", "glue": "predictions.tsv"}
_METRICS = {
    "qa": {"f1": "f1", "best_f1": "f1", "exact": "exact_match", "best_exact": "exact_match"},
    "sentence-relations": {name: f"relation_{name}" for name in ("f1", "precision", "recall")},
    "glue": {"": "glue_score"},
}
_RATES = [1e-6, 2e-6, 3e-6, 5e-6, 1e-5, 2e-5, 3e-5, 5e-5]
_SWEPT = "dev_scores.json"


def spanbert(
    context: typer.Context,
) -> None:
    """Train and evaluate with the flags of SpanBERT's scripts."""
    flags = _parser().parse_args(context.args)
    script: Script = flags.script
    if not (flags.do_train or flags.do_eval):
        raise UsageError("Give --do_train, --do_eval or both.")
    if flags.train_mode not in (None, "random_sorted"):
        warn("--train_mode has no effect: batches always hold like lengths, in random order.")
    test = _file(script, flags, "test" if flags.eval_test else "dev") if flags.do_eval else None
    if flags.do_train:
        _train(_TASKS[script], flags, _recipe_keys(script, flags))
    if test:
        _evaluate(script, flags, test)


def _parser() -> argparse.ArgumentParser:
    """The scripts use argparse, whose abbreviated flags therefore work here too."""
    command = argparse.ArgumentParser("spanwise spanbert", description=spanbert.__doc__)
    scripts = command.add_subparsers(dest="script", required=True)
    for script, own in _OWN.items():
        parser = scripts.add_parser(script)
        parser.add_argument("--model")
        parser.add_argument("--output_dir", type=Path, required=True)
        parser.add_argument("--learning_rate", type=float, help="by default the best of eight")
        for name, default in (_COMMON | own).items():
            parser.add_argument(f"--{name}", type=type(default), default=default)
        for name in _SWITCHES + _IDLE_SWITCHES:
            parser.add_argument(f"--{name}", action="store_true")
        for name in _IDLE_VALUES:
            parser.add_argument(f"--{name}", help="has no effect")
    return command


def _recipe_keys(script: Script, flags: argparse.Namespace) -> dict[str, Any]:
    task, accumulation = _TASKS[script], flags.gradient_accumulation_steps
    metrics, metric = _METRICS[task], getattr(flags, "eval_metric", "")
    if metric not in metrics:
        raise UsageError(f"--eval_metric is {metric!r}. Choose from: {', '.join(metrics)}.")
    if not flags.model:
        raise UsageError("Training needs --model, such as spanbert-base-cased.")
    owners = {"spanbert": "SpanBERT/", "bert": "google-bert/"}
    owner = "" if Path(flags.model).exists() else owners.get(flags.model.partition("-")[0], "")
    return {
        "base": owner + flags.model,
        "train": _file(script, flags, "train"),
        "dev": _file(script, flags, "dev") if flags.do_eval else None,
        "seed": flags.seed,
        "epochs": int(flags.num_train_epochs),
        "batch_size": flags.train_batch_size // max(accumulation, 1),
        "accumulation": accumulation,
        "warmup": flags.warmup_proportion,
        "eval_every": 1 / flags.eval_per_epoch if flags.eval_per_epoch > 1 else None,
        "select_by": metrics[metric],
        "encoder_dropout": 0.1,
        "freeze_embeddings": False,
        "device": "cpu" if flags.no_cuda else "auto",
        "precision": "auto" if flags.fp16 else "fp32",
        "model": _model_keys(script, flags),
    }


def _model_keys(script: Script, flags: argparse.Namespace) -> dict[str, Any]:
    model = {"window": flags.max_seq_length}
    if _TASKS[script] == "qa":
        model |= {"head": "span", "stride": flags.doc_stride}
        model |= {
            "longest_span": flags.max_answer_length,
            "question_pieces": flags.max_query_length,
        }
        model["abstains"] = flags.version_2_with_negative
    elif script == "tacred":
        model |= {"feature_mode": flags.feature_mode, "negative_label": flags.negative_label}
    return model


def _file(script: Script, flags: argparse.Namespace, split: str) -> Path:
    flag = f"{split}_file" if _TASKS[script] == "qa" else "data_dir"
    if not getattr(flags, flag):
        raise UsageError(f"Give --{flag}.")
    path = Path(getattr(flags, flag))
    if script == "tacred":
        path /= f"{split}.json"
    elif script == "glue":
        part = {"mnli-mm": "_mismatched"}.get(flags.eval_set.lower(), "_matched")
        is_mnli = flags.task_name.lower().startswith("mnli") and split != "train"
        path /= f"{split}{part * is_mnli}.tsv"
        if split == "test" and flags.eval_set.lower() == "ax":
            path = path.parent / "../diagnostic/diagnostic.tsv"
    packed = path.with_name(f"{path.name}.gz")
    return packed if packed.exists() and not path.exists() else path


def _train(task: str, flags: argparse.Namespace, keys: dict[str, Any]) -> None:
    """Without a rate, each of eight is trained beside the output folder, and the best is copied."""
    require_extra("train", "Training")
    from spanwise.formats.files import check_output, write_atomically
    from spanwise.learning import checkpoints
    from spanwise.runtime.folder import MANIFEST
    from spanwise.view.console import say

    def train(rate: float, folder: Path) -> dict[str, float]:
        rates: dict[str, Any] = {"encoder_lr": rate, "head_lr": rate}
        return spanwise.train(task, output=folder, overwrite=flags.overwrite, **rates, **keys)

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
    from spanwise.learning.hardware import choose_device
    from spanwise.runtime.conversion import foreign_checkpoint
    from spanwise.view.console import say

    output, reader = flags.output_dir, DatasetReader()
    with warnings.catch_warnings(action="ignore"):  # the task will read it again
        graded = all(item.graded for item in reader.read(data))
    with ExitStack() as stack:
        device = str(choose_device("cpu" if flags.no_cuda else "auto"))
        model, how = output, dict[str, Any](backend="torch", device=device)
        if checkpoint := foreign_checkpoint(output):
            if _TASKS[script] != "qa":
                raise UsageError(
                    f"{output} does not say which class each of its outputs is. Train from it, "
                    f"with --do_train --model {output} and another --output_dir."
                )
            options = _model_keys(script, flags)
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
