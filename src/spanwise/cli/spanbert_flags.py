"""The flags of SpanBERT's four scripts, as a map onto recipe keys."""

import argparse
from pathlib import Path
from typing import Any, Literal

from spanwise.errors import UsageError
from spanwise.limits import MAX_UNPACKED_MB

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
_MRQA_UNPACKED_MB = 10_000  # its training files unpack to gigabytes, and are streamed
_SWITCHES = "do_train do_eval eval_test no_cuda fp16 overwrite version_2_with_negative".split()
# These change no result here. docs/tasks.md says why.
_IDLE_SWITCHES = "do_lower_case verbose_logging".split()
_IDLE_VALUES = "eval_batch_size loss_scale n_best_size cache_dir train_mode".split()

TASKS = {"squad": "qa", "mrqa": "qa", "tacred": "sentence-relations", "glue": "glue"}
_METRICS = {
    "qa": {"f1": "f1", "best_f1": "f1", "exact": "exact_match", "best_exact": "exact_match"},
    "sentence-relations": {name: f"relation_{name}" for name in ("f1", "precision", "recall")},
    "glue": {"": "glue_score"},
}


def flag_parser(description: str | None) -> argparse.ArgumentParser:
    """The scripts use argparse, whose abbreviated flags therefore work here too."""
    command = argparse.ArgumentParser("spanwise spanbert", description=description)
    scripts = command.add_subparsers(dest="script", required=True)
    for script, own in _OWN.items():
        parser = scripts.add_parser(script)
        parser.add_argument("--model")
        parser.add_argument("--output_dir", type=Path, required=True)
        parser.add_argument("--learning_rate", type=float, help="by default the best of eight")
        most = _MRQA_UNPACKED_MB if script == "mrqa" else MAX_UNPACKED_MB
        parser.add_argument("--max-unpacked-mb", type=int, default=most)
        for name, default in (_COMMON | own).items():
            parser.add_argument(f"--{name}", type=type(default), default=default)
        for name in _SWITCHES + _IDLE_SWITCHES:
            parser.add_argument(f"--{name}", action="store_true")
        for name in _IDLE_VALUES:
            parser.add_argument(f"--{name}", help="has no effect")
    return command


def recipe_keys(script: Script, flags: argparse.Namespace) -> dict[str, Any]:
    task, accumulation = TASKS[script], flags.gradient_accumulation_steps
    metrics, metric = _METRICS[task], getattr(flags, "eval_metric", "")
    if metric not in metrics:
        raise UsageError(f"--eval_metric is {metric!r}. Choose from: {', '.join(metrics)}.")
    if not flags.model:
        raise UsageError("Training needs --model, such as spanbert-base-cased.")
    owners = {"spanbert": "SpanBERT/", "bert": "google-bert/"}
    owner = "" if Path(flags.model).exists() else owners.get(flags.model.partition("-")[0], "")
    return {
        "base": owner + flags.model,
        "train": data_file(script, flags, "train"),
        "dev": data_file(script, flags, "dev") if flags.do_eval else None,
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
        "model": model_keys(script, flags),
    }


def model_keys(script: Script, flags: argparse.Namespace) -> dict[str, Any]:
    model = {"window": flags.max_seq_length}
    if TASKS[script] == "qa":
        model |= {"head": "span", "stride": flags.doc_stride}
        model |= {
            "longest_span": flags.max_answer_length,
            "question_pieces": flags.max_query_length,
        }
        model["abstains"] = flags.version_2_with_negative
    elif script == "tacred":
        model |= {"feature_mode": flags.feature_mode, "negative_label": flags.negative_label}
    return model


def data_file(script: Script, flags: argparse.Namespace, split: str) -> Path:
    flag = f"{split}_file" if TASKS[script] == "qa" else "data_dir"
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
