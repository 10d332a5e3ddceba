"""The tasks glue, verify and pronoun."""

import json
import math
from itertools import product

import numpy as np
import pytest
import torch
import transformers

import spanwise
from spanwise import DataError, ModelError, Reader, Span, SpanwiseWarning, UsageError
from spanwise.formats.datasets import DatasetReader
from spanwise.formats.datasets.details import PronounProblem
from spanwise.learning.layers.kernel_graph import KernelGraph
from spanwise.learning.tasks.pronoun.candidates import cloze_inputs, rivals
from spanwise.learning.tasks.pronoun.task import PronounTask
from spanwise.learning.tasks.verify.evidence import read_claims
from spanwise.learning.training.recipe import DataSource, Recipe
from spanwise.text.joined import joined_inputs
from spanwise.text.subwords import SubwordTokenizer

from helpers import (
    FIRMS,
    PEOPLE,
    TOWNS,
    marked,
    save_tiny_encoder,
    toy_claim,
    toy_tokenizer,
    write_jsonl,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*has no ONNX graphs")

FACTS = [f"{a} {verb} {b}." for a, b in product(PEOPLE, TOWNS) for verb in ("saw", "never saw")]


def table(path, header, rows):
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in [header.split("|"), *rows]))
    return path


def train(task, recipe, path, **settings):
    folder = path.with_suffix(".model")
    own = {"train": path, "dev": [], "model": {}, "epochs": 8, "eval_every": 1000} | settings
    return folder, spanwise.train(task, output=folder, **recipe | own)


def test_a_glue_model_classifies_and_writes_the_files_own_labels(toy_recipe, tmp_path, cli):
    rows = [(fact, int("never" not in fact)) for fact in FACTS]
    path = table(tmp_path / "sst.tsv", "sentence|label", rows)
    with pytest.warns(SpanwiseWarning, match="read as SST-2's negative and positive"):
        model, scores = train("glue", toy_recipe, path, export="int8")
    assert scores["glue_score"] == scores["accuracy"] == 100
    test = table(tmp_path / "test.tsv", "index|sentence", [(7, FACTS[0]), (9, FACTS[1])])
    cli("predict", model, test, "-o", tmp_path / "out.tsv")
    assert (tmp_path / "out.tsv").read_text() == "index\tprediction\n7\t1\n9\t0\n"
    assert "line 2: the record has no label" in cli("evaluate", model, test).err

    named = table(tmp_path / "named.tsv", "text|label", [(FACTS[0], "positive"), (FACTS[1], "0")])
    assert json.loads(cli("evaluate", model, named).out)["accuracy"] == 100
    (tmp_path / "new.csv").write_text(f"ID,Text\na,{FACTS[1]}\n")
    write_jsonl(tmp_path / "new.jsonl", [{"id": "a", "text": FACTS[1]}])
    for name in ("new.csv", "new.jsonl"):
        written = tmp_path / f"{name}.tsv"
        cli("predict", model, tmp_path / name, "-o", written)
        assert written.read_text() == "index\tprediction\na\t0\n"

    reader = Reader.load(model)
    assert reader.classify(f"{FACTS[1]} " * 30).label == "negative"
    with pytest.raises(UsageError, match=r"no class 'dull'\. It knows: negative, positive"):
        reader.classify("a", ["dull", "positive"])
    with pytest.raises(ModelError, match="only classifies"):
        reader.ask("Who?", "a")


def test_similarities_are_learned_as_numbers(toy_recipe, tmp_path, cli):
    rows = [(n, FIRMS[n % 3], fact, 1 + 3.5 * ("never" in fact)) for n, fact in enumerate(FACTS)]
    path = table(tmp_path / "sts.tsv", "index|sentence1|sentence2|label", rows)
    model, scores = train("glue", toy_recipe, path, dev_share=0.3, epochs=16)
    assert scores["pearson"] > 95
    cli("predict", model, path, "-o", tmp_path / "out.tsv")
    found = np.loadtxt(tmp_path / "out.tsv", skiprows=1)[:, 1]
    assert found == pytest.approx([row[3] for row in rows], abs=0.7)
    assert "pairs of texts" in cli("classify", "-", "--model", model).err


def test_dev_data_of_another_shape_is_refused_before_training(toy_recipe, tmp_path):
    path = table(tmp_path / "a.tsv", "text|label", [(FACTS[0], "x"), (FACTS[1], "y")])
    pairs = table(tmp_path / "b.tsv", "sentence1|sentence2|label", [("a b", "c", "x")])
    with pytest.raises(DataError, match=r"b\.tsv, line 2: the model reads single texts"):
        train("glue", toy_recipe, path, dev=pairs)
    assert not path.with_suffix(".model").exists()


@pytest.mark.parametrize("kind", ["wordpiece", "bpe"])
def test_a_pair_is_joined_and_cut_as_transformers_does(kind, tmp_path):
    reference = transformers.AutoTokenizer.from_pretrained(save_tiny_encoder(tmp_path, kind))
    texts = ["Ana Berg works for Acme Mills", "Berg was born in Oslo and never saw Lima or Cork"]
    for size in (13, 17, 64):
        expected = reference(
            *texts, truncation=True, max_length=size, padding=False, return_token_type_ids=True
        )
        inputs, whole = joined_inputs(SubwordTokenizer(toy_tokenizer(kind)), texts, size)
        if whole or kind == "wordpiece":
            assert inputs["piece_ids"].tolist() == expected["input_ids"]
            assert inputs["piece_segments"].tolist() == expected["token_type_ids"]
        assert (len(inputs["piece_ids"]), whole) == (len(expected["input_ids"]), size == 64)


def naive_kgat(graph, nodes, sides):
    """Liu et al.'s equations, a subword at a time. Each node is (subword, width), unpadded."""
    kernels = [(1, 0.001)] + [(0.95 - 0.1 * k, 0.1) for k in range(20)]

    def features(subword, others):
        cosines = torch.cosine_similarity(subword[None], others)
        masses = [(-((cosines - mu) ** 2) / (2 * s**2)).exp().sum() for mu, s in kernels]
        return torch.stack(masses).clamp(min=1e-10).log()

    selection, labels = [], []
    for p, side in zip(nodes, sides, strict=True):
        claim, evidence = p[1:side], p[side:]
        selection.append(graph.select(torch.stack([features(a, evidence) for a in claim]).mean(0)))
        pooled = torch.tanh(graph.pooler(p[0]))
        messages = [
            torch.cat([graph.attend(features(a, p[1:])) for a in q[1:]]).softmax(0) @ q[1:]
            for q in nodes
        ]
        gates = torch.cat([graph.gate(torch.cat([pooled, u])) for u in messages]).softmax(0)
        labels.append(graph.classify(torch.cat([pooled, gates @ torch.stack(messages)])).softmax(0))
    return (torch.cat(selection).softmax(0) @ torch.stack(labels)).log()


def test_kgat_equals_a_loop_over_its_equations_in_values_and_gradients():
    torch.manual_seed(0)
    graph = KernelGraph(6, 3, dropout=0)
    for layer in (graph.select, graph.attend):
        torch.nn.init.normal_(layer.weight, std=0.1)
    states, lengths, sides = torch.randn(3, 7, 6, requires_grad=True), [7, 5, 6], [3, 3, 4]
    places = torch.arange(7)
    mask = places < torch.tensor(lengths)[:, None]
    found = graph(states, mask, ((places >= torch.tensor(sides)[:, None]) & mask).long())[0]
    expected = naive_kgat(graph, [s[:n] for s, n in zip(states, lengths, strict=True)], sides)
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)
    wrt = [states, *graph.parameters()]
    gradients = (torch.autograd.grad(scores[1], wrt) for scores in (found, expected))
    torch.testing.assert_close(*gradients, atol=2e-3, rtol=1e-2)


def test_verdicts_are_learned_and_get_the_fever_score(toy_recipe, tmp_path, cli):
    path = write_jsonl(tmp_path / "claims.jsonl", map(toy_claim, range(48)))
    model, scores = train("verify", toy_recipe, path, epochs=10, export="int8")
    assert scores == {"accuracy": 100}
    cli("predict", model, path, "-o", tmp_path / "out.jsonl")
    pages = ["Ana_Berg"] * 36 + ["Oslo"] * 12
    gold = [toy_claim(n) | {"evidence": [[[0, 0, page, 3]]]} for n, page in enumerate(pages)]
    write_jsonl(tmp_path / "gold.jsonl", gold[::-1])
    scores = json.loads(cli("score", "fever", tmp_path / "gold.jsonl", tmp_path / "out.jsonl").out)
    assert (scores["accuracy"], scores["fever_score"]) == (100, pytest.approx(100 * 40 / 48))
    assert "Retrieve some first" in cli("evaluate", model, tmp_path / "gold.jsonl").err


def test_empty_evidence_never_gives_a_label_away(tmp_path):
    rows = [f"{n},1,{1 + n % 2},{fact},\"['{fact}']\"" for n, fact in enumerate(FACTS[:20])]
    bare = [f"99,0,{n // 10},Ivo Lund likes Cork.,[]" for n in range(11)]  # one has another label
    (tmp_path / "a.csv").write_text("\n".join(["id,verifiable,label,claim,evidence", *bare, *rows]))
    with pytest.warns(SpanwiseWarning, match="nearly always labelled NOT ENOUGH INFO"):
        claims = [item.detail for item in read_claims(tmp_path / "a.csv", DatasetReader())]
    first, others = claims[0], claims[len(bare) :]
    assert {len(claim.evidence) for claim in (first, *others)} == {5}
    assert first.evidence[0].text == "Ivo Lund saw Cork."
    assert all(claim.evidence[0].text == claim.text for claim in others)


@pytest.fixture(scope="module")
def masked_lm(tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("lm"), masked_lm=True)


@pytest.fixture(scope="module")
def schemas(tmp_path_factory):
    path = tmp_path_factory.mktemp("dpr") / "dpr.txt"
    blocks = (
        f"{person} saw {town} and {firm}. It {verb}.\nit\n{town}, {firm}\n{answer}\n\n"
        for person, town, firm in product(PEOPLE[:3], TOWNS[:3], FIRMS[:2])
        for verb, answer in (("works", firm), ("was born", town))
    )
    path.write_text("".join(blocks))
    return path


@pytest.mark.parametrize("divisor", ["pieces", "window", "one"])
def test_the_margin_loss_equals_a_loop_over_the_masked_lm(masked_lm, schemas, divisor):
    records = PronounTask.read(schemas, DatasetReader())[:4]
    task = PronounTask.start(Recipe(task="pronoun", model={"divisor": divisor}), str(masked_lm), [])
    reference = transformers.AutoModelForMaskedLM.from_pretrained(masked_lm)
    tokenizer = transformers.AutoTokenizer.from_pretrained(masked_lm)

    def loss(record, candidate):
        targets = tokenizer.encode(
            candidate, add_special_tokens=False, padding=False, truncation=False
        )
        text = record.document.text.replace("It", " ".join(["[MASK]"] * len(targets)))
        ids = tokenizer(text, return_tensors="pt", padding=False, truncation=False)["input_ids"]
        scores = reference(ids).logits[ids == task.tokenizer.mask_id].log_softmax(-1)
        total = -scores[range(len(targets)), targets].sum().item()
        return total / {"pieces": len(targets), "window": 64, "one": 1}[divisor]

    pairs = [[loss(r, r.detail.candidates[r.detail.answer - n]) for n in (0, 1)] for r in records]
    found = task.model.eval()(task.collate(task.examples(records, DataSource(path="a"), None)))
    assert found["answer"].item() == pytest.approx(sum(right for right, _ in pairs), rel=1e-4)
    hinges = sum(max(0, 0.2 + right - wrong) for right, wrong in pairs)
    assert found["margin"].item() == pytest.approx(hinges, rel=1e-3)


def test_pronouns_are_scored_untrained_and_then_learned(
    toy_recipe, masked_lm, schemas, cli, tmp_path
):
    assert json.loads(cli("evaluate", masked_lm, schemas).out)["accuracy"] < 75
    model, _ = train("pronoun", toy_recipe, schemas, base=masked_lm, epochs=20, export="int8")
    assert json.loads(cli("evaluate", model, schemas).out)["accuracy"] == 100
    cli("predict", model, schemas, "-o", tmp_path / "out.tsv")
    assert (tmp_path / "out.tsv").read_text().startswith("0\tAcme Mills\n1\tOslo\n")

    header = "ID|Text|Pronoun|Pronoun-offset|A|A-offset|A-coref|B|B-offset|B-coref"
    text = "Ana Berg met Eva Roth in Oslo. She works."
    row = ["a-1", text, "She", 31, "Ana Berg", 0, "TRUE", "Eva Roth", 13, "FALSE"]
    gap = table(tmp_path / "gap.tsv", header, [row])
    cli("predict", model, gap, "-o", tmp_path / "out.tsv")
    assert (tmp_path / "out.tsv").read_text() in ("a-1\tTRUE\tFALSE\n", "a-1\tFALSE\tTRUE\n")
    assert cli("score", "gap", gap, tmp_path / "out.tsv").out == cli("evaluate", model, gap).out
    bare = table(gap, header.replace("|A-coref", "").replace("|B-coref", ""), [row[:6] + row[7:9]])
    cli("predict", model, bare, "-o", tmp_path / "bare.tsv")
    assert (tmp_path / "bare.tsv").read_text() == (tmp_path / "out.tsv").read_text()
    assert "has no label" in cli("evaluate", model, bare).err


def test_scoring_pronouns_without_a_masked_lm_head_is_an_error(toy_recipe, schemas, cli):
    result = cli("evaluate", toy_recipe["base"], schemas)
    assert (result.status, "no masked-LM head" in result.err) == (2, True)


def test_a_candidate_takes_the_pronouns_grammar_and_a_long_text_keeps_its_surroundings():
    tokenizer = SubwordTokenizer(toy_tokenizer("bpe"))
    decode = tokenizer._tokenizer.decode

    def filled(text, pronoun, size=64):
        span = Span(text.index(pronoun), text.index(pronoun) + len(pronoun))
        [inputs], whole = cloze_inputs(text, span, ["The man"], tokenizer, size)
        assert set(inputs["piece_ids"][inputs["places"]]) == {tokenizer.mask_id}
        inputs["piece_ids"][inputs["places"]] = inputs["targets"]
        assert len(inputs["piece_ids"]) <= size
        return decode(inputs["piece_ids"].tolist()).replace(" ", "").replace("Ġ", " "), whole

    assert filled("Berg saw his dog.", "his") == ("Berg saw the man's dog.", True)
    assert filled("Berg saw her.", "her") == ("Berg saw the man.", True)
    assert filled("Yes. [MASK]  's dog.", "[MASK]") == ("Yes. The man's dog.", True)
    text, whole = filled("Berg saw Oslo and " * 30 + "him in Lima" + " in Cork" * 30, "him", 32)
    assert ("Oslo and the man in Lima" in text, whole) == (True, False)


def test_every_person_competes_for_a_gap_pronoun():
    tagged = marked("[0 Ana Berg] and [1 Eva Berg] met [2 Mia]. [0 Ana] said [0 she] left.")
    problem = PronounProblem(
        Span(0, 1), ("Ana Berg", "Eva Berg"), 0, places=(Span(0, 8), Span(13, 21))
    )
    assert rivals(problem, tagged) == {"Ana Berg": 0, "Eva Berg": 1, "Mia": None, "Ana": 0}


def test_spanberts_flags_train_evaluate_and_sweep(toy_recipe, tmp_path, cli, monkeypatch):
    kinds = [("saw " * 8, "neutral"), ("never " * 8, "entailment")]
    rows = [(n, kinds[n % 2][0], fact, kinds[n % 2][1]) for n, fact in enumerate(FACTS)]
    header = "index|sentence1|sentence2|gold_label"
    table(tmp_path / "train.tsv", header, rows[:48])
    table(tmp_path / "dev_matched.tsv", header, rows[48:])
    table(
        tmp_path / "test_mismatched.tsv", "index|sentence1|sentence2", [row[:3] for row in rows[:2]]
    )
    real = spanwise.train
    monkeypatch.setattr(spanwise, "train", lambda *a, **keys: real(*a, **keys, export="none"))
    monkeypatch.setattr("spanwise.cli.spanbert._RATES", [1e-7, 5e-3])
    flags = [
        "--task_name",
        "MNLI",
        "--data_dir",
        tmp_path,
        "--output_dir",
        tmp_path / "out",
        "--do_eval",
    ]
    training = (
        "--do_train --train_batch_size 8 --gradient_accumulation_steps 2 --num_train_epochs 9"
    )
    training += " --max_seq_length 32 --eval_per_epoch 2 --eval_batch_size 32 --no_cuda"
    result = cli("spanbert", "glue", *flags, *training.split(), "--model", toy_recipe["base"])
    assert json.loads(result.out)["accuracy"] == 100
    assert "encoder_lr = 0.005" in (tmp_path / "out/recipe.toml").read_text()
    log = map(json.loads, (tmp_path / "out/metrics.jsonl").read_text().splitlines())
    assert [entry["step"] for entry in log if entry["split"] == "dev"] == list(range(3, 55, 3))
    assert "The best learning rate is 0.005" in result.err
    cli("spanbert", "glue", *flags, "--eval_test", "--eval_set", "MNLI-mm")
    assert (tmp_path / "out/predictions.tsv").read_text().split()[3::2] == ["neutral", "entailment"]


def test_spanberts_readme_command_becomes_its_recipe(cli, monkeypatch):
    calls = []
    monkeypatch.setattr(spanwise, "train", lambda task, **keys: calls.append((task, keys)))
    flags = "--do_train --model spanbert-base-cased --train_file a.json --dev_file b.json"
    flags += " --train_batch_size 32 --eval_batch_size 32 --learning_rate 2e-5 --num_train_epochs 4"
    flags += " --max_seq_length 512 --doc_stride 128 --eval_metric best_f1 --output_dir out"
    assert cli("spanbert", "squad", *flags.split(), "--version_2_with_negative").status == 0
    [(task, keys)] = calls
    assert (task, keys["base"], keys["epochs"]) == ("qa", "SpanBERT/spanbert-base-cased", 4)
    assert math.isclose(keys["encoder_lr"], 2e-5)
    assert (keys["model"]["window"], keys["model"]["stride"]) == (512, 128)
