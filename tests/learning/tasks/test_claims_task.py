"""The claim model: its packed attention against Hugging Face's own, and training on toy claims."""

import json
import random

import numpy as np
import pytest
import torch

import spanwise
from spanwise import DataError, ModelError
from spanwise.formats.datasets import DatasetReader
from spanwise.learning.api import evaluate, export, predict
from spanwise.learning.backend import TorchBackend
from spanwise.learning.tasks.claims.task import ClaimsTask
from spanwise.learning.training.padding import as_tensors
from spanwise.learning.training.recipe import Recipe
from spanwise.runtime.claims.packs import joined, pack
from spanwise.runtime.claims.reader import ClaimReader, ReaderFolders
from spanwise.runtime.folder import open_model
from spanwise.text.segmentation import segment

from helpers import save_tiny_deberta, save_tiny_encoder, toy_judgements, write_jsonl

PASSAGE = np.array([2, *range(10, 40), 3])  # longer than the buckets keep exact
QUERIES = [np.arange(50, 55), np.arange(60, 62), np.arange(20, 29)]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return save_tiny_deberta(tmp_path_factory.mktemp("deberta"))


@pytest.fixture(scope="module")
def model(base):
    return ClaimsTask.start(Recipe(task="claims"), str(base), []).model.eval()


@pytest.fixture(scope="module")
def trained(base, tmp_path_factory):
    folder = tmp_path_factory.mktemp("claims")
    data = write_jsonl(folder / "train.jsonl", map(toy_judgements, range(200)))
    rates = {"encoder_lr": 3e-3, "head_lr": 5e-3, "freeze_embeddings": False}
    spanwise.train(
        "claims", output=folder / "model", train=data, base=base, epochs=3, export="none", **rates
    )
    return folder / "model"


def test_a_joint_pass_equals_the_hugging_face_model(model):
    sequence = joined(PASSAGE, QUERIES[0])
    ours = TorchBackend(model).run("encode", pack(sequence, [QUERIES[0][:0]]))["passage_logit"]
    logits = model.encoder.transformer(torch.tensor(sequence)[None]).logits[0].detach()
    chance = logits.softmax(0)[1].item()
    assert ours[0] == pytest.approx(np.log(chance / (1 - chance)), abs=1e-4)


def test_a_packed_query_equals_dense_attention_with_a_mask_and_positions(model):
    from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

    deberta, length = model.encoder.transformer.deberta, len(PASSAGE)
    ours = TorchBackend(model).run("encode", pack(PASSAGE, QUERIES))["queries"]
    for query, found in zip(QUERIES, ours, strict=True):
        ids = torch.tensor([*PASSAGE, PASSAGE[0], *query])
        places = torch.tensor([*range(length), 0, *range(length, length + len(query))])
        mask = torch.ones(len(ids), len(ids), dtype=torch.long)
        mask[:length, length:] = 0
        distances = make_log_bucket_position(places[:, None] - places, 16, 512).long()
        embedded = deberta.embeddings(ids[None])
        states = deberta.encoder(embedded, mask[None], relative_pos=distances[None])[0]
        np.testing.assert_allclose(found, states[0, length].detach(), atol=1e-4)


def test_packs_of_one_batch_do_not_affect_each_other(model):
    packs = as_tensors(
        [pack(PASSAGE, QUERIES), pack(PASSAGE[20:], []), pack(PASSAGE[9:], QUERIES[1:])]
    )
    for one, together in zip(packs, model._encode(packs), strict=True):
        torch.testing.assert_close(model._encode([one])[0], together, atol=1e-5, rtol=1e-4)


def test_a_tiny_model_learns_claims_and_types_and_keeps_them_in_int8(trained, tmp_path):
    data = write_jsonl(tmp_path / "test.jsonl", map(toy_judgements, range(500, 530)))
    small = export(trained, "int8", output=tmp_path / "small")
    scores = evaluate(small, data, DatasetReader())
    assert min(scores["claim_f1"], scores["packed_f1"], scores["span_f1"]) > 90

    reader = ClaimReader(ReaderFolders.open(small), backend=None, device="cpu", threads=1)
    record = toy_judgements(900)
    claims = [claim for claim, _ in record["claims"]]
    together = reader.judge.judge(record["text"], claims)
    assert reader.judge.judge(record["text"], random.Random(0).sample(claims, 2)) == together
    alone = reader.judge.judge(record["text"], claims[:1])
    assert alone[claims[0]] == pytest.approx(together[claims[0]], abs=0.01)
    [town] = reader.find(segment("Eva Roth was born in Lima."), {"town": ""})
    assert (town.first, town.last, town.label) == (5, 5, "town")

    predict(small, data, DatasetReader(), tmp_path / "out.jsonl")
    first = json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])
    assert [[claim, score > 0.5] for claim, score in first["claims"]] == toy_judgements(500)[
        "claims"
    ]

    # The int8 graphs are the only copy of the weights, and training goes on from them.
    full, restored = (ClaimsTask.load(open_model(m)).model.state_dict() for m in (trained, small))
    for name, weight in full.items():
        torch.testing.assert_close(restored[name], weight, atol=weight.abs().max() / 50, rtol=0)


def test_a_base_that_cannot_pack_claims_is_refused(tmp_path):
    bert = str(save_tiny_encoder(tmp_path / "bert"))
    with pytest.raises(ModelError, match="no DeBERTa-v3"):
        ClaimsTask.start(Recipe(task="claims"), bert, [])
    with pytest.raises(ModelError, match="is a graph model"):
        ClaimsTask.start(Recipe(task="claims"), open_model("graph-en"), [])


@pytest.mark.parametrize(
    ("record", "complaint"),
    [
        ({"text": "Hi.", "claims": [["It is", "perhaps"]]}, r"line 1: .*bool"),
        ({"text": "Hi.", "claims": [], "types": {"word": [[0, 9]]}}, "not inside the text"),
        ({"text": "Hi.", "entities": []}, "Give records such as"),
    ],
)
def test_wrong_training_data_names_its_place(tmp_path, record, complaint):
    with pytest.raises(DataError, match=complaint):
        ClaimsTask.read(write_jsonl(tmp_path / "bad.jsonl", [record]), DatasetReader())
