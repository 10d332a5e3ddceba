import json
import os
import signal
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file

import spanwise
from spanwise import DataError, ModelError, SpanwiseWarning, UsageError
from spanwise.learning.tasks.graph.task import GraphTask
from spanwise.learning.training.recipe import load_recipe

from helpers import TINY_HEADS, run_on_two_processes, save_tiny_encoder, toy_document, write_jsonl

NO_DROPOUT = TINY_HEADS | {"dropout": 0.0}


@pytest.fixture
def train(toy_recipe, tmp_path):
    def run(name="model", **changes):
        spanwise.train("graph", output=tmp_path / name, **toy_recipe | changes)
        return tmp_path / name

    return run


@pytest.fixture
def command(toy_recipe, tmp_path):
    """The arguments that give the same run as `train`, in another process."""

    def build(name, **changes):
        recipe = tmp_path / f"{name}.toml"
        recipe.write_text(load_recipe("graph", None, toy_recipe | changes).to_toml())
        return ["-m", "spanwise", "train", "graph", "--config", recipe, "-o", tmp_path / name]

    return build


def weights(folder):
    return load_file(folder / "model.safetensors")


def log(folder, split):
    entries = map(json.loads, (folder / "metrics.jsonl").read_text().splitlines())
    return [entry for entry in entries if entry["split"] == split]


def test_a_killed_run_resumes_to_the_same_weights(train, command, tmp_path, capsys):
    settings = {"max_steps": 150, "checkpoint_every": 1, "encoder_dropout": 0.1, "eval_every": 20}
    process = subprocess.Popen([sys.executable, *command("killed", **settings)])
    journal = tmp_path / "killed" / "metrics.jsonl"
    try:
        while not (journal.exists() and '"step": 40' in journal.read_text()):
            assert process.poll() is None
            time.sleep(0.01)
    finally:
        process.kill()
    assert process.wait() == -signal.SIGKILL

    settings["checkpoint_every"] = 1000
    resumed, unbroken = train("killed", **settings), train("unbroken", **settings)
    assert "Resuming after step" in capsys.readouterr().err
    torch.testing.assert_close(weights(resumed), weights(unbroken), rtol=0, atol=0)
    assert log(resumed, "dev") == log(unbroken, "dev")
    assert sorted(os.listdir(resumed)) == sorted(os.listdir(unbroken))


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_a_spent_time_budget_leaves_a_model_and_a_run_that_goes_on(train, precision):
    for _ in range(2):  # the second call finds the budget spent
        stopped = train(max_steps=6, max_minutes=1e-9, precision=precision)
        assert [entry["step"] for entry in log(stopped, "train")] == [1]
    spanwise.Extractor.load(stopped, backend="torch")

    with pytest.raises(UsageError, match="unfinished run that differs in: head_lr, model"):
        train(max_steps=6, head_lr=0.1, model=NO_DROPOUT)
    resumed = train(max_steps=6, precision=precision, overwrite=True)
    assert [entry["step"] for entry in log(resumed, "train")] == [1, 6]
    unbroken = train("unbroken", max_steps=6, precision=precision)
    torch.testing.assert_close(weights(resumed), weights(unbroken), rtol=0, atol=0)


def test_changed_data_or_a_damaged_checkpoint_is_not_resumed(train, tmp_path):
    data = write_jsonl(tmp_path / "train.jsonl", map(toy_document, range(8)))
    folder = train(train=data, max_steps=6, max_minutes=1e-9)
    write_jsonl(data, map(toy_document, range(1, 9)))
    with pytest.raises(UsageError, match="differs in: data"):
        train(train=data, max_steps=6)
    [checkpoint] = folder.glob("*/latest.safetensors")
    checkpoint.write_bytes(checkpoint.read_bytes()[:-50])
    with pytest.raises(ModelError, match=r"latest\.safetensors is damaged"):
        train(train=data, max_steps=6)
    assert log(train(train=data, max_steps=2, overwrite=True), "dev")[-1]["step"] == 2


def assert_same_updates(one, other):
    """Adam magnifies rounding in gradients near zero, so compare the losses that follow."""
    for a, b in zip(log(one, "train"), log(other, "train"), strict=True):
        losses = [name for name in a if name.endswith("loss")]
        assert [a[name] for name in losses] == pytest.approx([b[name] for name in losses], rel=1e-3)


def test_accumulation_equals_a_larger_batch(train):
    settings = {"max_steps": 5, "log_every": 1, "model": NO_DROPOUT}
    accumulated = train("accumulated", batch_size=1, accumulation=4, **settings)
    assert_same_updates(accumulated, train(batch_size=4, **settings))


# The command, where the earliest weights are the best, and each process notes its work on dev.
WATCHED = """
import json, os, pathlib
from spanwise.cli.app import main
from spanwise.learning.tasks.graph.task import GraphTask
from spanwise.runtime.extraction.graph_predictor import GraphPredictor

validate, read, falling, notes = GraphTask.validate, GraphPredictor.read, iter(range(0, -9, -1)), []

def noted_validate(task, records):
    notes.append({"weights": sum(w.sum().item() for w in task.model.parameters()), "texts": 0})
    scores = validate(task, records)
    pathlib.Path(__file__).with_name(os.environ["RANK"]).write_text(json.dumps(notes))
    return scores

def noted_read(*arguments, **keywords):
    notes[-1]["texts"] += 1
    return read(*arguments, **keywords)

GraphTask.validate, GraphPredictor.read = noted_validate, noted_read
GraphTask.selection_score = lambda *_: next(falling)
main()
"""


def test_two_processes_equal_one_and_share_dev(train, command, tmp_path):
    settings = {"max_steps": 5, "log_every": 1, "eval_every": 3, "model": NO_DROPOUT}
    (tmp_path / "watched.py").write_text(WATCHED)
    run_on_two_processes([tmp_path / "watched.py", *command("two", batch_size=2, **settings)[2:]])
    one = train(batch_size=4, **settings)
    assert_same_updates(tmp_path / "two", one)
    for shared, alone in zip(log(tmp_path / "two", "dev"), log(one, "dev"), strict=True):
        assert shared == pytest.approx(alone, abs=1)

    first, second = (json.loads((tmp_path / rank).read_text()) for rank in "01")
    at_step_3, at_step_5, at_the_end = second
    assert first == second
    assert at_the_end == at_step_3 != at_step_5
    assert at_the_end["texts"] == 4  # of 8


def test_a_step_size_holds_whatever_the_batch_size(train):
    settings = {"max_steps": 3, "log_every": 1, "model": NO_DROPOUT}
    uneven = train("uneven", batch_size=2, step_size=5, **settings)
    assert_same_updates(uneven, train(batch_size=5, **settings))


def test_the_encoder_and_the_heads_have_their_own_rates(train, toy_recipe):
    base = weights(toy_recipe["base"])
    name = "encoder.layer.0.output.dense.weight"
    still, moved = (weights(train(str(lr), max_steps=2, encoder_lr=lr)) for lr in (0.0, 0.01))
    assert torch.equal(still[f"encoder.transformer.{name}"], base[name])
    assert not torch.equal(moved[f"encoder.transformer.{name}"], base[name])
    assert still["encoder.cases.weight"].any()


def test_frozen_layers_stay_as_they_were(train, tmp_path):
    base = save_tiny_encoder(tmp_path / "deep", num_hidden_layers=2)
    before, after = weights(base), weights(train(base=base, freeze_layers=1, max_steps=2))
    kept = {
        n for n, w in before.items() if torch.equal(after.get(f"encoder.transformer.{n}", w), w)
    }
    assert kept == {name for name in before if "layer.1." not in name}
    with pytest.raises(UsageError, match="has 2 layers"):
        train("other", base=base, freeze_layers=3)


def test_the_best_weights_are_kept_and_patience_ends_the_run(train, monkeypatch):
    scores, snapshots = iter([10, 30, 20, 25, 30]), []

    def scripted(task, _):
        snapshots.append({name: w.clone() for name, w in task.model.state_dict().items()})
        return {"relation_f1": next(scores)}

    monkeypatch.setattr(GraphTask, "validate", scripted)
    folder = train(max_steps=50, eval_every=2, patience=2)
    assert [entry["step"] for entry in log(folder, "dev")] == [2, 4, 6, 8]
    torch.testing.assert_close(weights(folder), snapshots[1], rtol=0, atol=0)


def test_a_pause_does_not_take_part_in_choosing_the_best(train, monkeypatch):
    monkeypatch.setattr(GraphTask, "validate", lambda *_: {"relation_f1": 99})
    train(max_steps=6, eval_every=2, patience=1, max_minutes=1e-9)
    scores = iter([10, 20, 30, 30])
    monkeypatch.setattr(GraphTask, "validate", lambda *_: {"relation_f1": next(scores)})
    assert "step 6 of 6" in (train(max_steps=6, eval_every=2, patience=1) / "README.md").read_text()


def test_tensorboard_gets_the_logged_values(train):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    folder = train(max_steps=2, tensorboard=True)
    [event] = EventAccumulator(str(folder / "tensorboard")).Reload().Scalars("train/loss")
    assert event.value == pytest.approx(log(folder, "train")[0]["loss"])


def test_divergence_is_an_error(train):
    with pytest.raises(UsageError, match="diverged"):
        train(max_steps=9, head_lr=1e30, warmup=0.0)


@pytest.mark.parametrize(("size", "kept", "held"), [(2, 1, "1 record"), (30, 27, "3 records")])
def test_without_dev_data_a_share_is_held_out(train, tmp_path, size, kept, held):
    data = write_jsonl(tmp_path / "small.jsonl", map(toy_document, range(size)))
    card = (train(train=data, dev=None, max_steps=1) / "README.md").read_text()
    assert f"training, {kept} record" in card
    assert f"on {held} from a held-out share" in card


def test_with_no_dev_share_all_is_trained_on_and_the_last_weights_are_kept(train, monkeypatch):
    falling = iter(range(90, 0, -1))
    monkeypatch.setattr(GraphTask, "validate", lambda *_: {"relation_f1": next(falling)})
    changes = {"dev": None, "dev_share": 0.0, "select_by": "relation_f1", "eval_every": 1}
    card = (train(max_steps=2, **changes) / "README.md").read_text()
    assert "training, 60 records" in card
    assert "those of step 2 of 2" in card
    assert "records from the training data itself" in card


def test_dev_texts_that_are_trained_on_are_reported(train, toy_recipe):
    with pytest.warns(SpanwiseWarning, match="60 dev texts are training texts too"):
        train(dev=toy_recipe["train"], max_steps=1)


def test_bad_data_is_refused_before_the_base_or_the_output_is_touched(train, tmp_path):
    data = write_jsonl(tmp_path / "bad.jsonl", [toy_document(0), toy_document(1) | {"text": "A"}])
    with pytest.raises(DataError, match=r"bad\.jsonl, line 2: .*runs past the text"):
        train(train=data, base=tmp_path / "no-such-encoder")
    assert not (tmp_path / "model").exists()


def test_nothing_in_the_output_folder_is_replaced_unasked(train, tmp_path):
    train(max_steps=1)
    with pytest.raises(UsageError, match="already holds a finished run"):
        train(max_steps=1)
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "README.md").write_text("mine")
    with pytest.raises(UsageError, match="holds other files"):
        train("notes", max_steps=1, overwrite=True)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"model": {"windw": 32}}, "Did you mean `window`"),
        ({"model": {"window": 128}}, "the encoder reads 64"),
        ({"select_by": "accuracy"}, "Choose from: .*relation_f1"),
        ({"precision": "fp16"}, "fp16 needs a CUDA device"),
    ],
)
def test_wrong_settings_are_refused(train, changes, cause):
    with pytest.raises(UsageError, match=cause):
        train(**changes)


@pytest.mark.parametrize(("changes", "kept"), [({}, 1), ({"dev": None}, 3)])
def test_a_handful_of_held_out_texts_chooses_no_weights(train, monkeypatch, changes, kept):
    falling = iter(range(90, 0, -1))
    monkeypatch.setattr(GraphTask, "validate", lambda *_: {"relation_f1": next(falling)})
    card = (train(max_steps=3, eval_every=1, **changes) / "README.md").read_text()
    assert f"those of step {kept} of 3" in card
