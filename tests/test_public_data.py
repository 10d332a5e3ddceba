"""Tests on public data sets and hub models. They run when SPANWISE_DATA names the data folder."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import spanwise
from spanwise.formats.datasets import DatasetReader
from spanwise.scoring.submissions import chain_submission, score_coreference

pytestmark = pytest.mark.filterwarnings("ignore::spanwise.SpanwiseWarning")


@pytest.mark.parametrize(
    ("name", "count"),
    [("docred/train_annotated", 3052), ("docred/test_unlabelled", 999), ("redocred/train", 450)],
)
def test_every_article_is_read(public_data, name, count):
    assert len(DatasetReader(strict=True).read(public_data / f"{name}.json.gz")) == count


@pytest.mark.parametrize(
    ("name", "data_format", "count"),
    [
        ("qa/squad/dev-v2.0-half.json.gz", "squad", 6078),
        ("qa/mrqa/BioASQ.jsonl.gz", "mrqa", 1504),
        ("qa/quoref/quoref-dev-v0.1.json.gz", "quoref", 2418),
        ("qa/multispanqa/valid.json.gz", "multispanqa", 653),
        ("qa/tydiqa/tydiqa.goldp.en.train.json.gz", "squad", 3696),
        ("fever/train-gold/eval_data_vanilla.csv.gz", "fever-csv", 14499),
        ("fever/lite/validation.jsonl.gz", "fever", 6666),
        ("fever/symmetric/fever_symmetric_dev.jsonl.gz", "fever", 708),
        ("fever/climate-fever/climate-fever.jsonl.gz", "fever", 1535),
        ("fever/fm2/dev.jsonl.gz", "fm2", 1169),
        ("pronouns/dpr/train.c.txt", "winograd", 1316),
        ("pronouns/wsc273/wsc273.txt", "winograd", 273),
        ("pronouns/pdp/PDP.txt", "winograd", 60),
        ("pronouns/winogender/all_sentences.tsv", "winogender", 720),
        ("pronouns/winogender/templates.tsv", "winogender", 120),
        ("glue/STS-B/dev.tsv", "glue", 1500),
        ("glue/QNLI/dev.tsv.gz", "glue", 5463),
        ("glue/QQP/slice.tsv", "glue", 2000),
        ("glue/MNLI/train-slice.tsv.gz", "glue", 480),
        ("wnut17/emerging.dev.conll", "columns", 1009),
        ("genia/genia.dev.iob2.gz", "columns", 1669),
        ("genia/test.jsonlines.gz", "spans", 1732),
        ("mit_restaurant/test.json.gz", "spans", 1520),
        ("glue/SST-2/dev.tsv", "glue", 872),
        ("glue/MRPC/dev.tsv", "glue", 408),
        ("glue/CoLA/dev.tsv", "glue", 1043),
        ("mcqa/dream/dev.json.gz", "dream", 2040),
        ("dwie/docred_format/test.json.gz", "docred", 96),
        ("scierc/test.json", "dygie", 100),
        ("tacred_sample/dev.json", "tacred", 20),
        ("semeval2010_task8/TEST_FILE_FULL.TXT.gz", "semeval", 2717),
        ("gum/conllu/dev", "corefud", 30),
        ("gum/ontogum_conll/dev", "conll", 30),
    ],
)
def test_data_sets_have_their_published_sizes(public_data, name, data_format, count):
    items = DatasetReader().read(public_data / name)
    assert {item.data_format for item in items} == {data_format}
    assert sum(len(item.document.questions) or 1 for item in items) == count


@pytest.mark.parametrize(
    ("name", "pages", "articles"),
    [
        ("smallwiki-latest-pages-articles.xml.gz", 2004, 903),
        ("en_test.xml.gz", 44, 33),
        ("enwiki-table-markup.xml.bz2", 5, 5),
        ("bgwiki-latest-pages-articles-shortened.xml.bz2", 3, 1),
    ],
)
def test_real_dumps_are_read_whole(cli, public_data, tmp_path, name, pages, articles):
    flags = ["--tagger", "none", "--processes", 1, "-o", tmp_path]
    counts = json.loads(cli("prepare", "text", public_data / "wikipedia/dumps" / name, *flags).out)
    assert counts["pages"] == pages
    assert counts["documents"] + counts.get("without_text", 0) == articles


@pytest.mark.parametrize(
    ("metric", "gold", "predictions", "known"),
    [
        (
            "squad",
            "qa/squad/dev-v1.1.json",
            "qa/squad/predictions/v1.1-bert-ensemble.json",
            [86.2062, 92.1956],
        ),
        (
            "quoref",
            "qa/quoref/quoref-dev-v0.1.json",
            "qa/quoref/tase-dev-predictions.jsonl",
            [79.4045, 84.9251],
        ),
        (
            "fever",
            "fever/scorer/actual.jsonl",
            "fever/scorer/predictions.jsonl",
            [32.5733, 52.0852, 10.438, 44.2244, 16.8897],
        ),
    ],
)
def test_scorers_give_the_known_values(cli, public_data, metric, gold, predictions, known):
    result = cli("score", metric, public_data / f"{gold}.gz", public_data / f"{predictions}.gz")
    assert list(json.loads(result.out).values())[: len(known)] == known


def test_coreference_scores_equal_the_reference_scorers(public_data):
    folder, checked = public_data / "coref_scorer_cases", 0
    for case in json.loads((folder / "expected.json").read_text("utf-8")):
        scores = score_coreference(folder / case["key"], folder / case["response"], DatasetReader())
        for theirs, ours in {"muc": "muc", "bcub": "b_cubed", "ceafe": "ceaf_e"}.items():
            for measure, value in case["expected"].get(theirs, {}).items():
                found = scores[f"{ours}_{measure}"] / 100
                assert found == pytest.approx(value, abs=1e-4), (case["id"], theirs, measure)
                checked += 1
    assert checked == 3 * (28 + 16 + 10)


@pytest.mark.parametrize("name", ["gum/conllu/dev", "gum/ontogum_conll/dev"])
def test_gold_chains_written_back_score_in_full(public_data, tmp_path, name):
    items = DatasetReader().read(public_data / name)
    written = tmp_path / "written"
    written.write_text(chain_submission(items, (item.document for item in items)), "utf-8")
    assert score_coreference(public_data / name, written, DatasetReader())["coref_f1"] == 100


def test_the_bundled_model_keeps_its_dev_scores(cli, public_data):
    scores = json.loads(cli("evaluate", "graph-en", public_data / "redocred/tune.json.gz").out)
    floors = {"mention_f1": 93, "typed_mention_f1": 88, "coref_f1": 87, "relation_f1": 47}
    assert {name: scores[name] for name in floors if scores[name] < floors[name]} == {}


def test_the_bundled_model_keeps_its_pronoun_score(cli, public_data):
    scores = json.loads(
        cli("evaluate", "graph-en", public_data / "pronouns/gap/gap-validation.tsv").out
    )
    assert scores["pronoun_f1"] > 75.7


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


@pytest.mark.filterwarnings("ignore::spanwise.SpanwiseWarning")
def test_renamed_articles_keep_their_labels_and_lose_their_names(public_data, tmp_path):
    source, output = public_data / "redocred/tune.json.gz", tmp_path / "renamed.jsonl"
    script = Path(__file__).parents[1] / "recipes/graph_data"
    subprocess.run([sys.executable, script, "renamed", public_data, source, output], check=True)
    for old, new in zip(*map(DatasetReader().read, (source, output)), strict=True):
        old, new = old.document, new.document
        assert [(r.head, r.label, r.tail, len(r.evidence)) for r in old.relations] == [
            (r.head, r.label, r.tail, len(r.evidence)) for r in new.relations
        ]
        for before, after in zip(old.entities, new.entities, strict=True):
            same = [a.text == b.text for a, b in zip(before.mentions, after.mentions, strict=True)]
            assert not (before.label in ("PER", "ORG") and any(same))
