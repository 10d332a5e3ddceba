"""Checkpoints that are built here, with the layouts of those that the papers released."""

import json
import os

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from spanwise import ModelError, Reader
from spanwise.learning.encoders import released
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.encoders.masked_lm import MaskedLmEncoder
from spanwise.learning.tasks.qa.heads import CountHead
from spanwise.learning.tasks.qa.task import QaTask
from spanwise.learning.tasks.reader.task import ReaderTask
from spanwise.learning.training.recipe import Recipe
from spanwise.text.segmentation import segment

from helpers import save_tiny_encoder


@pytest.fixture
def source(tmp_path, monkeypatch):
    """A modern folder, whose tokenizer stands in for cased BERT's."""
    folder = save_tiny_encoder(tmp_path / "source")
    size = json.loads((folder / "config.json").read_text())["vocab_size"]
    monkeypatch.setitem(released.VOCABULARIES, size, ("bert", str(folder)))
    return folder


def archive(source, prefix="bert.", more=None, without="pooler"):
    """Only an old config.json and a pytorch_model.bin, in half precision with the old names."""
    folder = source.with_name("archive")
    folder.mkdir()
    config = json.loads((source / "config.json").read_text())
    modern = ("model_type", "architectures", "transformers_version", "dtype")
    (folder / "config.json").write_text(
        json.dumps({k: v for k, v in config.items() if k not in modern})
    )
    weights = {}
    for key, value in load_file(source / "model.safetensors").items():
        old = key.replace("LayerNorm.weight", "LayerNorm.gamma").replace("Norm.bias", "Norm.beta")
        if without not in key:
            weights[prefix + old] = (value + 0.25).half()
    torch.save(weights | (more or {}), folder / "pytorch_model.bin")
    return str(folder)


@pytest.mark.parametrize("prefix", ["bert.", "decoder.bert.", ""])
def test_every_weight_of_spanberts_layout_arrives(source, prefix):
    encoder, tokenizer = Encoder.pretrained(archive(source, prefix), dropout=0)
    expected = load_file(source / "model.safetensors")
    for key, value in encoder.transformer.state_dict().items():
        assert torch.equal(value, (expected[key] + 0.25).half().float()), key
    assert len(tokenizer.split(segment("Berg works")).ids) == 2


def test_a_missing_weight_or_head_is_an_error(source):
    with pytest.raises(ModelError, match="lacks 2 of its encoder's weights"):
        Encoder.pretrained(archive(source, without="attention.self.key"), dropout=0)
    with pytest.raises(ModelError, match="no masked-LM head"):
        MaskedLmEncoder.pretrained(str(source), dropout=0)


class _Planted:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_pickle_is_read_as_weights_only(source, tmp_path):
    with pytest.raises(ModelError, match="cannot be loaded"):
        Encoder.pretrained(archive(source, more={"x": _Planted(tmp_path / "ran")}), dropout=0)
    assert not (tmp_path / "ran").exists()


def test_a_bare_cased_vocabulary_is_never_lowercased(source):
    folder = archive(source)
    with open(f"{folder}/vocab.txt", "w") as vocabulary:
        vocabulary.write("\n".join("[CLS] [PAD] [SEP] [UNK] [MASK] a ? * berg Berg".split()))
    assert Encoder.pretrained(folder, dropout=0)[1].split(segment("Berg berg")).ids.tolist() == [
        9,
        8,
    ]


def test_corefberts_quoref_head_is_kept_and_answers(source, tmp_path, monkeypatch):
    monkeypatch.setenv("SPANWISE_CACHE", str(tmp_path / "cache"))
    head = CountHead(transformers.AutoConfig.from_pretrained(source), 30, 2, dropout=0)
    head.qa_classifier.bias.data[2] = 50
    folder = archive(source, more=head.state_dict())
    task = QaTask.start(Recipe(task="qa"), folder, [])
    torch.testing.assert_close(task.model.head.state_dict(), head.state_dict())
    text = " ".join(f"{word} {number}" for number, word in enumerate(["Oslo", "Lima"] * 20))
    [answer] = Reader.load(folder).ask("Who?", text, always_answer=True)
    assert len(answer.parts) == 1


def test_a_released_squad_checkpoint_is_evaluated_as_the_flags_say(source, tmp_path, cli):
    head = {"qa_outputs.weight": torch.ones(2, 32).tril(9), "qa_outputs.bias": torch.zeros(2)}
    asked = {"context": "Berg works for Acme Mills in Oslo.", "qas": [{"question": "Who?"}]}
    (tmp_path / "test.json").write_text(json.dumps({"data": [{"paragraphs": [asked]}]}))
    flags = ["--do_eval", "--eval_test", "--test_file", tmp_path / "test.json"]
    flags += ["--max_seq_length", 32, "--max_answer_length", 1]
    result = cli("spanbert", "squad", *flags, "--output_dir", archive(source, more=head))
    assert (result.status, "has no answers to score" in result.err) == (0, True)
    [answer] = json.loads((tmp_path / "archive/predictions.json").read_text()).values()
    assert len(answer.split()) == 1


@pytest.mark.parametrize("name", ["model.safetensors", "pytorch_model.bin"])
def test_a_sharded_checkpoint_keeps_its_pmr_head(source, name):
    shapes = {"1.weight": (8, 32), "1.bias": (8,), "2.weight": (32, 8), "2.bias": (32,)}
    head = {f"classifier{key}": torch.randn(shape) for key, shape in shapes.items()}
    weights = load_file(source / "model.safetensors")
    weights |= {f"span_transfer.{key}": value for key, value in head.items()}
    (source / "model.safetensors").unlink()
    shard_of = {key: f"{number % 3}-{name}" for number, key in enumerate(weights)}
    for shard in set(shard_of.values()):
        own = {key: value.clone() for key, value in weights.items() if shard_of[key] == shard}
        (torch.save if name.endswith(".bin") else save_file)(own, source / shard)
    (source / f"{name}.index.json").write_text(json.dumps({"metadata": {}, "weight_map": shard_of}))
    task = ReaderTask.start(Recipe(task="reader"), str(source), [])
    torch.testing.assert_close(task.model.extractor.state_dict(), head)

    (source / f"0-{name}").unlink()
    with pytest.raises(ModelError, match="lacks its shard 0-"):
        released.released_head(str(source))


def test_berts_own_pooler_is_the_start(source):
    pooler = torch.nn.Linear(32, 32)
    released.load_pooler(pooler, str(source))
    assert torch.equal(
        pooler.weight, load_file(source / "model.safetensors")["pooler.dense.weight"]
    )
