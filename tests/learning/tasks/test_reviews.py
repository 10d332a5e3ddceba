"""Corrected documents teach and score only what a person has judged."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from spanwise import SpanwiseWarning
from spanwise.formats.datasets import DatasetReader
from spanwise.learning.tasks.graph.task import GraphTask
from spanwise.learning.tasks.relations.task import RelationsTask
from spanwise.learning.training.recipe import load_recipe
from spanwise.metrics.graph import score_graphs

from helpers import TINY_HEADS, toy_document, write_jsonl

pytestmark = pytest.mark.filterwarnings("ignore:.*not marked complete")

PLAIN = toy_document(0)
FIRST, SECOND = (relation | {"score": 0.3} for relation in PLAIN["relations"])
ACCEPTED = FIRST | {"review": "accepted"}
UNMIXED = TINY_HEADS | {"joined": 0.0, "excerpts": 0.0}
HEADS = [
    (GraphTask, "graph", UNMIXED | {"soft_labels": True}),
    (GraphTask, "graph", UNMIXED | {"setting": "joint"}),
    (GraphTask, "graph", UNMIXED | {"setting": "joint-m", "biaffine_width": 16}),
    (RelationsTask, "relations", {"head": "atlop", "pair_width": 32}),
    (RelationsTask, "relations", {"head": "corefbert", "negatives": 0}),
]


def read(tmp_path, *records):
    return GraphTask.read(write_jsonl(tmp_path / "data.jsonl", records), DatasetReader())


@pytest.mark.parametrize(("kind", "name", "model"), HEADS)
def test_only_judged_relations_enter_the_loss(toy_recipe, tmp_path, kind, name, model):
    recipe = load_recipe(name, None, {"train": "data.jsonl", "model": model})
    torch.manual_seed(0)
    task = kind.start(recipe, str(toy_recipe["base"]), read(tmp_path, PLAIN))
    task.model.eval()

    def loss(**changes):
        random = np.random.default_rng(0)
        [example] = task.examples(read(tmp_path, PLAIN | changes), recipe.train[0], random)
        return task.model(task.collate([task.augment(example, random)]))["relation"].item()

    only_accepted = loss(relations=[ACCEPTED])
    assert loss(relations=[ACCEPTED, SECOND]) == only_accepted
    assert loss(relations=[ACCEPTED], rejected=[SECOND]) > only_accepted
    all_false = loss(relations=[ACCEPTED], complete=True)
    assert only_accepted < loss(relations=[ACCEPTED, SECOND], complete=True) < all_false
    assert all_false == loss(relations=[FIRST | {"score": None}])  # as plain labels would be


def test_an_untouched_document_of_a_reviewed_file_teaches_no_relations(tmp_path):
    untouched, written = PLAIN | {"relations": [FIRST]}, toy_document(1)
    with pytest.warns(SpanwiseWarning, match="3 of the 3 documents are not marked complete"):
        documents = read(tmp_path, PLAIN | {"relations": [ACCEPTED]}, untouched, written)
    assert [document.unlabelled for document in documents] == [set(), {"relations"}, set()]
    assert read(tmp_path, untouched)[0].unlabelled == set()


@pytest.mark.parametrize(
    ("changes", "precision"),
    [
        ({"relations": [ACCEPTED]}, 100),
        ({"relations": [ACCEPTED], "rejected": [SECOND]}, 50),
        ({"relations": [ACCEPTED, SECOND], "complete": True}, 50),
        ({"relations": [ACCEPTED], "complete": True}, 100 / 3),
    ],
)
def test_only_judged_relations_enter_the_scores(tmp_path, changes, precision):
    [gold], [found] = read(tmp_path, PLAIN | changes), read(tmp_path, PLAIN)
    reverse = replace(found.relations[0], head=FIRST["tail"], tail=FIRST["head"])
    scores = score_graphs([(gold, replace(found, relations=[*found.relations, reverse]))])
    assert scores["relation_precision"] == pytest.approx(precision)
    assert scores["relation_recall"] == 100
