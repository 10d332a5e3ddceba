import json
import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.testing import assert_close

import spanwise
from spanwise import DataError, Document, Extractor, SpanwiseWarning, UsageError
from spanwise.formats.datasets.conll import write_conll
from spanwise.learning.backend import TorchBackend
from spanwise.learning.layers.coarse_to_fine import (
    AttendedSpans,
    FineScorer,
    Refiner,
    antecedent_loss,
)
from spanwise.learning.tasks.coref.task import CorefTask
from spanwise.learning.tasks.graph.task import GraphTask
from spanwise.learning.training.recipe import load_recipe
from spanwise.runtime.extraction import coref_predictor
from spanwise.runtime.folder import open_model

from helpers import assert_well_formed, chain_texts, marked, toy_story, write_jsonl

HEADS = {"hidden_width": 32, "longest_span": 3, "antecedents": 8, "order": 2}


@pytest.fixture(scope="module")
def stories(tmp_path_factory):
    path = tmp_path_factory.mktemp("stories") / "stories.conll"
    path.write_text("".join(write_conll(replace(toy_story(n), id=n)) for n in range(60)))
    return path


@pytest.fixture(scope="module")
def model(toy_recipe, stories):
    changes = {"train": stories, "dev": None, "model": HEADS, "epochs": 12, "export": "int8"}
    spanwise.train("coref", output=stories.parent / "model", **toy_recipe | changes)
    return stories.parent / "model"


@pytest.fixture
def start(toy_recipe, tmp_path):
    def build(documents, base=None, **options):
        path = write_jsonl(tmp_path / "data.jsonl", (d.to_dict() for d in documents))
        options = HEADS | {"dropout": 0.0} | options
        recipe = load_recipe("coref", None, {"train": path, "model": options})
        records = CorefTask.read(path, recipe.reader)
        torch.manual_seed(0)
        task = CorefTask.start(recipe, base or str(toy_recipe["base"]), records)
        return task, task.examples(records, recipe.train[0], np.random.default_rng(0))

    return build


def test_span_scores_equal_one_network_on_the_papers_span_vector():
    layer, states = AttendedSpans(6, 5, longest=4, dropout=0), torch.randn(9, 6)
    spans = torch.tensor([[0, 0, 0], [2, 5, 2], [7, 8, 1]])
    opens, closes, heads = layer.from_states.weight.chunk(3)
    weight = torch.cat([opens, closes, layer.from_width.weight, heads], dim=1)
    vectors, logits = layer.vectors(states, *spans.T), layer.logits(states, *spans.T)
    for index, (start, end, width) in enumerate(spans):
        inside = states[start : end + 1]
        head = layer.attend(inside)[:, 0].softmax(dim=0) @ inside
        vector = torch.cat([states[start], states[end], layer.widths(width), head])
        logit = layer.score(weight @ vector + layer.from_width.bias)
        assert_close(vectors[index], vector)
        assert_close(logits[index], (logit + layer.prior(layer.width_priors(width)))[0])


def test_fine_scores_equal_one_network_on_the_papers_pair_vector():
    layer, vectors = FineScorer(6, 5, n_genres=3, n_windows=2, dropout=0), torch.randn(4, 6)
    antecedent, *features = (torch.tensor([[value]]) for value in (1, 1, 2, 4, 7))
    tables = (layer.speakers, layer.genres, layer.distances, layer.windows)
    embedded = [table.weight[row] for table, row in zip(tables, (1, 2, 4, 1), strict=True)]
    pair = torch.cat([vectors[3], vectors[1], vectors[3] * vectors[1], *embedded])
    parts = (layer.from_anaphor, layer.from_antecedent, layer.from_product, layer.from_features)
    hidden = torch.cat([part.weight for part in parts], dim=1) @ pair + layer.from_anaphor.bias
    assert_close(layer(vectors, torch.tensor([3]), antecedent, *features)[0], layer.score(hidden))


def test_the_second_order_gates_the_expected_antecedent():
    layer, vectors = Refiner(6), torch.randn(3, 6)
    logits = torch.tensor([[math.log(3), -math.inf]])
    expected = (vectors[2] + 3 * vectors[0]) / 4
    gate = layer.gate(torch.cat([vectors[2], expected])).sigmoid()
    refined = layer(vectors, torch.tensor([2]), torch.tensor([[0, 1]]), logits)
    assert_close(refined[0], gate * expected + (1 - gate) * vectors[2])


def test_the_loss_is_the_marginal_likelihood_of_the_right_antecedents():
    logits = torch.tensor([[2.0, 3, 4], [1, 0, 0]]).log()
    right = torch.tensor([[True, False, True], [False, False, False]])
    assert_close(antecedent_loss(logits, right).item(), -math.log(6 / 10) - math.log(1 / 2))


@pytest.mark.parametrize("reach", [3900, 10])
def test_reading_a_window_at_a_time_equals_training_on_all_at_once(start, monkeypatch, reach):
    text = " ".join(toy_story(n).text for n in range(3))
    turns = [{"start": 0, "end": 90, "name": "Bo"}]
    document = replace(toy_story(0), text=text, meta={"speakers": turns, "genre": "talk"})
    task, [example] = start([document], window=32, windows=20, reach=reach, order=3)
    assert len(example.windows) > 3
    streamed, at_once = [], []
    link = coref_predictor._link

    def spy(found, new, choices, logits):
        streamed.extend(zip(choices, logits, strict=True))
        link(found, new, choices, logits)

    monkeypatch.setattr(coref_predictor, "_link", spy)
    coref_predictor.CorefPredictor(
        task.model.settings, task.tokenizer, TorchBackend(task.model)
    ).read(document)
    whole = task.model.antecedent_logits
    task.model.antecedent_logits = lambda *a, **k: at_once.append(whole(*a, **k)) or at_once[-1]
    with torch.no_grad():
        task.model(task.collate([example]))

    def possible(choices, logits):
        return {j: logit for j, logit in zip(choices, logits.tolist(), strict=True) if logit > -1e9}

    for one, other in zip(streamed, zip(*at_once[0], strict=True), strict=True):
        assert possible(*one) == pytest.approx(possible(*other), abs=1e-3)


def test_gradients_reach_every_weight(start):
    task, examples = start([toy_story(0), toy_story(1)])
    sum(task.model(task.collate(examples)).values()).backward()
    idle = [n for n, w in task.model.named_parameters() if w.grad is None or not w.grad.any()]
    assert set(idle) <= {"spans.attend.bias"}  # a softmax does not see it


@pytest.mark.parametrize("backend", ["onnx", "torch"])
def test_a_trained_model_reads_new_texts_of_any_length(model, backend):
    extractor, story = Extractor.load(model, backend=backend), toy_story(99)
    assert chain_texts(extractor.extract(story.text)) == chain_texts(story)
    assert extractor.extract("").entities == extractor.extract("Oslo").entities == []
    long = extractor.extract((story.text + " ") * 20)
    assert_well_formed(long, flat_names=False)
    assert max(m.start for e in long.entities for m in e.mentions) > 19 * len(story.text)
    with pytest.warns(SpanwiseWarning, match="`speakers` is not a list"):
        extractor.extract(Document(story.text, meta={"speakers": "Bo"}))


def test_predict_and_score_give_what_evaluate_gives(cli, model, stories, tmp_path):
    evaluated = json.loads(cli("evaluate", model, stories).out)
    cli("predict", model, stories, "-o", tmp_path / "out.conll")
    assert json.loads(cli("score", "coref", stories, tmp_path / "out.conll").out) == evaluated
    assert evaluated["coref_f1"] > 90


def test_singletons_are_learned_where_the_data_has_them(start, toy_recipe, tmp_path):
    assert not start([toy_story(0)])[0].model.settings.singletons
    story = marked("[0 Ana Berg] saw [1 Oslo]. [0 She] was born.")
    with pytest.raises(UsageError, match="mention_weight"):
        start([story], mention_weight=0)
    path = write_jsonl(tmp_path / "one.jsonl", [story.to_dict()] * 8)
    changes = {"train": path, "dev": None, "model": HEADS, "epochs": 40, "eval_every": 99}
    with pytest.warns(SpanwiseWarning, match="one text"):
        spanwise.train("coref", output=tmp_path / "model", **toy_recipe | changes)
    found = Extractor.load(tmp_path / "model", backend="torch").extract(story.text)
    assert chain_texts(found) == [["Ana Berg", "She"], ["Oslo"]]


def test_further_training_keeps_the_weights_and_adds_genres(start, model):
    task, _ = start([replace(toy_story(0), meta={"genre": "talk"})], base=open_model(model))
    assert task.model.settings.genres == ["talk"]
    assert task.continues(open_model(model))
    for name, old in CorefTask.load(open_model(model)).model.state_dict().items():
        assert torch.equal(task.model.state_dict()[name][: len(old)], old)
    with pytest.raises(UsageError, match="cannot change"):
        start([toy_story(0)], base=open_model(model), order=1)


def test_a_model_of_another_task_lends_its_encoder(start):
    task, _ = start([toy_story(0)], base=open_model("graph-en"))
    lender = GraphTask.load(open_model("graph-en"))
    assert_close(task.model.encoder.state_dict(), lender.model.encoder.state_dict())
    assert not task.continues(open_model("graph-en"))


def test_data_that_cannot_teach_chains_is_refused_or_counted(start):
    with pytest.raises(DataError, match=r"line 1: .*no `entities`"):
        start([Document("Oslo", unlabelled=frozenset(["entities"]))])
    with pytest.warns(SpanwiseWarning, match="more than 3 words .*: 1"):
        start([marked("[0 The man in Oslo] works. [0 He] was born.")])
