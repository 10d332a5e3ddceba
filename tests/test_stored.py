"""Files that earlier releases wrote must open, whole, for good. Never regenerate them."""

import json
import shutil
from pathlib import Path

import pytest

import spanwise
from spanwise import Document, Extractor
from spanwise.corpus.prepare.shards import Corpus
from spanwise.formats.datasets import DatasetReader
from spanwise.learning.api import evaluate

from helpers import chain_texts

VERSIONS = sorted((Path(__file__).parent / "stored").glob("format-*"))
pytestmark = pytest.mark.parametrize("stored", VERSIONS, ids=lambda path: path.name)


def test_a_stored_document_opens_whole(stored):
    saved = (stored / "document.json").read_text("utf-8")
    assert Document.from_json(saved).to_dict() == json.loads(saved)


@pytest.mark.parametrize("backend", ["onnx", "torch"])
def test_a_stored_model_gives_its_stored_result(stored, backend):
    saved = Document.from_json((stored / "document.json").read_bytes())
    found = Extractor.load(stored / "model", backend=backend).extract(saved.text)
    assert sorted(found.triples()) == sorted(saved.triples()) != []
    scores = [sorted(relation.score for relation in d.relations) for d in (found, saved)]
    assert scores[0] == pytest.approx(scores[1], abs=0.02)


@pytest.mark.parametrize("backend", ["onnx", "torch"])
@pytest.mark.parametrize("name", ["pronoun-model", "coref-model"])
def test_a_stored_model_gives_its_stored_chains(stored, name, backend):
    saved = Document.from_json((stored / f"{name}.json").read_bytes())
    found = Extractor.load(stored / name, backend=backend).extract(saved.text)
    assert chain_texts(found) == chain_texts(saved) != []


def test_a_stored_recipe_resumes_its_stored_checkpoint(stored, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(stored, tmp_path / "copy"))
    scores = spanwise.train("graph", config="recipe.toml", output="paused")
    assert "Resuming after step 1." in capsys.readouterr().err
    assert scores["relation_f1"] > 90


@pytest.mark.filterwarnings("ignore:.*SST-2")
@pytest.mark.parametrize("backend", ["onnx", "torch"])
def test_a_stored_model_of_each_task_keeps_its_scores(stored, backend):
    folders = sorted((stored / "tasks").iterdir())
    for folder in folders:
        saved = json.loads((folder / "scores.json").read_text())
        found = evaluate(folder, next(folder.glob("data.*")), DatasetReader(), backend=backend)
        assert {name: found[name] for name in saved} == pytest.approx(saved, abs=5), folder.name
    assert len(folders) >= 9


@pytest.mark.parametrize(("kind", "words"), [("text", "has a harbour"), ("anchors", "left Oslo")])
def test_a_stored_corpus_opens_whole(stored, kind, words):
    corpus = Corpus.open(stored / kind)
    lines = [line for shard in corpus.manifest.shards for line in corpus.lines(shard)]
    assert any(words in json.loads(line)["text"] for line in lines)
