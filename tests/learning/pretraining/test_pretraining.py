import json
import math
import re
import sys
from collections import Counter

import msgspec
import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file
from torch.nn import functional

from spanwise import Document, Entity, Mention, SpanwiseWarning
from spanwise.corpus.prepare import ledger
from spanwise.corpus.prepare.pairing import AnchorSettings
from spanwise.corpus.prepare.passages import TextSettings
from spanwise.corpus.prepare.run import prepare_corpus
from spanwise.corpus.prepare.shards import Corpus
from spanwise.learning.encoders.encoder import Encoder
from spanwise.learning.encoders.masked_lm import MaskedLmEncoder
from spanwise.learning.pretraining import stream
from spanwise.learning.pretraining.model import PretrainingModel
from spanwise.learning.pretraining.options import PretrainingOptions
from spanwise.learning.pretraining.run import resolve_options
from spanwise.learning.pretraining.stream import ShardStream
from spanwise.learning.pretraining.task import Pretraining, Streams
from spanwise.text.segmentation import segment

from doc_files import ROOT
from helpers import released_reader, run_on_two_processes, save_tiny_encoder, toy_document
from wiki import dump, toy_pages

ALL = {"mlm": 1.0, "sbo": 0.5, "mrp": 2.0, "wae": 1.0}


def story(seed):
    """Each capitalised word is a chain, as a tagger's nouns would be."""
    text, chains = toy_document(seed)["text"] + toy_document(seed + 1)["text"], {}
    for word in re.finditer(r"[A-Z]\w+", text):
        chains.setdefault(word[0], []).append(Mention(*word.span(), word[0]))
    return Document(text, entities=[Entity(n, "", "X", c) for n, c in enumerate(chains.values())])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """It holds the corpora `text` and `anchors`, and the masked LM `base`."""
    folder = tmp_path_factory.mktemp("pretraining")
    (folder / "own.jsonl").write_text("".join(story(n).to_json() + "\n" for n in range(80)))
    (folder / "dump.xml").write_text(dump(toy_pages()))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ledger, "SHARD_RECORDS", 9)
        prepare_corpus([folder / "own.jsonl"], folder / "text", TextSettings(), processes=1)
    settings = AnchorSettings(min_links=1, min_characters=0)
    prepare_corpus([folder / "dump.xml"], folder / "anchors", settings, processes=1)
    save_tiny_encoder(folder / "base", masked_lm=True)
    return folder


@pytest.fixture
def command(folder, tmp_path):
    def build(name, *flags, objectives=ALL):
        arguments = [
            "pretrain",
            "--base",
            folder / "base",
            "-o",
            tmp_path / name,
            "--device",
            "cpu",
        ]
        arguments += ["--data", folder / "text", "--data", folder / "anchors", "--encoder-lr", 3e-3]
        for setting in ("precision=fp32", "log_every=1", "model.dropout=0", "head_lr=5e-3"):
            arguments += ["--set", setting]
        for objective, weight in objectives.items():
            arguments += ["--objective", f"{objective}={weight}"]
        return [*arguments, *flags]

    return build


def log(output, split):
    entries = map(json.loads, (output / "metrics.jsonl").read_text().splitlines())
    return [entry for entry in entries if entry["split"] == split]


def one_batch(folder, **changes):
    """The model with sharp heads, a batch's examples, the batch and its mean losses."""
    fields = {"objectives": ALL, "masked_share": 0.4, "mention_share": 0.5, "boundary_targets": 3}
    options = resolve_options(PretrainingOptions(**fields | changes))
    model = PretrainingModel(str(folder / "base"), options, dropout=0).eval()
    torch.nn.init.normal_(model.objectives["mrp"].coef, std=0.3)
    streams = {k: ShardStream([Corpus.open(folder / k)], "train", 0) for k in ("text", "anchors")}
    task = Pretraining(model, options, streams["text"])
    examples = [task.augment(Streams(streams)[n], np.random.default_rng(n)) for n in range(6)]
    batch = task.collate(examples)
    means = {name: total.item() / batch["counts"][name] for name, total in model(batch).items()}
    return model, examples, means


def alone(model, cloze):
    """The unbatched model's output for a masked window, with every position's logits."""
    frame = model.tokenizer.frame
    ids = torch.tensor([[*frame.prefix, *cloze.shown, *frame.suffix]])
    output = model.encoder.transformer(ids, output_hidden_states=True)
    return output.logits[0], output.hidden_states[-1][0]


@torch.no_grad()
def test_mlm_and_sbo_equal_their_formulas(folder):
    model, examples, means = one_batch(folder)
    head, embeddings = model.objectives["sbo"], model.encoder.transformer.get_input_embeddings()
    layers, mlm, sbo = head.mlp_layer_norm, [], []
    for cloze in (example["text"] for example in examples):
        logits, states = alone(model, cloze)
        hidden = [False, *cloze.mask.hidden, False]  # by position, special subwords included
        for i in np.flatnonzero(hidden):
            original = cloze.original[i - 1]
            mlm.append(-logits[i].log_softmax(0)[original])
            before = max(j for j in range(i) if not hidden[j])
            after = min(j for j in range(i, len(hidden)) if not hidden[j])
            if before > 0 and after < len(hidden) - 1 and i - before <= 3:
                place = head.position_embeddings.weight[i - before - 1]
                y = torch.cat([states[before], states[after], place])
                for n in "12":
                    y = layers[f"layer_norm{n}"](functional.gelu(layers[f"linear{n}"](y)))
                sbo.append(-(embeddings.weight @ y + head.bias).log_softmax(0)[original])
    assert 0 < len(sbo) < len(mlm)
    assert [means["mlm"], means["sbo"]] == pytest.approx([np.mean(mlm), np.mean(sbo)], rel=1e-4)


@pytest.mark.parametrize("form", ["paper", "released"])
@torch.no_grad()
def test_the_copy_loss_equals_its_formula(folder, form):
    model, examples, means = one_batch(folder, copy_loss=form)
    weights, losses = model.objectives["mrp"].coef, []
    copies = [(e["text"], copy) for e in examples for copy in e["text"].mask.copies]
    for cloze, copy in copies:
        _, states = alone(model, cloze)
        starts, ends = (((weights * states) @ states[i + 1]).softmax(0)[1:] for i in copy.mention)
        if form == "paper":
            losses.append(-math.log(sum(starts[a] * ends[b] for a, b in copy.referents)))
        else:
            losses.append(-math.log(sum(starts[a] for a, _ in copy.referents)))
            if copy.mention[0] != copy.mention[1]:
                losses.append(-math.log(sum(ends[b] for _, b in copy.referents)))
    assert {copy.mention[0] == copy.mention[1] for _, copy in copies} == {True, False}
    assert means["mrp"] == pytest.approx(np.mean(losses), rel=1e-4)


@pytest.mark.parametrize("form", ["paper", "released"])
@torch.no_grad()
def test_the_anchor_loss_equals_its_formula(folder, form):
    model, examples, means = one_batch(folder, anchor_loss=form)
    head, losses = model.objectives["wae"].extractor, []
    for pair in (example["anchors"] for example in examples):
        ids, types = (torch.tensor(pair.inputs[k])[None] for k in ("piece_ids", "piece_segments"))
        states = model.encoder.transformer.base_model(ids, token_type_ids=types)[0][0]
        scores = (head.classifier2(functional.gelu(head.classifier1(states))) @ states.T).sigmoid()
        context = range(pair.inputs["first_pieces"][0], len(states) - 1)
        cells = [(0, 0), *((i, j) for i in context for j in context if i <= j)]
        cells += [(0, j) for j in context if form == "released"]
        gold = {*pair.cells, (0, 0)} if pair.cells else set()
        losses += [-math.log(scores[c] if c in gold else 1 - scores[c]) for c in cells]
    assert {example["anchors"].relevant for example in examples} == {True, False}
    expected = np.mean(losses) if form == "released" else sum(losses) / len(examples)
    assert means["wae"] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("family", ["roberta", "distilbert", "albert", "electra", "modernbert"])
def test_vocabulary_logits_at_chosen_pieces_equal_the_whole_models(family):
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "vocab_size": 30}
    config = transformers.AutoConfig.for_model(family, **sizes, intermediate_size=8, pad_token_id=1)
    whole = transformers.AutoModelForMaskedLM.from_config(config).eval()
    ids, encoder = torch.arange(2, 12)[None], MaskedLmEncoder(whole)
    chosen = encoder.vocabulary_logits(encoder(ids, 0 * ids)[0, [3, 7]])
    torch.testing.assert_close(chosen, whole(ids).logits[0, [3, 7]])


def test_each_epoch_of_a_stream_has_every_record_once_in_a_new_order(folder, monkeypatch):
    monkeypatch.setattr(stream, "_SHARDS_PER_POOL", 2)
    corpus = Corpus.open(folder / "text")
    lines = [line for shard in corpus.shards("train") for line in corpus.lines(shard)]
    forwards, backwards = (ShardStream([corpus], "train", 0) for _ in range(2))
    seen = [forwards[place] for place in range(2 * len(lines))]
    first, second = seen[: len(lines)], seen[len(lines) :]
    assert Counter(first) == Counter(second) == Counter(lines)
    assert first != second
    assert [backwards[place] for place in reversed(range(len(seen)))] == seen[::-1]


def test_objectives_learn_together_and_give_an_ordinary_folder(cli, command, folder, tmp_path):
    result, output = cli(*command("out", "--max-steps", 120)), tmp_path / "out"
    before, after = log(output, "dev")
    assert json.loads(result.out)["loss"] == round(after["loss"], 2)
    assert all(after[loss] < 0.9 * before[loss] for loss in ("mlm_loss", "sbo_loss", "mrp_loss"))
    anchors = [step["wae_loss"] for step in log(output, "train")]  # too few to carry over to dev
    assert np.mean(anchors[-20:]) < np.mean(anchors[:20]) / 2
    assert after["loss"] == pytest.approx(sum(w * after[f"{n}_loss"] for n, w in ALL.items()))

    _, report = transformers.AutoModelForMaskedLM.from_pretrained(output, output_loading_info=True)
    assert not report["missing_keys"]
    assert transformers.AutoModel.from_pretrained(output).config.hidden_dropout_prob == 0.1
    reader = released_reader(output).model.extractor.classifier1.weight
    assert torch.equal(
        reader, load_file(output / "model.safetensors")["span_transfer.classifier1.weight"]
    )

    cli(*command("more", "--max-steps", 1, "--base", output))  # every head goes on from there
    assert log(tmp_path / "more", "dev")[0] == pytest.approx(after | {"step": 0})
    flags = ["--max-steps", 1, "--set", "export=none", "-o", tmp_path / "tuned"]
    assert (
        cli("train", "coref", "--train", folder / "own.jsonl", "--base", output, *flags).status == 0
    )


def test_masks_are_drawn_afresh_each_epoch(cli, command, tmp_path):
    still = ["--encoder-lr", 0, "--set", "head_lr=0", "--batch-size", 76, "--epochs", 2]
    cli(*command("out", *still, objectives={"mlm": 1}))
    first, second = log(tmp_path / "out", "train")
    assert (second["epoch"], first["loss"] == pytest.approx(second["loss"])) == (2, False)


def test_a_stopped_run_resumes_to_the_same_weights(cli, command, tmp_path):
    flags = ["--max-steps", 25, "--set", "encoder_dropout=0.1"]
    cli(*command("resumed", *flags, "--max-minutes", 1e-9))
    assert "Resuming after step 1." in cli(*command("resumed", *flags)).err
    cli(*command("unbroken", *flags))
    weights = (load_file(tmp_path / name / "model.safetensors") for name in ("resumed", "unbroken"))
    torch.testing.assert_close(*weights, rtol=0, atol=0)


def test_a_step_of_every_objective_in_half_precision(cli, command, half_precision):
    assert cli(*command("out", "--max-steps", 1)).status == 0
    assert [0 < loss < math.inf for loss in half_precision] == [True, True]


def test_pmr_xxlarges_recipe_takes_albert_with_only_its_sentencepiece_model(cli, folder, tmp_path):
    import sentencepiece

    base = tmp_path / "albert"
    sizes = {"embedding_size": 8, "hidden_size": 16, "intermediate_size": 16}
    config = transformers.AlbertConfig(
        vocab_size=60, num_hidden_layers=1, num_attention_heads=2, **sizes
    )
    transformers.AlbertForMaskedLM(config).save_pretrained(base)
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(toy_document(seed)["text"].lower() for seed in range(30)),
        model_prefix=str(base / "spiece"),
        vocab_size=44,
        control_symbols=["[CLS]", "[SEP]", "[MASK]"],
        pad_id=0,
        unk_id=1,
        bos_id=-1,
        eos_id=-1,
        minloglevel=2,
    )
    text = "berg works for nova labs"
    expected = sentencepiece.SentencePieceProcessor(str(base / "spiece.model")).encode(text)
    assert Encoder.pretrained(str(base), dropout=0)[1].split(segment(text)).ids.tolist() == expected

    flags = ["--config", ROOT / "recipes/pmr/pretrain-xxlarge.toml", "--base", base]
    flags += ["--data", folder / "anchors", "--max-steps", 1, "--set", "step_size=4"]
    assert "anchor_f1" in json.loads(cli("pretrain", *flags, "-o", tmp_path / "out").out)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "sentencepiece", None)
        refused = cli("pretrain", *flags, "-o", tmp_path / "other")
    assert "needs sentencepiece, which is not installed" in refused.err


def test_two_processes_give_the_update_of_one(cli, command, tmp_path):
    run_on_two_processes(["-m", "spanwise", *command("two", "--max-steps", 4, "--batch-size", 2)])
    cli(*command("one", "--max-steps", 4, "--batch-size", 4))
    for split in ("train", "dev"):
        for one, two in zip(
            log(tmp_path / "one", split), log(tmp_path / "two", split), strict=True
        ):
            losses = [name for name in one if name.endswith("loss")]
            assert [two[n] for n in losses] == pytest.approx([one[n] for n in losses], rel=1e-3)


@pytest.mark.parametrize(
    ("given", "weights", "masking"),
    [
        ({"mlm": 1}, {"mlm": 1}, "piece"),
        ({"sbo": 2, "mrp": 1}, {"mlm": 1, "sbo": 2, "mrp": 1}, "span"),
        ({"mrp": 0}, {"mlm": 1, "mrp": 0}, "word"),
        ({"wae": 1}, {"wae": 1}, "piece"),
    ],
)
def test_objectives_bring_their_papers_masking_and_losses(given, weights, masking):
    options = resolve_options(PretrainingOptions(objectives=given))
    assert (
        msgspec.structs.asdict(options).items()
        >= {"objectives": weights, "masking": masking}.items()
    )


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        (["--objective", "nsp"], 2, "no objective 'nsp'"),
        (["--objective", "sbo=much"], 2, "a name and a number"),
        ([], 2, "Nothing to learn"),
        (["--objective", "wae"], 2, "needs a corpus from `spanwise prepare anchors`"),
        (["--objective", "mlm", "--base", "graph-en"], 2, "needs a Hugging Face masked LM"),
        (["--objective", "mlm", "--set", "shots=3"], 2, "`shots` has no meaning"),
        (["--objective", "mlm", "--data", "base"], 1, "not a prepared corpus"),
    ],
)
def test_a_wrong_call_is_explained(cli, folder, tmp_path, flags, status, cause):
    usual = [
        "--data-dir",
        folder,
        "--data",
        "text",
        "--base",
        folder / "base",
        "-o",
        tmp_path / "o",
    ]
    result = cli("pretrain", *usual, *flags)
    assert (result.status, cause in result.err) == (status, True), result.err


def test_a_base_without_a_masked_lm_head_is_reported(tmp_path):
    options = resolve_options(PretrainingOptions(objectives={"mlm": 1}))
    with pytest.warns(SpanwiseWarning, match="no masked-LM head"):
        PretrainingModel(str(save_tiny_encoder(tmp_path)), options, dropout=0)
