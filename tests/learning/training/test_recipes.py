import tomllib
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from spanwise import UsageError
from spanwise.learning.pretraining.options import PretrainingOptions
from spanwise.learning.tasks import task_named
from spanwise.learning.training.recipe import load_recipe, parse_section
from spanwise.learning.training.schedule import Schedule

RECIPES = sorted(Path(__file__).parents[3].glob("recipes/**/*.toml"))
RECIPES = [path for path in RECIPES if not {"reader_data", "claim_data"} & set(path.parts)]


def recipe_from(tmp_path, toml, **overrides):
    (tmp_path / "r.toml").write_text(toml)
    return load_recipe("graph", tmp_path / "r.toml", overrides)


@pytest.mark.parametrize("path", RECIPES, ids=lambda path: path.name)
def test_the_projects_recipes_are_valid_and_survive_saving(path, tmp_path):
    task = tomllib.loads(path.read_text("utf-8"))["task"]
    recipe = load_recipe(
        task, path, {"train": "a"} if "[[train]]" not in path.read_text("utf-8") else {}
    )
    schema = PretrainingOptions if task == "pretrain" else task_named(task).options
    parse_section(recipe.model, schema, path.name)
    (tmp_path / "saved.toml").write_text(recipe.to_toml(), "utf-8")
    assert load_recipe(task, tmp_path / "saved.toml", {}) == recipe


def test_overrides_win_and_leave_the_rest(tmp_path):
    toml = 'train = "a"\nepochs = 3\nseed = 5\n[model]\nwindow = 64\noverlap = 8'
    recipe = recipe_from(tmp_path, toml, epochs=4, seed=None, **{"model.window": 32})
    assert (recipe.epochs, recipe.seed, recipe.model) == (4, 5, {"window": 32, "overlap": 8})


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("epoch = 3", "unknown field `epoch`. Did you mean `epochs`"),
        ("epochs = 0", ">= 1 at `epochs`"),
        ('warmup = "some"', "expected `float`, got `str` at `warmup`"),
        ('[[train]]\npath = "a"\nrepat = 2', r"unknown field `repat` at `train\[0\]`"),
        ("epochs = ", "not valid TOML"),
        ('task = "qa"', "for the task 'qa'"),
        ("format = 2", "format 2.*Upgrade"),
    ],
)
def test_a_bad_recipe_is_refused_by_file_and_key(tmp_path, toml, cause):
    with pytest.raises(UsageError, match=rf"r\.toml: .*{cause}"):
        recipe_from(tmp_path, toml)


def schedule(lengths, sources=None, enough_steps=None, **settings):
    recipe = load_recipe("graph", None, {"train": "a", "batch_size": 4, **settings})
    return Schedule(lengths, sources or [0] * len(lengths), recipe, enough_steps=enough_steps)


def test_each_epoch_has_each_example_as_often_as_its_source_says():
    train = [{"path": "a", "last_epoch": 1}, {"path": "b", "repeat": 2}]
    plan = schedule([5] * 10, [0] * 7 + [1] * 3, train=train, epochs=2)
    steps = list(plan.steps())
    seen = [Counter(i for s in steps if s.epoch == e for i in s.examples) for e in (1, 2)]
    twice = dict.fromkeys([7, 8, 9], 2)
    assert seen == [dict.fromkeys(range(7), 1) | twice, twice]
    assert [step.number for step in steps if step.ends_epoch] == [4, plan.total_steps] == [4, 6]


def test_batches_hold_examples_of_like_length():
    lengths = np.random.default_rng(0).integers(10, 500, 800)
    padded = sum(4 * lengths[step.examples].max() for step in schedule(lengths, epochs=1).steps())
    assert padded < 1.03 * lengths.sum()


def test_the_rate_warms_up_and_decays():
    plan = schedule([5] * 4, max_steps=10, warmup=0.2)
    expected = [0.5, 1, 1, 7 / 8, 6 / 8, 5 / 8, 4 / 8, 3 / 8, 2 / 8, 1 / 8]
    assert [plan.rate(step.number) for step in plan.steps()] == expected


def test_a_share_of_a_source_takes_its_examples_in_turn():
    steps = list(schedule([5] * 400, train=[{"path": "a", "share": 0.25}], epochs=4).steps())
    assert Counter(i for step in steps for i in step.examples) == dict.fromkeys(range(400), 1)
    assert 70 < sum(len(step.examples) for step in steps if step.epoch == 1) < 130


def test_a_step_of_long_examples_is_smaller():
    lengths = np.array([10] * 8 + [60] * 4 + [200])
    steps = schedule(lengths, epochs=1, step_pieces=120).steps()
    assert sorted(len(step.examples) for step in steps) == [1, 2, 2, 4, 4]


@pytest.mark.parametrize(("examples", "epochs"), [(8, 10), (160, 5), (4000, 3)])
def test_a_default_run_is_shorter_on_larger_data(examples, epochs):
    assert schedule([5] * examples, enough_steps=200).total_steps == epochs * examples // 4


@pytest.mark.parametrize(
    ("examples", "changes", "steps"), [(16, {}, 200), (800, {}, 2400), (16, {"max_steps": 7}, 7)]
)
def test_a_short_run_goes_on_to_its_least_number_of_steps(examples, changes, steps):
    plan = schedule([5] * examples, epochs=12, min_steps=200, **changes)
    assert plan.total_steps == len(list(plan.steps())) == steps


def test_a_step_too_small_for_all_processes_is_refused():
    recipe = load_recipe("graph", None, {"train": "a", "step_size": 4})
    with pytest.raises(UsageError, match="leaves some of the 8 processes without an example"):
        Schedule([5] * 9, [0] * 9, recipe, processes=8)
