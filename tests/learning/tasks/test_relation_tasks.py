"""The five joint settings, given entities and single sentences, on a tiny encoder."""

import json
from dataclasses import replace

import numpy as np
import pytest

import spanwise
from spanwise import DataError, Document, Extractor, ModelError, SpanwiseWarning, UsageError
from spanwise.decoding.compatibility import neighbours
from spanwise.formats.datasets import DatasetReader
from spanwise.learning import api
from spanwise.learning.tasks.graph.task import GraphTask
from spanwise.learning.tasks.sentence_relations import SentenceRelationsTask
from spanwise.learning.training.recipe import DataSource, load_recipe
from spanwise.runtime.extraction.joint_predictor import JointPredictor
from spanwise.runtime.extraction.sentence_predictor import marked_pair_inputs
from spanwise.runtime.folder import ModelFolder

from helpers import (
    TINY_HEADS,
    assert_well_formed,
    mention_spans,
    toy_document,
    toy_tacred,
    write_jsonl,
)

SETTINGS = ["pipeline", "joint", "joint-m", "gp", "gc"]


def joint(setting, **changes):
    return TINY_HEADS | {"setting": setting, "biaffine_width": 16, "neighbours": 4, **changes}


def toy(seed):
    return Document.from_json(json.dumps(toy_document(seed)))


def named_triples(document):
    names = {entity.id: entity.mentions[0].text for entity in document.entities}
    return sorted((names[r.head], r.label, names[r.tail]) for r in document.relations)


@pytest.mark.parametrize("setting", SETTINGS)
def test_each_setting_learns_and_extracts(toy_recipe, tmp_path, setting):
    changes = {"model": joint(setting), "epochs": 14, "eval_every": 1000}
    scores = spanwise.train("graph", output=tmp_path, **toy_recipe | changes)
    assert min(scores["coref_f1"], scores["relation_f1"]) > 75
    extractor = Extractor.load(tmp_path, backend="torch")
    long = extractor.extract(" ".join(toy(seed).text for seed in range(200, 212)))
    assert_well_formed(long, flat_names=False)
    assert long.relations
    assert named_triples(extractor.relate(toy(200))) == named_triples(toy(200))
    assert extractor.extract("").entities == []


@pytest.mark.parametrize(("setting", "precision"), [("pipeline", "fp32"), ("gc", "int8")])
def test_an_export_gives_what_torch_gives(toy_recipe, tmp_path, setting, precision):
    model = joint(setting, window=100, biaffine_width=80)  # large enough to be quantised
    changes = {"model": model, "max_steps": 60, "eval_every": 1000, "export": precision}
    spanwise.train("graph", output=tmp_path, **toy_recipe | changes)
    both = [Extractor.load(tmp_path, backend=backend) for backend in ("onnx", "torch")]
    for text in ("Oslo", " ".join(toy(seed).text for seed in range(9))):
        onnx, plain = (set(mention_spans(extractor.extract(text))) for extractor in both)
        assert len(onnx ^ plain) <= len(plain) // 10
    onnx, plain = (extractor.relate(toy(0), min_score=0).relations[0] for extractor in both)
    assert onnx.score == pytest.approx(plain.score, abs=0.02)


def test_compatibility_lowers_the_links_of_the_right_pairs_in_every_window(
    toy_recipe, tmp_path, monkeypatch
):
    model = joint("gc", compatibility_scale=0.5, neighbour_share=0.5, calibrate=False)
    spanwise.train(
        "graph", output=tmp_path, **toy_recipe | {"model": model, "max_steps": 30, "eval_every": 99}
    )
    extractor, checked = Extractor.load(tmp_path, backend="torch"), []
    subtract = JointPredictor._subtract_distances

    def compare_with_a_loop(self, links, embedded):
        before, margins = links.copy(), embedded["mention_margins"]
        subtract(self, links, embedded)
        near, n_old = (
            neighbours(margins, round(len(margins) / 2), "salient", None),
            len(margins) - len(links),
        )
        for x, y in np.argwhere(before > 0):
            gaps = abs(margins[n_old + x, near] - margins[y, near]) * embedded["relation_weights"]
            assert links[x, y] == pytest.approx(before[x, y] - gaps.sum() / 2, abs=1e-4)
            checked.append(n_old if n_old + x != y else None)

    monkeypatch.setattr(JointPredictor, "_subtract_distances", compare_with_a_loop)
    extractor.extract(" ".join(toy(seed).text for seed in range(9)))
    assert 0 in checked
    assert any(checked)
    assert extractor.min_score == 0.5


def gradients(toy_recipe, setting, loss):
    """The names of the weights that one loss reaches."""
    recipe = load_recipe(
        "graph", None, toy_recipe | {"model": joint(setting, joined=0.0, excerpts=0.0)}
    )
    documents, generator = [toy(0), toy(1)], np.random.default_rng(0)
    task = GraphTask.start(recipe, str(toy_recipe["base"]), documents)
    task.model(task.collate(task.examples(documents, DataSource(path=""), generator)))[
        loss
    ].backward()
    return {
        n.split(".")[0]
        for n, w in task.model.named_parameters()
        if w.grad is not None and w.grad.any()
    }


@pytest.mark.parametrize("setting", SETTINGS)
def test_the_coreference_loss_reaches_the_relation_scorer_only_through_an_interaction(
    toy_recipe, setting, monkeypatch
):
    # Edges below the threshold carry no gradient in propagation, and at first all are below.
    monkeypatch.setattr("spanwise.learning.layers.mention_graph.BiaffineRelations.threshold", 0.0)
    assert ("relations" in gradients(toy_recipe, setting, "link")) == (setting in ("gp", "gc"))


def test_the_pipelines_two_models_share_no_weight(toy_recipe):
    coreference = gradients(toy_recipe, "pipeline", "link") | gradients(
        toy_recipe, "pipeline", "mention"
    )
    assert gradients(toy_recipe, "pipeline", "relation") == {
        "relation_encoder",
        "relation_mentions",
        "relations",
    }
    assert coreference == {"encoder", "spans", "mentions", "links"}
    assert {"encoder", "mentions"} < gradients(toy_recipe, "joint", "relation")


def test_a_setting_takes_another_designs_encoder_and_its_own_heads(toy_recipe, tmp_path, cli):
    spanwise.train("graph", output=tmp_path / "usual", **toy_recipe | {"max_steps": 1})
    flags = ["--train", toy_recipe["train"], "--max-steps", 1, "--set", "export=none"]
    first = cli(
        "train",
        "graph",
        "--setting",
        "gc",
        "--base",
        tmp_path / "usual",
        *flags,
        "-o",
        tmp_path / "a",
    )
    second = cli("train", "graph", "--base", tmp_path / "a", *flags, "-o", tmp_path / "b")
    assert ["Dev at step 0" in run.err for run in (first, second)] == [False, True]
    assert ModelFolder.open(tmp_path / "b").manifest.settings["joint"]["setting"] == "gc"


@pytest.mark.parametrize("head", ["atlop", "corefbert"])
def test_a_relations_model_relates_given_entities(toy_recipe, tmp_path, head):
    model = {
        "head": head,
        "pair_width": 32,
        "entity_width": 16,
        "negatives": 3.0 * (head != "atlop"),
    }
    changes = {"model": model, "epochs": 14, "eval_every": 1000, "export": "int8"}
    assert spanwise.train("relations", output=tmp_path, **toy_recipe | changes)["relation_f1"] > 90
    assert api.evaluate(tmp_path, toy_recipe["dev"], DatasetReader())["relation_f1"] > 90
    extractor, gold = Extractor.load(tmp_path), toy(300)
    found = extractor.relate(
        gold.text, [[(m.start, m.end) for m in e.mentions] for e in gold.entities]
    )
    assert named_triples(found) == named_triples(gold)
    cited = {(r.head, r.tail): r.evidence for r in gold.relations}
    assert all(r.evidence == cited[r.head, r.tail] for r in found.relations)
    with pytest.raises(ModelError, match="only relates entities that it is given"):
        extractor.extract(gold.text)


@pytest.fixture
def sentence_recipe(toy_recipe, tmp_path):
    train, dev = (
        write_jsonl(tmp_path / f"{n}.json", map(toy_tacred, range(n, n + 60))) for n in (0, 500)
    )
    return toy_recipe | {"train": train, "dev": dev, "model": {}, "eval_every": 1000}


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("ner", "[CLS] <7> works <6> . [SEP]"),
        ("ner_text", "[CLS] <7> works <6> . [SEP] berg [SEP] oslo [SEP]"),
        ("text", "[CLS] <1> berg <2> works <3> oslo <4> . [SEP]"),
        ("text_ner", "[CLS] <1> berg <2> works <3> oslo <4> . [SEP] <7> [SEP] <6> [SEP]"),
    ],
)
def test_the_four_feature_modes(sentence_recipe, tmp_path, mode, expected):
    from tokenizers import Tokenizer

    record = toy_tacred(0) | {
        "token": ["Berg", "works", "Oslo", "."],
        "relation": "r",
        "subj_end": 0,
        "obj_start": 2,
        "obj_end": 2,
    }
    wordy = record | {"token": ["born"] * 99 + ["Berg", *["works"] * 99, "Oslo"] + ["born"] * 99}
    wordy |= {"subj_start": 99, "subj_end": 99, "obj_start": 199, "obj_end": 199}
    items = DatasetReader().read(write_jsonl(tmp_path / "two.json", [record, wordy]))
    recipe = load_recipe(
        "sentence-relations", None, sentence_recipe | {"model": {"feature_mode": mode}}
    )
    task = SentenceRelationsTask.start(recipe, str(recipe.base), items)
    short, long = (marked_pair_inputs(i.document, task.own_settings, task.tokenizer) for i in items)
    spell = Tokenizer.from_str(task.tokenizer.serialised).id_to_token
    subwords = zip(short["piece_ids"], short["piece_marks"], strict=True)
    assert (
        " ".join(f"<{mark}>" if mark else spell(subword) for subword, mark in subwords) == expected
    )
    assert 60 < len(long["piece_ids"]) <= 64
    assert np.array_equal(*(x["piece_marks"][x["piece_marks"] > 0] for x in (short, long)))


@pytest.mark.filterwarnings("ignore:.*dev texts are training texts too")
def test_a_sentence_model_learns_predicts_and_relates(sentence_recipe, tmp_path, cli):
    model, dev, output = tmp_path / "model", sentence_recipe["dev"], tmp_path / "predictions.txt"
    spanwise.train(
        "sentence-relations",
        output=model,
        **sentence_recipe | {"epochs": 25, "batch_size": 12, "head_lr": 1e-3, "export": "int8"},
    )
    scores = json.loads(cli("evaluate", model, dev).out)
    assert scores["relation_f1"] > 90
    cli("predict", model, dev, "-o", output)
    assert output.read_text().startswith(f"s500\t{toy_tacred(500)['relation']}\n")
    assert json.loads(cli("score", "tacred", dev, output).out) == scores

    extractor, text = Extractor.load(model), "It rains. Ana Berg was born in Oslo. Lima"
    found = extractor.relate(text, [(10, 18, "PERSON"), (31, 35, "CITY"), (37, 41, "CITY")])
    assert ("Ana Berg", "per:born", "Oslo") in found.triples()
    assert all(r.evidence[0].start == 10 and 2 not in (r.head, r.tail) for r in found.relations)
    with pytest.raises(DataError, match="'PER' is none of its own: CITY, PERSON"):
        extractor.relate(text, [(10, 18, "PER"), (31, 35, "CITY")])


def test_a_sentence_model_keeps_its_settings_and_grows_its_classes(sentence_recipe, tmp_path):
    def train(name, labels, **changes):
        late = {"subj_start": 3, "subj_end": 3, "obj_start": 0, "obj_end": 0}
        records = [toy_tacred(n) | late | {"relation": label} for n, label in enumerate(labels)]
        files = {"train": write_jsonl(tmp_path / f"{name}.json", records)}
        files["dev"] = write_jsonl(tmp_path / "dev.json", [toy_tacred(77) | {"obj_type": "NEW"}])
        arguments = sentence_recipe | files | {"max_steps": 1, "head_lr": 0.0} | changes
        with pytest.warns(SpanwiseWarning, match="read as no type: NEW"):
            spanwise.train("sentence-relations", output=tmp_path / name, **arguments)
        return SentenceRelationsTask.load(ModelFolder.open(tmp_path / name))

    first = train("a", ["r", "none"], model={"feature_mode": "text_ner", "negative_label": "none"})
    second = train("b", ["q", "q", "r", "none"], base=tmp_path / "a")
    settings = second.own_settings
    assert [kind.label for kind in settings.relation_types] == ["r", "q"]
    assert (settings.feature_mode, settings.subject_first) == ("text_ner", False)
    assert second.model.head.classify.weight[:2].equal(first.model.head.classify.weight)
    assert train("c", ["r", "NA"]).own_settings.negative_label == "NA"


def test_the_bundled_model_relates_entities_with_or_without_labels(extractor):
    text = "Marie Curie was born in Warsaw. She married Pierre Curie in 1895."
    found = extractor.relate(text, [(0, 11), (24, 30, "GPE")])
    assert ("Marie Curie", "place of birth", "Warsaw") in found.triples()
    assert [entity.label for entity in found.entities] == ["ENTITY", "GPE"]

    whole = extractor.extract(text)
    renumbered = [replace(entity, id=50 - entity.id) for entity in whole.entities]
    again = extractor.relate(replace(whole, entities=renumbered, relations=[]))
    assert again.entities == renumbered
    assert set(again.triples()) >= set(whole.triples()) != set()


@pytest.mark.parametrize(
    ("entities", "cause"),
    [
        (None, "needs entities"),
        ([(0, 99)], r"\[0, 99\)"),
        (["Oslo"], "Entity 0 is 'Oslo'"),
        ([[]], "Entity 0"),
        ([(0, 4), (0, 4)], "belongs to one entity"),
        ([(4, 5)], "blank"),
    ],
)
def test_wrong_entities_are_explained(extractor, entities, cause):
    with pytest.raises(UsageError, match=cause):
        extractor.relate("Oslo is in Norway.", entities)
