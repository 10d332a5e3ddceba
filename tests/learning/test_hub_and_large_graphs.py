"""Models from a hub that is played in this process, and graphs whose weights lie beside them."""

import hashlib
import shutil

import httpx2
import huggingface_hub
import pytest
import torch
import transformers
from huggingface_hub import constants
from huggingface_hub.utils._http import default_client_factory

from spanwise import ModelError, Reader
from spanwise.learning.api import export
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.storage import graph_files
from spanwise.learning.storage.saving import save_model
from spanwise.runtime.folder import ModelFolder, open_model

from helpers import released_reader, save_tiny_encoder

TEXT = "Mia Holt was born in Cork. Holt works for Nova Labs."
REFUSALS = {
    "acme/gated": (401, "GatedRepo"),
    "acme/forbidden": (403, ""),
    "acme/private": (401, "RepoNotFound"),
}


def commit_of(folder):
    return hashlib.sha1(bytes(folder)).hexdigest()


def reply(path, revisions):
    """The hub's answer for the model acme/reader, which has a folder at each revision."""
    _, *parts = path.removeprefix("/api/models").split("/")
    if (name := "/".join(parts[:2])) != "acme/reader":
        status, code = REFUSALS[name]
        return httpx2.Response(status, headers={"X-Error-Code": code})
    route, revision, *file = parts[2:] or ["revision", "main"]
    folder = (revisions | {commit_of(f): f for f in revisions.values()}).get(revision)
    if folder is None:
        return httpx2.Response(404, headers={"X-Error-Code": "RevisionNotFound"})
    headers = {"X-Repo-Commit": commit_of(folder)}
    if route == "revision":
        return httpx2.Response(200, json={"id": name, "sha": commit_of(folder)})
    if not folder.joinpath(*file).exists():
        return httpx2.Response(404, headers=headers | {"X-Error-Code": "EntryNotFound"})
    if route == "tree":
        entries = [
            {"type": "file", "path": f.name, "size": f.stat().st_size, "oid": commit_of(f)}
            for f in folder.iterdir()
        ]
        return httpx2.Response(200, json=entries)
    headers["ETag"] = commit_of(folder.joinpath(*file))
    return httpx2.Response(200, headers=headers, content=folder.joinpath(*file).read_bytes())


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Gives the table of revisions, to be filled. No request leaves the process."""
    revisions = {}
    transport = httpx2.MockTransport(lambda request: reply(request.url.path, revisions))
    huggingface_hub.set_client_factory(lambda: httpx2.Client(transport=transport))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("SPANWISE_CACHE", str(tmp_path / "cache"))
    yield revisions
    huggingface_hub.set_client_factory(default_client_factory)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("acme/gated", "acme/gated is gated. Accept its terms"),
        ("acme/forbidden", "forbids access to the model acme/forbidden"),
        ("acme/private", "There is no model 'acme/private'.*hf auth login"),
        ("acme/reader@v9", "has no revision 'v9'"),
        ("reader-en/absent", "There is no model 'reader-en/absent'"),  # the hub is not asked
    ],
)
def test_a_refusal_names_its_cause(hub, name, cause):
    with pytest.raises(ModelError, match=cause):
        open_model(name)


def test_a_gated_base_or_checkpoint_is_called_gated(hub, cli, toy_recipe, tmp_path):
    flags = ["--train", toy_recipe["train"], "--base", "acme/gated", "-o", tmp_path / "out"]
    assert "is gated" in cli("train", "graph", *flags).err
    assert "is gated" in cli("ask", "Who?", "-", "--model", "acme/gated").err


def test_a_base_is_pinned_to_a_tag_or_a_commit(hub, tmp_path):
    hub["v1"] = save_tiny_encoder(tmp_path / "old", hidden_size=16)
    hub["main"] = save_tiny_encoder(tmp_path / "new", "bpe")
    for revision, expected in {"": 32, "@v1": 16, f"@{commit_of(hub['v1'])}": 16}.items():
        encoder, tokenizer = Encoder.pretrained(f"acme/reader{revision}", dropout=0)
        assert (encoder.width, "[CLS]" in tokenizer.serialised) == (expected, expected == 16)


def answer(model, **how):
    [found] = Reader.load(model, **how).ask("born?", TEXT, always_answer=True)
    return found.text, pytest.approx(found.score, abs=0.02)


def test_a_graph_too_large_for_one_file_exports_and_answers(hub, tmp_path, monkeypatch):
    checkpoint = save_tiny_encoder(tmp_path / "checkpoint")
    model = transformers.AutoModelForQuestionAnswering.from_pretrained(checkpoint)
    torch.nn.init.normal_(model.qa_outputs.weight, std=0.3)
    model.save_pretrained(checkpoint)
    folder = save_model(released_reader(checkpoint), tmp_path / "m", name="reader", language=None)
    expected = answer(folder.path, backend="torch")

    monkeypatch.setattr(graph_files, "LARGEST_GRAPH", 10_000)
    hub["v1"] = export(folder.path, "int8", output=tmp_path / "copy")
    assert "read.int8.onnx.data" in ModelFolder.open(hub["v1"]).manifest.files
    for backend in ("onnx", "torch"):  # in the hub's cache, every file is a link
        assert answer("acme/reader@v1", backend=backend) == expected

    replaced = export(folder.path, "fp32", output=shutil.copytree(hub["v1"], tmp_path / "again"))
    graph, data = sorted(replaced.glob("*.onnx*"))
    assert data.name == "read.fp32.onnx.data"
    assert graph.stat().st_size < data.stat().st_size
    assert answer(replaced) == expected
    data.write_bytes(data.read_bytes()[:-4])
    with pytest.raises(ModelError, match=r"read\.fp32\.onnx\.data is cut off"):
        Reader.load(replaced)
