import json
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations_with_replacement

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch.nn import functional

import spanwise
from spanwise import Document, ModelError, Reader, UsageError
from spanwise.formats.datasets import DatasetReader
from spanwise.learning.backend import TorchBackend
from spanwise.learning.tasks.reader.scoring import Prediction, submission
from spanwise.learning.tasks.reader.task import ReaderTask
from spanwise.learning.training.recipe import load_recipe
from spanwise.runtime.reading.passage import Passage
from spanwise.runtime.reading.settings import option_query
from spanwise.runtime.reading.span_predictor import query_windowing

from helpers import (
    FIRMS,
    PEOPLE,
    TOWNS,
    released_reader,
    save_tiny_encoder,
    toy_document,
    write_jsonl,
)

STORY = "Mia Holt was born in Cork. Holt never saw Lima. Holt works for Nova Labs."


def toy_reading(seed):
    """One sentence with entities, a class and two questions, of which one has no answer."""
    rng = random.Random(seed)
    person, verb = rng.choice(PEOPLE), rng.choice(["born", "works"])
    other = rng.choice(TOWNS if verb == "born" else FIRMS)
    text = f"{person} {'was born in' if verb == 'born' else 'works for'} {other}."
    places = {
        "person": (0, len(person)),
        "town" if verb == "born" else "firm": (text.index(other), len(text) - 1),
    }
    return {
        "text": text + " " * seed,  # so that no two are the same text
        "entities": [
            {"label": x, "mentions": [{"start": a, "end": b}]} for x, (a, b) in places.items()
        ],
        "label": verb,
        "questions": [
            {"question": f"{v}?", "answers": [other] * (v == verb)} for v in ("born", "works")
        ],
    }


@pytest.fixture(scope="module")
def trained(toy_recipe, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reader")
    data = write_jsonl(folder / "train.jsonl", map(toy_reading, range(80)))
    changes = {"train": data, "dev": None, "model": {}, "epochs": 14, "batch_size": 12}
    changes |= {"export": "int8", "encoder_lr": 2e-3, "head_lr": 1e-3}
    # To match a query with a text takes two layers, and attention that starts out uneven.
    shape = {"num_hidden_layers": 2, "intermediate_size": 64, "initializer_range": 0.15}
    changes["base"] = save_tiny_encoder(folder / "encoder", **shape)
    scores = spanwise.train("reader", output=folder / "model", **toy_recipe | changes)
    assert min(scores[name] for name in ("f1", "entity_f1", "accuracy")) > 90
    return folder / "model"


@pytest.fixture(scope="module")
def reader(trained):
    return Reader.load(trained)


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPANWISE_CACHE", str(tmp_path / "cache"))


def test_one_model_answers_finds_and_classifies(reader):
    text = "Mia Holt was born in Cork."
    [answer] = reader.ask("born?", text)
    assert (answer.start, answer.end, answer.text) == (21, 25, "Cork")
    assert reader.ask("works?", text) == []
    assert len(reader.ask("works?", text, always_answer=True)) == 1
    assert [(e.name, e.label) for e in reader.find(text).entities] == [
        ("Mia Holt", "person"),
        ("Cork", "town"),
    ]
    result = reader.classify(text)
    assert (result.label, list(result.scores)) == ("born", ["born", "works"])
    assert result.rationale.text == text[result.rationale.start : result.rationale.end]


def test_answers_from_several_texts_are_ranked_and_distinct(reader):
    texts = ["Eva Roth works for Nova Labs.", Document("Ivo Lund was born in Oslo.", id="b")] * 2
    assert [(a.source, a.text) for a in reader.ask("born?", texts, top=3)] == [("b", "Oslo")]
    answers = reader.ask("born?", STORY * 40, top=5, always_answer=True)
    assert len({answer.text for answer in answers}) == 5
    assert [a.score for a in answers] == sorted((a.score for a in answers), reverse=True)
    assert all(a.text == (STORY * 40)[a.start : a.end] for a in answers)


def test_every_window_of_a_long_text_is_searched(reader):
    text = "Mia Holt was born in Cork. " * 60
    found = reader.find(text, ["town"], min_score=0, nested=True)
    assert max(m.end for entity in found.entities for m in entity.mentions) > len(text) - 30


def test_label_order_batch_and_threads_change_nothing(reader):
    labels = ["person", "town", "firm"]
    found, chosen = reader.find(STORY, labels), reader.classify(STORY, labels)
    assert found.entities
    assert reader.classify(STORY, labels[::-1]) == chosen
    assert list(reader.find_many(["Oslo.", STORY * 9, STORY], labels[::-1]))[-1] == found
    with ThreadPoolExecutor(8) as pool:
        alone = [reader.find(STORY, [label]) for label in labels]
        assert list(pool.map(lambda x: reader.find(STORY, [x]), labels * 9)) == alone * 9


@pytest.mark.parametrize("text", ["", " \r\n", "\u200b"])
def test_an_empty_text_gives_an_empty_result(reader, text):
    assert reader.ask("born?", text, always_answer=True) == []
    assert reader.find(text).entities == []
    assert reader.classify(text).label is None


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda r: r.ask(" ", STORY), "question is empty"),
        (lambda r: r.ask("why " * 99, ""), "more than half the window.*--window"),
        (lambda r: r.find(STORY, []), "at least one label"),
        (lambda r: r.find(STORY, ["a", "b", "a"]), "'a' is given twice"),
        (lambda r: r.find(STORY, map(str, range(201))), "--max-labels"),
        (lambda r: r.classify(STORY, ["a"]), "at least two labels"),
    ],
)
def test_wrong_calls_are_refused(reader, call, cause):
    with pytest.raises(UsageError, match=cause):
        call(reader)


def test_the_commands_write_the_contracts_keys(cli, trained, tmp_path):
    text = b"Mia Holt was born in Cork."
    asked = json.loads(cli("ask", "born?", "-", "--model", trained, stdin=text).out)
    assert list(asked) == ["format", "id", "question", "answers"]
    assert list(asked["answers"][0]) == ["source", "start", "end", "text", "score", "evidence"]
    found = cli("find", "-", "--model", trained, "--label", "town", stdin=text).out
    assert [entity.name for entity in Document.from_json(found).entities] == ["Cork"]
    chosen = json.loads(cli("classify", "-", "--model", trained, stdin=text).out)
    assert list(chosen) == ["format", "id", "label", "scores", "rationale"]
    for command in (["ask", "born?"], ["find"], ["classify"]):
        shown = cli(*command, "-", "--model", trained, "--format", "table", stdin=text)
        assert (shown.status, "Cork" in shown.out or "born" in shown.out) == (0, True)

    records = [
        {"id": n, "question": q, "text": text.decode()}
        for n, q in enumerate(["born?", "", "works?"])
    ]
    path = write_jsonl(tmp_path / "questions.jsonl", records)
    for inputs in ([], ["-"]):
        result = cli("ask", "--questions", path, *inputs, "--model", trained, stdin=text)
        replies = [(r["id"], len(r["answers"])) for r in map(json.loads, result.out.splitlines())]
        assert (result.status, replies) == (1, [(0, 1), (2, 0)])
        assert "Record 1: The question is empty" in result.err
    assert cli("ask", "born?", tmp_path / "missing.txt", "--model", trained).out == ""


def test_few_shot_training_starts_from_a_reader_and_saves_its_labels(cli, trained, tmp_path):
    data = write_jsonl(tmp_path / "mine.jsonl", map(toy_document, range(40)))
    (tmp_path / "labels.txt").write_text("PER=a person")
    flags = [
        "--shots",
        2,
        "--labels",
        tmp_path / "labels.txt",
        "--max-steps",
        2,
        "--set",
        "export=none",
    ]
    result = cli(
        "train", "reader", "--train", data, "--base", trained, "-o", tmp_path / "m", *flags
    )
    assert "Dev at step 0: entity_f1" in result.err
    assert "training, 5 records" in (tmp_path / "m" / "README.md").read_text()  # 3 x 2, less dev
    settings = json.loads((tmp_path / "m" / "spanwise.json").read_text())["settings"]
    assert settings["entity_labels"] == {"LOC": "", "ORG": "", "PER": "a person"}


def test_a_glue_submission_has_the_files_own_ids_and_labels(tmp_path):
    path = tmp_path / "qqp.tsv"
    path.write_text("id\tquestion1\tquestion2\tis_duplicate\n7\tA?\tB?\t0\n9\tA?\tA?\t1\n")
    records = ReaderTask.read(path, DatasetReader())
    predictions = [
        Prediction(record, Document(record.document.text, label=label), [])
        for record, label in zip(records, ["paraphrase", "different"], strict=True)
    ]
    assert submission(predictions, 0) == "index\tprediction\n7\t1\n9\t0\n"


@pytest.mark.parametrize(
    ("question", "query"),
    [("He felt _ .", "He felt ill ."), ("What is max_len?", "What is max_len? ill")],
)
def test_an_option_fills_a_gap_or_follows_its_question(question, query):
    assert option_query(question, "ill") == query


@pytest.mark.parametrize("loss", ["paper", "released"])
def test_the_loss_equals_a_loop_over_the_papers_equations(toy_recipe, tmp_path, loss):
    path = write_jsonl(tmp_path / "a.jsonl", [toy_reading(0), toy_reading(1)])
    recipe = load_recipe("reader", None, {"train": path, "model": {"loss": loss, "rotary": False}})
    records = ReaderTask.read(path, DatasetReader())
    task = ReaderTask.start(recipe, str(toy_recipe["base"]), records)
    examples = task.examples(records, recipe.train[0], np.random.default_rng(0))
    model, batch = task.model.eval(), task.collate(examples)

    cells = []
    for example in examples:
        ids, cases, segments = (
            torch.tensor(example.inputs[f"piece_{x}"])[None] for x in ("ids", "cases", "segments")
        )
        states, head = model.encoder(ids, cases, segments=segments)[0], model.extractor
        starts = head.classifier2(functional.gelu(head.classifier1(states)))
        cells.append((starts[0] @ states[0], example.relevant))
        text = range(int((segments == 0).sum()), len(states) - 1)
        if example.cells is not None:
            pairs = combinations_with_replacement(text, 2)
            cells += [(starts[i] @ states[j], (i, j) in example.cells) for i, j in pairs]
    expected = -sum(functional.logsigmoid(logit if gold else -logit) for logit, gold in cells)
    torch.testing.assert_close(sum(model(batch).values()), expected, rtol=1e-4, atol=0)
    assert batch["counts"]["span"] == len(examples if loss == "paper" else cells)


def read_window(task, question, text):
    passage = Passage.of(text, task.tokenizer)
    windowing = query_windowing(task.reader_settings, task.tokenizer, question)
    inputs = windowing.inputs(
        passage.subwords, next(windowing.plan(passage.words, passage.subwords))
    )
    return inputs, TorchBackend(task.model).run("read", inputs)


def test_a_checkpoint_with_pmrs_layout_loads_whole(tmp_path):
    folder = save_tiny_encoder(tmp_path / "pmr", "bpe")
    encoder = transformers.AutoModel.from_pretrained(folder).eval()
    weights = {
        f"roberta.{k}": v
        for k, v in load_file(folder / "model.safetensors").items()
        if "pooler" not in k
    }
    shapes = {"1.weight": (1024, 32), "1.bias": (1024,), "2.weight": (32, 1024), "2.bias": (32,)}
    head = {
        f"span_transfer.classifier{name}": torch.randn(shape) / 9 for name, shape in shapes.items()
    }
    (folder / "model.safetensors").unlink()
    torch.save(
        weights | head | {"roberta.embeddings.position_ids": torch.arange(64)[None]},
        folder / "pytorch_model.bin",
    )

    inputs, scores = read_window(released_reader(folder), "Who?", STORY)
    reference = Tokenizer.from_file(str(folder / "tokenizer.json"))
    reference.no_truncation()
    assert inputs["piece_ids"].tolist() == reference.encode("Who?", " " + STORY).ids
    states = encoder(torch.tensor(inputs["piece_ids"])[None])[0][0].detach()
    w1, b1, w2, b2 = head.values()
    matrix = (functional.gelu(states @ w1.T + b1) @ w2.T + b2) @ states.T
    matrix = matrix.numpy()
    assert scores["relevance"][0] == pytest.approx(matrix[0, 0], abs=1e-3)
    expected = matrix[inputs["first_pieces"][1], inputs["last_pieces"][3]]
    assert scores["span_logits"][1, 2] == pytest.approx(expected, abs=1e-3)


def test_a_start_end_checkpoint_is_converted_once_and_then_needs_no_torch(tmp_path, monkeypatch):
    folder = save_tiny_encoder(tmp_path / "qa")
    with pytest.raises(ModelError, match="no question-answering or PMR head"):
        Reader.load(folder)
    model = transformers.AutoModelForQuestionAnswering.from_pretrained(folder).eval()
    torch.nn.init.normal_(model.qa_outputs.weight)
    model.save_pretrained(folder)

    inputs, scores = read_window(released_reader(folder), "born?", STORY)
    pair = Tokenizer.from_file(str(folder / "tokenizer.json"))
    pair.no_truncation()
    pair = pair.encode("born?", STORY)
    with torch.no_grad():
        output = model(torch.tensor([pair.ids]), token_type_ids=torch.tensor([pair.type_ids]))
    start, end = output.start_logits[0], output.end_logits[0]
    margin = start[inputs["first_pieces"][1]] + end[inputs["last_pieces"][3]] - start[0] - end[0]
    assert scores["span_logits"][1, 2] + scores["relevance"][0] == pytest.approx(
        margin.item(), abs=1e-3
    )

    first = Reader.load(folder).ask("born?", STORY, always_answer=True)
    monkeypatch.setitem(sys.modules, "spanwise.learning.tasks.reader.conversion", None)
    assert Reader.load(folder).ask("born?", STORY, always_answer=True) == first != []
    with pytest.raises(ModelError, match="only answers questions"):
        Reader.load(folder).find(STORY, ["town"])
