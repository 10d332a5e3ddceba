"""Tests on public data sets and hub models. They run when SPANWISE_DATA names the data folder."""

import json

import pytest

import spanwise
from spanwise.formats.datasets import DatasetReader

pytestmark = pytest.mark.filterwarnings("ignore::spanwise.SpanwiseWarning")


@pytest.mark.parametrize(
    ("name", "count"),
    [("docred/train_annotated", 3052), ("docred/test_unlabelled", 999), ("redocred/train", 450)],
)
def test_every_article_is_read(public_data, name, count):
    assert len(DatasetReader(strict=True).read(public_data / f"{name}.json.gz")) == count


def test_the_bundled_model_keeps_its_dev_scores(cli, public_data):
    scores = json.loads(cli("evaluate", "graph-en", public_data / "redocred/tune.json.gz").out)
    floors = {"mention_f1": 93, "typed_mention_f1": 88, "coref_f1": 87, "relation_f1": 47}
    assert {name: scores[name] for name in floors if scores[name] < floors[name]} == {}


def test_a_hub_encoder_learns_from_real_articles(public_data, tmp_path):
    spanwise.train(
        "graph",
        train=public_data / "redocred/tune.json.gz",
        base="distilbert/distilroberta-base",
        output=tmp_path / "model",
        model={"window": 64},
        max_steps=12,
        log_every=4,
        export="none",
    )
    entries = map(json.loads, (tmp_path / "model" / "metrics.jsonl").read_text().splitlines())
    first, *_, last = (entry["mention_loss"] for entry in entries if entry["split"] == "train")
    assert last < first
