import json
import random
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import spanwise
from spanwise import ModelError, Reader
from spanwise.decoding.answer_parts import best_tagging, best_windows, tagged_runs, unlike
from spanwise.decoding.matches import Match
from spanwise.formats.datasets import DatasetReader
from spanwise.learning.tasks.qa.examples import QaExample, right_taggings
from spanwise.learning.tasks.qa.task import QaTask
from spanwise.learning.training.recipe import DataSource, Recipe
from spanwise.text.windows import Window

from helpers import FIRMS, TOWNS, write_jsonl

pytestmark = pytest.mark.filterwarnings("ignore:.*has no ONNX graphs")

ONE, TWO = "Berg never saw Nova Labs in Oslo.", "Lund saw Lima, works for Acme Mills, saw Cork."


def article(seed):
    """In Quoref's shape. The answer is every town of the text."""
    rng = random.Random(seed)
    towns = rng.sample(TOWNS, 1 + seed % 2)
    clauses = [f"saw {town}" for town in towns] + [f"works for {rng.choice(FIRMS)}"]
    rng.shuffle(clauses)
    text = f"Berg {', '.join(clauses)}."
    answers = [{"text": town, "answer_start": text.index(town)} for town in towns]
    asked = [{"question": "Saw?", "id": f"q{seed}", "answers": answers}]
    return {"paragraphs": [{"context": text, "context_id": str(seed), "qas": asked}]}


@pytest.fixture(scope="module")
def quoref(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quoref")
    return write_jsonl(folder / "quoref.json", [{"data": list(map(article, range(80)))}])


@pytest.fixture(scope="module", params=["count", "tags"])
def several(request, toy_recipe, quoref, tmp_path_factory):
    folder = tmp_path_factory.mktemp("qa") / request.param
    own = {"train": quoref, "dev": [], "epochs": 10, "export": "int8", "eval_every": 1000}
    model = {"head": request.param, "longest_span": 2}
    spanwise.train("qa", output=folder, **toy_recipe | own | {"model": model})
    return folder


def spans_of(answer):
    return [span.text for span in (answer, *answer.parts)]


def test_an_answer_has_as_many_parts_as_the_text_gives(several, cli):
    reader = Reader.load(several)
    assert spans_of(*reader.ask("Saw?", TWO)) == ["Lima", "Cork"]
    assert spans_of(*reader.ask("Saw?", "Berg works for Nova Labs, saw Oslo.")) == ["Oslo"]
    assert reader.ask("Saw?", " ") == []
    [written] = json.loads(cli("ask", "Saw?", "-", "--model", several, stdin=TWO.encode()).out)[
        "answers"
    ]
    assert written["parts"] == [{"start": 41, "end": 45, "text": "Cork"}]
    with pytest.raises(ModelError, match="only answers questions"):
        reader.find(TWO, ["town"])


def test_a_submission_scores_as_evaluate_does(several, quoref, cli, tmp_path):
    cli("predict", several, quoref, "-o", tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_text())["q0"] in ([town] for town in TOWNS)
    scored = json.loads(cli("score", "quoref", quoref, tmp_path / "out.json").out)
    assert scored == pytest.approx(json.loads(cli("evaluate", several, quoref).out), abs=0.01)
    assert scored["multi_span_f1"] > 90


def test_the_null_threshold_is_tuned_on_dev_and_saved(toy_recipe, tmp_path):
    def record(seed):
        text = article(2 * seed)["paragraphs"][0]["context"]
        town = [town for town in TOWNS if town in text]
        asked = [{"question": "Saw?", "answers": town}, {"question": "Born?", "answers": []}]
        return {"text": "a " * (seed % 35) + text, "questions": asked}

    own = {
        "train": write_jsonl(tmp_path / "a.jsonl", map(record, range(70))),
        "dev": [],
        "dev_share": 0.4,
    }
    own |= {"epochs": 12, "eval_every": 1000, "model": {"window": 32, "stride": 12}}
    assert spanwise.train("qa", output=tmp_path / "m", **toy_recipe | own)["f1"] > 95
    assert json.loads((tmp_path / "m/spanwise.json").read_text())["settings"]["min_margin"] != -1
    reader, text = Reader.load(tmp_path / "m"), "a " * 60 + "Berg saw Oslo, works for Nova Labs."
    assert [answer.text for answer in reader.ask("Saw?", text)] == ["Oslo"]
    assert reader.ask("Born?", ONE) == []
    found = reader.ask("Born?", text, always_answer=True, top=3)
    assert [a.score for a in found] == sorted((a.score for a in found), reverse=True) != []


@pytest.mark.filterwarnings("ignore:.*only the first span")
@pytest.mark.parametrize("head", ["span", "count", "tags"])
def test_a_batchs_loss_equals_a_loop_over_its_unpadded_windows(head, toy_recipe, quoref):
    records = QaTask.read(quoref, DatasetReader())[:6]
    options = {"head": head, "window": 16, "tags": "bio"}
    task = QaTask.start(Recipe(task="qa", model=options), str(toy_recipe["base"]), records)
    examples = task.examples(records, DataSource(path="q"), np.random.default_rng(0))
    model, expected = task.model.eval(), 0
    assert {len(example.parts) for example in examples} >= {0, 1}
    for example in examples:
        inputs = {name: torch.tensor(row)[None] for name, row in example.inputs.items()}
        states = model.encoder(
            inputs["piece_ids"], inputs["piece_cases"], None, inputs["piece_segments"]
        )
        cells = [part[0] for part in example.parts]
        if head == "tags":
            scores = model.head.tagger(states[0]).log_softmax(-1)
            for subword in range(example.inputs["first_pieces"][0], len(scores) - 1):
                tag = max([0, *(1 + (subword == a) for a, b in cells if a <= subword <= b)])
                expected -= scores[subword, tag]
            continue
        if head == "count":
            states = model.head.coref_layer(states)
            expected -= model.head.qa_classifier(states[0, 0]).log_softmax(0)[len(cells)]
        scores = model.head.qa_outputs(states[0]).log_softmax(0)
        for first, last in cells or [(0, 0)]:
            expected -= (scores[first, 0] + scores[last, 1]) / (2 if head == "span" else 1)
    assert model(task.collate(examples))["answer"].item() == pytest.approx(
        expected.item(), rel=1e-4
    )


def taggings_of(parts, n_subwords, n_tags):
    inputs = {"first_pieces": np.array([0]), "last_pieces": np.array([n_subwords - 1])}
    return {"".join(map(str, row)) for row in right_taggings(QaExample(inputs, parts), n_tags)}


def test_a_right_tagging_marks_some_occurrence_of_every_part():
    parts = [[(0, 0), (4, 4)], [(1, 2)]]
    assert taggings_of(parts, 5, 2) == {"11100", "01101", "11101"}
    assert taggings_of(parts, 5, 3) == {"22100", "02102", "22102"}
    assert taggings_of([], 3, 2) == {"000"}
    assert taggings_of([[(n, n) for n in range(10)]], 10, 2) == {"1" * 10}


@given(st.integers(1, 5), st.integers(2, 3), st.integers(0, 9999))
def test_viterbi_finds_the_best_tagging_that_marks_something(length, n_tags, seed):
    scores = np.random.default_rng(seed).normal(size=(length, n_tags)) + np.eye(n_tags)[0]

    def allowed(tags):
        steps = zip((0, *tags), tags, strict=False)
        return any(tags) and (n_tags == 2 or (0, 1) not in steps)

    paths = filter(allowed, product(range(n_tags), repeat=length))
    assert tuple(best_tagging(scores)) == max(paths, key=lambda p: scores[range(length), p].sum())


def test_a_beginning_parts_two_spans():
    assert tagged_runs(np.array([2, 1, 2, 0, 0, 2])) == [(0, 1), (2, 2), (5, 5)]
    assert tagged_runs(np.array([1, 1, 1, 0, 1])) == [(0, 2), (4, 4)]


def test_a_word_belongs_to_the_window_that_has_it_furthest_from_an_edge():
    windows = [Window(0, 0, 5, 5), Window(3, 5, 8, 8), Window(6, 8, 9, 9)]
    assert best_windows(windows).tolist() == [0, 0, 0, 0, 1, 1, 1, 2, 2]


def test_no_part_overlaps_or_repeats_another():
    words = "ana berg met berg and anabel lund".split()
    ranked = [Match(a, b, 0, 0) for a, b in [(0, 1), (1, 2), (3, 3), (5, 5), (6, 6)]]
    kept = unlike(ranked, lambda match: tuple(words[match.first : match.last + 1]), 2)
    assert kept == [ranked[0], ranked[3]]


def test_a_test_file_is_predicted_and_never_trained_on(several, cli, tmp_path):
    hidden = article(1)
    del hidden["paragraphs"][0]["qas"][0]["answers"]
    path = write_jsonl(tmp_path / "test.json", [{"data": [hidden]}])
    assert "no label or `answers`" in cli("evaluate", several, path).err
    cli("predict", several, path, "-o", tmp_path / "out.json")
    assert len(json.loads((tmp_path / "out.json").read_text())["q1"]) == 2
