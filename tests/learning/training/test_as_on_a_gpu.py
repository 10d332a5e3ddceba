"""Every task and setting, with its heads in half precision and its dev scored in batches."""

import json
import math
from dataclasses import replace

import pytest

import spanwise
from spanwise.formats.datasets.conll import write_conll

from helpers import (
    TINY_HEADS,
    TOWNS,
    save_tiny_deberta,
    save_tiny_encoder,
    toy_claim,
    toy_document,
    toy_judgements,
    toy_story,
    toy_tacred,
    write_jsonl,
)

JOINT = TINY_HEADS | {"biaffine_width": 16, "neighbours": 4}
SETTINGS = ["pipeline", "joint", "joint-m", "gp", "gc"]
RUNS = [
    ("graph", "documents.jsonl", TINY_HEADS),
    ("graph", "stories.jsonl", TINY_HEADS),
    *(("graph", "documents.jsonl", JOINT | {"setting": setting}) for setting in SETTINGS),
    ("coref", "stories.conll", {"hidden_width": 32, "longest_span": 3, "order": 2}),
    ("relations", "documents.jsonl", {"head": "atlop", "pair_width": 32}),
    ("relations", "documents.jsonl", {"head": "corefbert", "entity_width": 16}),
    ("sentence-relations", "tacred.json", {}),
    *(("reader", "questions.jsonl", {"loss": loss}) for loss in ("ranking", "paper", "released")),
    *(("qa", "questions.jsonl", {"head": head}) for head in ("span", "count", "tags")),
    ("glue", "classes.jsonl", {}),
    ("glue", "similarities.tsv", {}),
    ("verify", "fever.jsonl", {}),
    ("pronoun", "dpr.txt", {}),
    ("claims", "judgements.jsonl", {}),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, seeds = tmp_path_factory.mktemp("gpu"), range(5)
    texts = {town: f"Berg was born in {town}." for town in TOWNS}
    asked = [
        {"text": text, "questions": [{"question": "Where?", "answers": [town]}]}
        for town, text in texts.items()
    ]
    records = {
        "documents.jsonl": map(toy_document, seeds),
        "stories.jsonl": (toy_story(seed).to_dict() for seed in seeds),
        "tacred.json": map(toy_tacred, seeds),
        "questions.jsonl": asked,
        "classes.jsonl": ({"text": t, "label": "ab"[n % 2]} for n, t in enumerate(texts.values())),
        "fever.jsonl": map(toy_claim, seeds),
        "judgements.jsonl": map(toy_judgements, seeds),
    }
    for name, own in records.items():
        write_jsonl(folder / name, own)
    stories = (write_conll(replace(toy_story(seed), id=seed)) for seed in seeds)
    (folder / "stories.conll").write_text("".join(stories))
    rows = (f"{n}\t{text}\tBerg saw Oslo.\t{n}.5\n" for n, text in enumerate(texts.values()))
    (folder / "similarities.tsv").write_text(f"index\tsentence1\tsentence2\tlabel\n{''.join(rows)}")
    schemas = (
        f"Berg saw {town} and Lund. It works.\nit\n{town}, Lund\n{town}\n\n" for town in TOWNS
    )
    (folder / "dpr.txt").write_text("".join(schemas))
    save_tiny_encoder(folder / "encoder", masked_lm=True, intermediate_size=32)
    save_tiny_deberta(folder / "deberta")
    return folder


def name_of(run):
    task, data, model = run
    return f"{task}-{model.get('setting') or model.get('head') or model.get('loss') or data}"


@pytest.mark.parametrize("run", RUNS, ids=name_of)
def test_a_step_in_half_precision_and_dev_in_batches(
    run, folder, half_precision, dev_batches, tmp_path
):
    task, data, model = run
    settings = {"max_steps": 1, "device": "cpu", "precision": "fp32", "export": "none"}
    settings |= {"train": folder / data, "dev_share": 0.4, "batch_size": 3, "model": model}
    base = folder / ("deberta" if task == "claims" else "encoder")
    # The trainer refuses a gradient that is not finite.
    batched = spanwise.train(task, base=base, output=tmp_path, **settings)
    assert [0 < loss < math.inf for loss in half_precision] == [True, True]

    unbatched = json.loads((tmp_path / "metrics.jsonl").read_text().splitlines()[-1])
    assert batched == pytest.approx({name: unbatched[name] for name in batched}, abs=0.01)
    # The first two read several sequences in one call, and ATLOP needs the attention weights.
    unshared = task in ("verify", "claims") or model.get("head") == "atlop"
    assert bool(dev_batches) != unshared
