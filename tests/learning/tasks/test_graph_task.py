import json
import shutil

import numpy as np
import pytest
import torch

import spanwise
from spanwise import DataError, Extractor, ModelError, SpanwiseWarning, UsageError
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.tasks.graph.task import GraphTask
from spanwise.learning.training.recipe import load_recipe
from spanwise.runtime.folder import open_model

from helpers import (
    TINY_HEADS,
    TOKENIZER_KINDS,
    assert_well_formed,
    chain_texts,
    docred_article,
    save_tiny_encoder,
    toy_document,
    toy_story,
    write_jsonl,
)

STORY = "Mia Holt was born in Cork. Holt never saw Lima. Holt works for Nova Labs."
FACTS = {("Mia Holt", "place of birth", "Cork"), ("Mia Holt", "works for", "Nova Labs")}


@pytest.fixture
def start(toy_recipe, tmp_path):
    """A new task and its examples for some records."""

    def build(records, base=None, model=None, **source):
        path = write_jsonl(tmp_path / "data.jsonl", records)
        model = {"dropout": 0.0, "joined": 0.0, "excerpts": 0.0} | (model or {})
        model |= {} if base else TINY_HEADS
        recipe = load_recipe(
            "graph", None, {"train": {"path": str(path), **source}, "model": model}
        )
        documents = GraphTask.read(path, recipe.reader)
        torch.manual_seed(0)
        task = GraphTask.start(recipe, base or str(toy_recipe["base"]), documents)
        return task, task.examples(documents, recipe.train[0], np.random.default_rng(0))

    return build


@pytest.mark.parametrize("backend", ["onnx", "torch"])
def test_a_trained_model_reads_a_new_text(toy_model, backend):
    document = Extractor.load(toy_model, backend=backend).extract(STORY)
    assert_well_formed(document)
    assert set(document.triples()) == FACTS
    assert [mention.text for mention in document.entities[0].mentions] == [
        "Mia Holt",
        "Holt",
        "Holt",
    ]
    cited = {r.property: [STORY[s.start : s.end] for s in r.evidence] for r in document.relations}
    assert cited == {"P19": ["Mia Holt was born in Cork."], None: ["Holt works for Nova Labs."]}


def test_gradients_reach_every_weight(start):
    records = [*map(toy_document, range(4)), toy_story(0).to_dict()]
    task, examples = start(records, incomplete=True)
    torch.nn.init.normal_(task.model.relations.reasoner.correct.weight)  # it starts at zero
    sum(task.model(task.collate(examples)).values()).backward()
    assert [n for n, w in task.model.named_parameters() if w.grad is None or not w.grad.any()] == []


def test_padding_and_batch_mates_do_not_change_the_losses(start):
    longer = toy_document(1)
    longer["text"] += "It was so. " * 3
    task, examples = start([toy_document(0), longer])
    together = task.model(task.collate(examples))
    apart = [task.model(task.collate([example])) for example in examples]
    torch.testing.assert_close(together, {n: sum(losses[n] for losses in apart) for n in together})


def test_a_soft_label_weighs_the_loss_of_a_true_and_of_an_absent_relation(start):
    def learned(score, **model):
        record = toy_document(0)
        record["relations"][0]["score"] = score
        task, examples = start([record], model=model)
        return task.model(task.collate(examples))["relation"].item(), task.seen_facts

    (true, facts), (absent, _) = learned(None, soft_labels=True), learned(0.0, soft_labels=True)
    loss, labelled_facts = learned(0.3, soft_labels=True)
    assert true > absent + 1
    assert loss == pytest.approx(0.3 * true + 0.7 * absent)
    assert labelled_facts < facts
    assert learned(0.3) == (
        true,
        facts,
    )  # a corrected output keeps its scores, and is meant as true
    with pytest.raises(UsageError, match="soft_labels"):
        start([toy_document(0)], model={"soft_labels": True}, incomplete=True)


def test_unannotated_relations_are_not_taken_as_absent(start):
    silent = {key: value for key, value in toy_document(1).items() if key != "relations"}
    task, examples = start([toy_document(0), silent, toy_document(2) | {"relations": []}])
    losses = [task.model(task.collate([example]))["relation"].item() for example in examples]
    assert [loss > 0 for loss in losses] == [True, False, True]


@pytest.mark.parametrize(
    ("kinds", "taught"),
    [
        (["name", "nominal", "pronoun"], {"mention", "description", "reference"}),
        (["name"], {"mention"}),
        ([], {"reference"}),  # as in GAP, which marks one pronoun and two of the names
    ],
)
def test_a_document_teaches_only_the_kinds_that_it_labels(start, kinds, taught):
    record = toy_story(1).to_dict() | {"annotated": kinds}
    for entity in record["entities"] if kinds == ["name"] else []:
        entity["mentions"] = [m for m in entity["mentions"] if m["kind"] == "name"]
    task, examples = start([toy_story(0).to_dict(), record])
    losses = task.model(task.collate(examples[1:]))
    assert {name for name in ("mention", "description", "reference") if losses[name]} == taught


def test_a_model_learns_pronouns_and_descriptions(toy_recipe, tmp_path):
    train = write_jsonl(tmp_path / "stories.jsonl", (toy_story(n).to_dict() for n in range(60)))
    changes = {"train": train, "dev": None, "epochs": 12}
    scores = spanwise.train("graph", output=tmp_path / "model", **toy_recipe | changes)
    assert scores["pronoun_f1"] > 90
    story = toy_story(99)
    found = Extractor.load(tmp_path / "model", backend="torch").extract(story.text)
    assert chain_texts(found) == chain_texts(story)


def test_a_long_document_is_trained_on_to_its_end(start):
    record = toy_document(0)
    record["text"] += "It was so. " * 40 + "Oslo."
    end = len(record["text"]) - 1
    record["entities"].append({"label": "LOC", "mentions": [{"start": end - 4, "end": end}]})
    _, examples = start([record])
    assert len(examples) > 3
    assert [name.words for name in examples[-1].names] == [("oslo",)]


@pytest.mark.parametrize(
    ("mention", "note"),
    [
        ({"start": 1, "end": 3}, "inside a word"),
        ({"start": 0, "end": 25}, "more words than"),
        ({"start": 0, "end": 47, "kind": "nominal"}, "nominals of more than"),
    ],
)
def test_labels_that_cannot_be_learned_are_counted(start, mention, note):
    with pytest.warns(SpanwiseWarning, match=rf"data\.jsonl: .*{note}"):
        start([{"text": STORY, "entities": [{"label": "PER", "mentions": [mention]}]}])


def test_further_training_keeps_what_the_base_knows_and_adds_labels(start, toy_model):
    record = toy_document(0)
    record["entities"][1]["label"] = "SHIP"
    record["relations"][0] |= {"label": "sails on", "property": None}
    base = GraphTask.load(open_model(toy_model))
    task, _ = start([record], base=open_model(toy_model))
    assert task.graph_settings.entity_labels == ["LOC", "ORG", "PER", "SHIP"]
    assert [r.label for r in task.graph_settings.relation_types][2:] == ["sails on"]
    assert task.graph_settings.calibration == base.graph_settings.calibration
    for name, old in base.model.state_dict().items():
        assert torch.equal(task.model.state_dict()[name][tuple(map(slice, old.shape))], old)


def test_slips_in_corrected_labels_are_refused(start):
    record = toy_document(0)
    record["relations"][0] |= {"label": "died in", "property": "P19"}
    with pytest.raises(DataError, match=r"line 1: .*'died in', but its property P19"):
        start([record])
    record = toy_document(0)
    record["entities"][0]["label"] = "per "
    with pytest.raises(DataError, match="'PER' and 'per ' differ only"):
        start([record, toy_document(1)])


def test_unrelated_labels_replace_those_of_the_base(start, toy_model):
    record = toy_document(0)
    for labelled in record["entities"] + record["relations"]:
        labelled["label"] = "mine"
    for relation in record["relations"]:
        relation["property"] = None
    task, _ = start([record], base=open_model(toy_model))
    assert task.graph_settings.entity_labels == ["mine"]
    assert [relation.label for relation in task.graph_settings.relation_types] == ["mine"]


def test_a_model_without_relations_trains_and_runs(toy_recipe, tmp_path):
    records = [toy_document(seed) | {"relations": None} for seed in range(60)]
    data = {"train": write_jsonl(tmp_path / "names.jsonl", records), "dev": None, "epochs": 8}
    scores = spanwise.train("graph", output=tmp_path / "model", **toy_recipe | data)
    assert scores["typed_mention_f1"] > 90
    with pytest.warns(SpanwiseWarning, match="no ONNX graphs"):
        document = Extractor.load(tmp_path / "model").extract(STORY)
    assert (document.entities[0].name, document.relations) == ("Mia Holt", [])


@pytest.mark.parametrize("kind", TOKENIZER_KINDS[1:])
def test_other_encoders_train_export_and_fill_their_window(kind, toy_recipe, tmp_path):
    changes = {"base": save_tiny_encoder(tmp_path / kind, kind), "epochs": 8, "export": "fp32"}
    scores = spanwise.train("graph", output=tmp_path / "model", **toy_recipe | changes)
    assert scores["typed_mention_f1"] > 90
    for text in (STORY, "Oslo", "Ana Berg " * 99):
        exported, reference = (
            Extractor.load(tmp_path / "model", backend=backend).extract(
                text, min_score=0, check=False
            )
            for backend in ("onnx", "torch")
        )
        assert [e.name for e in exported.entities] == [e.name for e in reference.entities]
        found = [[r.score for r in document.relations] for document in (exported, reference)]
        np.testing.assert_allclose(*found, atol=2e-4)


def test_an_encoder_with_missing_weights_is_refused(toy_recipe, tmp_path):
    folder = shutil.copytree(toy_recipe["base"], tmp_path / "encoder")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 2}))
    with pytest.raises(ModelError, match=r"lacks 16 of its encoder's weights.*layer\.1"):
        Encoder.pretrained(str(folder), dropout=0)


def test_a_shipped_copy_stores_its_weights_once_and_gives_them_back(cli, toy_model, tmp_path):
    assert cli("export", toy_model, "--int8", "-o", tmp_path / "shipped").status == 0
    assert not (tmp_path / "shipped" / "model.safetensors").exists()
    assert (tmp_path / "shipped" / "weight_index.safetensors").stat().st_size < 20_000
    assert set(Extractor.load(tmp_path / "shipped").extract(STORY).triples()) == FACTS
    for graph in (tmp_path / "shipped").glob("*.onnx"):
        assert b".py" not in graph.read_bytes()  # no stack trace with a local path

    full, shipped = (
        GraphTask.load(open_model(folder)).model.state_dict()
        for folder in (toy_model, tmp_path / "shipped")
    )
    assert any(not torch.equal(full[name], shipped[name]) for name in full)
    for name, weight in full.items():
        assert (shipped[name] - weight).abs().max() <= weight.abs().max() / 100


def test_evaluate_prints_one_json_object(cli, toy_model, toy_recipe):
    result = cli("evaluate", toy_model, toy_recipe["dev"], "--limit", 5)
    scores = json.loads(result.out)
    assert min(scores[f"{name}_f1"] for name in ("mention", "coref", "relation", "evidence")) > 90
    # Every fact of the training data is a seen one, so Ign F1 has no precision left.
    seen = json.loads(cli("evaluate", toy_model, toy_recipe["train"], "--limit", 5).out)
    assert (seen["relation_f1"] > 90, seen["relation_ign_f1"]) == (True, 0)


def test_predict_writes_each_data_sets_own_format(cli, toy_model, toy_recipe, tmp_path):
    assert cli("predict", toy_model, toy_recipe["dev"], "-o", tmp_path / "own").status == 0
    lines = (tmp_path / "own").read_text().splitlines()
    assert [spanwise.Document.from_json(line).id for line in lines] == list(range(100, 108))

    sentences = [sentence.split() for sentence in STORY.replace(".", " .|").split("|")[:3]]
    places = [[(0, 5, 6)], [(0, 0, 2), (1, 0, 1), (2, 0, 1)]]
    vertices = [[{"sent_id": s, "pos": [a, b], "type": "X"} for s, a, b in e] for e in places]
    article = docred_article(sents=sentences, vertexSet=vertices, labels=None)
    data = write_jsonl(tmp_path / "test.json", [article])
    assert cli("predict", toy_model, data, "-o", tmp_path / "result.json").status == 0
    row = {"title": "Berg", "h_idx": 1, "t_idx": 0, "r": "P19", "evidence": [0]}
    assert row in json.loads((tmp_path / "result.json").read_text())
