"""Training data that is larger than memory, and dev data that several processes share."""

import gc
import gzip
import json
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spanwise
from spanwise.learning.tasks import task_named
from spanwise.learning.training import spool
from spanwise.learning.training.data import read_data
from spanwise.learning.training.recipe import load_recipe
from spanwise.learning.training.sharing import Sharing
from spanwise.learning.training.spool import Joined, Spool


def write_mrqa(path, count, padding=""):
    def passage(number):
        answer = {"text": "Oslo", "char_spans": [[0, 3]]}
        asked = {"qid": str(number), "question": "Where?", "detected_answers": [answer]}
        text = f"Oslo, {number}. " + "Berg works for Nova Labs. " * 20
        return {"context": text + padding, "qas": [asked | {"answers": ["Oslo"]}]}

    with gzip.open(path, "wt", compresslevel=1) as out:
        for record in [{"header": {"dataset": "toy"}}, *map(passage, range(count))]:
            out.write(json.dumps(record) + "\n")
    return path


@settings(max_examples=25)
@given(st.lists(st.lists(st.integers(), max_size=4), max_size=4), st.slices(16))
def test_spools_and_their_join_act_as_lists(parts, some):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spool, "_IN_MEMORY_BYTES", 50)
        joined = Joined([Spool(iter(part)) for part in parts])
    flat = [item for part in parts for item in part]
    assert (len(joined), list(joined), joined[some]) == (len(flat), flat, flat[some])
    assert [joined[index] for index in range(-len(flat), 0)] == flat


@given(st.integers(0, 9), st.integers(2, 4))
def test_each_process_does_its_share_and_gets_all_results_in_order(count, processes):
    items, shares = list(range(count)), []

    def done_by(rank, gather):
        done = []
        sharing = Sharing(1, rank, processes, gather)
        return sharing.map(lambda item: done.append(item) or -item, items), done

    for rank in range(processes):  # a first round collects what each has to give
        done_by(rank, lambda own: shares.extend(own) or [items] * processes)
    results, done = zip(*(done_by(r, lambda _: shares) for r in range(processes)), strict=True)
    assert list(results) == [[-item for item in items]] * processes
    assert sorted(item for own in done for item in own) == items
    assert max(map(len, done)) - min(map(len, done)) <= 1


@pytest.mark.parametrize("name", ["qa", "reader"])
def test_ten_times_the_data_is_prepared_in_the_same_memory(name, toy_recipe, tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "_IN_MEMORY_BYTES", 1)
    kind, dev = task_named(name), write_mrqa(tmp_path / "dev.jsonl.gz", 1, "?")
    task = kind.start(load_recipe(name, None, {"train": dev}), str(toy_recipe["base"]), [])

    def used_bytes(count):
        path = write_mrqa(tmp_path / "train.jsonl.gz", count, " " * 20_000)
        recipe = load_recipe(name, None, {"train": path, "dev": dev})
        tracemalloc.start()
        try:
            [records] = read_data(kind, recipe, tmp_path).train
            examples = task.examples(records, recipe.train[0], np.random.default_rng(0))
            assert len(examples) > count
            gc.collect()  # empties Python's lists of spare tuples
            return tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()

    used_bytes(1)  # fills the caches
    kept, peak = np.subtract(used_bytes(40), used_bytes(4))
    assert kept < 100_000  # the windows of the 36 more passages take about 400 kB
    assert peak < 300_000  # and their texts 740 kB


def test_spanberts_mrqa_takes_large_files_and_the_flag_that_its_refusal_names(
    toy_recipe, cli, tmp_path, monkeypatch
):
    large = write_mrqa(tmp_path / "large.jsonl.gz", 2, " " * 600_000)
    flags = ["spanbert", "mrqa", "--do_train", "--train_file", large, "--dev_file", large]
    flags += [
        "--model",
        toy_recipe["base"],
        "--learning_rate",
        1e-5,
        "--output_dir",
        tmp_path / "m",
    ]
    refused = cli(*flags, "--max-unpacked-mb", 1)
    assert (refused.status, "--max-unpacked-mb" in refused.err) == (1, True)
    assert "large.jsonl.gz" in refused.err

    limits = []
    monkeypatch.setattr(spanwise, "train", lambda _, **keys: limits.append(keys["max_unpacked_mb"]))
    cli(*flags)
    assert limits[0] > 2_000  # TriviaQA unpacks to about 1,000 MB
