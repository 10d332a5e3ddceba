"""The recipes against the papers' tables and the authors' scripts."""

import json
import tomllib

import numpy as np
import pytest

from spanwise import SpanwiseWarning
from spanwise.formats.datasets import DatasetReader
from spanwise.learning.tasks.graph.task import GraphTask
from spanwise.learning.tasks.qa.task import QaTask
from spanwise.learning.tasks.reader import examples as reader_examples
from spanwise.learning.tasks.reader.task import ReaderTask
from spanwise.learning.training.data import read_data
from spanwise.learning.training.recipe import load_recipe
from spanwise.learning.training.schedule import Schedule, StreamPlan
from spanwise.runtime.reading import span_predictor

from doc_files import ROOT
from helpers import save_tiny_encoder, toy_document, write_jsonl

RECIPES = ROOT / "recipes"
PER = '"PER". Person entities are named persons or family.'


def paper(name, **changes):
    path = RECIPES / f"{name}.toml"
    task = tomllib.loads(path.read_text("utf-8"))["task"]
    return load_recipe(task, path, {"train": "a"} | changes)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return str(save_tiny_encoder(tmp_path_factory.mktemp("base"), max_position_embeddings=512))


def prepared(recipe, base):
    records = ReaderTask.read(RECIPES / recipe.train[0].path, recipe.reader)
    task = ReaderTask.start(recipe, base, records)
    return task, task.examples(records, recipe.train[0], np.random.default_rng(0))


def queries_of(module, monkeypatch):
    """The list of the queries that the module goes on to read."""
    queries, windowing = [], module.query_windowing

    def noted(settings, tokenizer, query, **how):
        queries.append(query)
        return windowing(settings, tokenizer, query, **how)

    monkeypatch.setattr(module, "query_windowing", noted)
    return queries


@pytest.mark.parametrize("processes", [1, 4, 8])
def test_a_step_of_pre_training_is_the_authors_on_any_number_of_devices(processes):
    sizes = {"pmr/pretrain-base": 160, "pmr/pretrain-large": 96, "pmr/pretrain-xxlarge": 64}
    sizes |= {"pmr/rbt-post-base": 160, "pmr/rbt-post-large": 96}
    sizes |= {"spanbert/pretrain": 256, "corefbert/pretrain-base": 256}
    for name, size in sizes.items():
        step = next(StreamPlan(1000, paper(name), processes=processes).steps())
        assert len(step.examples) == size, name


def test_no_papers_recipe_leaves_its_step_to_the_number_of_devices():
    folders = [RECIPES / name for name in ("spanbert", "corefbert", "pmr", "joint")]
    found = {path.stem: path.read_text("utf-8") for f in folders for path in f.rglob("*.toml")}
    assert [name for name, text in found.items() if "step_size" not in text] == ["small"]


@pytest.mark.parametrize(("name", "options", "sequences"), [("dream", 3, 48), ("race", 4, 128)])
def test_a_step_has_whole_questions(name, options, sequences, base, tmp_path):
    choices = ["Oslo", "Lima", "Cork", "Graz"][:options]
    asked = {"questions": ["Where?"] * 2, "options": [choices] * 2, "answers": ["A", "C"]}
    articles = ({"id": str(n), "article": f"Berg saw {n}.", **asked} for n in range(16))
    recipe = paper(f"pmr/{name}", train=write_jsonl(tmp_path / "a.jsonl", articles))
    task, examples = prepared(recipe, base)
    step = next(Schedule(list(map(task.length, examples)), [0] * len(examples), recipe).steps())
    relevant = task.collate([examples[index] for index in step.examples])["relevant"]
    assert len(relevant) == sequences
    assert relevant.reshape(-1, options).sum(1).eq(1).all()


def test_the_other_steps_of_pmr_are_those_of_its_scripts():
    by_devices = {"conll03": 4 * 32, "wnut": 16, "ace04": 4 * 64, "ace05": 4 * 32, "mrqa": 2 * 16}
    by_devices |= {"mctest": 2 * 2, "mnli": 8 * 16, "sst-2": 4 * 16}
    assert {name: paper(f"pmr/{name}").step_size for name in by_devices} == by_devices
    for name in ("pmr/few-shot-qa", "pmr/few-shot-ner"):
        assert Schedule([5] * 16, [0] * 16, paper(name)).total_steps == 200


@pytest.mark.filterwarnings("ignore:.*is cut to")  # the toy vocabulary spells most words out
def test_a_query_has_the_datas_description_or_else_the_papers(base, tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("Berg B-PER\nleft O\n")
    own = {"context": "Berg left", "entity_label": "PER", "query": "a human", "qas_id": "0.0"}
    write_jsonl(tmp_path / "mrc-ner.train", [[own | {"start_position": [0], "end_position": [0]}]])
    queries = queries_of(reader_examples, monkeypatch)
    for name in ("a.txt", "mrc-ner.train"):
        prepared(paper("pmr/conll03", train=tmp_path / name), base)
    assert queries == [PER, '"PER". a human']


@pytest.mark.filterwarnings("ignore:.*is cut to")
def test_mnli_is_asked_as_in_table_8(base, tmp_path, monkeypatch):
    labels = ["contradiction", "entailment", "neutral"]
    rows = "".join(f"Berg left.\tLund left {label}.\t{label}\n" for label in labels)
    (tmp_path / "a.tsv").write_text(f"sentence1\tsentence2\tgold_label\n{rows}")
    queries = queries_of(reader_examples, monkeypatch)
    _, examples = prepared(paper("pmr/mnli", train=tmp_path / "a.tsv"), base)
    assert [len(example.windows) for example in examples] == [3, 3, 3]
    similar = "The hypothesis is a sentence with a similar meaning as the premise."
    assert queries[1] == f"entailment. {similar}"


@pytest.mark.filterwarnings("ignore:.*is cut to", "ignore:.*has no ONNX graphs")
def test_a_trained_reader_is_scored_with_the_query_variants(base, cli, tmp_path, monkeypatch):
    data, model = tmp_path / "a.txt", tmp_path / "model"
    data.write_text("Berg B-PER\nAcme B-ORG\nOslo B-LOC\nSnow B-MISC\n\nLund B-PER\n")
    flags = ["--config", RECIPES / "pmr/conll03.toml", "--base", base, "--max-steps", 1]
    flags += ["--set", "export=none", "--set", "dev_share=0"]
    cli("train", "reader", *flags, "--train", data, "-o", model)
    queries = queries_of(span_predictor, monkeypatch)

    def asked(*variant):
        queries.clear()
        assert "entity_f1" in json.loads(cli("evaluate", model, data, *variant).out)
        [query] = {query for query in queries if "PER" in query}
        return query

    assert asked() == PER
    template = 'What is the "{label}" entity, where {description}?'
    assert asked("--query-template", template).startswith('What is the "PER" entity, where Person')
    paraphrases = RECIPES / "pmr/queries/conll03-paraphrase-2.txt"
    assert asked("--labels", paraphrases) == '"PER". The name of a human being or of a family.'
    assert "needs {label}" in cli("evaluate", model, data, "--query-template", "Who?").err
    (tmp_path / "other.txt").write_text("PERSON=a human")
    refused = cli("evaluate", model, data, "--labels", tmp_path / "other.txt")
    assert "'PERSON', which the data lacks" in refused.err


def test_corefbert_is_tuned_without_decay_and_at_the_rates_of_table_12():
    for name in ("quoref", "mrqa", "docred", "fever"):
        recipe = paper(f"corefbert/{name}")
        assert (recipe.weight_decay, recipe.warmup) == (0, 0.1), name
    tasks = "mnli qqp qnli sst-2 cola sts-b mrpc rte".split()
    for size, rates in {"base": "24335454", "large": "22223553"}.items():
        found = [paper(f"corefbert/glue/{task}-{size}") for task in tasks]
        assert [(r.encoder_lr, r.head_lr) for r in found] == [
            (float(f"{n}e-5"),) * 2 for n in rates
        ]


def test_corefbert_selects_on_one_half_of_mrqas_dev_and_leaves_the_other(tmp_path):
    asked = {"questions": [{"question": "Who?", "answers": ["Berg"]}]}
    texts = [f"Berg saw {n}." for n in range(60)]
    train = write_jsonl(tmp_path / "train.jsonl", [{"text": "Berg left.", **asked}])
    dev = write_jsonl(tmp_path / "dev.jsonl", ({"text": text, **asked} for text in texts))
    first = read_data(QaTask, paper("corefbert/mrqa", train=train, dev=dev), tmp_path).dev
    write_jsonl(dev, ({"text": text, **asked} for text in reversed(texts)))
    second = DatasetReader(half=2).read(dev)
    assert sorted(record.document.text for record in first + second) == sorted(texts)
    assert 20 <= len(first) <= 40


@pytest.mark.parametrize(("name", "trained"), [("dwie", 9), ("dwie-final", 10)])
def test_dwie_never_trains_or_selects_on_its_test_articles(name, trained, tmp_path):
    for number in range(13):
        article = {"id": str(number), "content": toy_document(number)["text"], "relations": []}
        article |= {
            "mentions": [{"begin": 0, "end": 3, "concept": 0}],
            "concepts": [{"concept": 0}],
        }
        tags = ["all", "train" if number < 10 else "test"]
        write_jsonl(tmp_path / f"DW_{number}.json", [article | {"tags": tags}])
    with pytest.warns(SpanwiseWarning, match="the tag 'test', left out: 3"):
        data = read_data(GraphTask, paper(f"joint/{name}", train=tmp_path), tmp_path)
    assert len(data.train[0]) == trained
    assert {int(document.id) for document in data.train[0] + data.dev} == set(range(10))
