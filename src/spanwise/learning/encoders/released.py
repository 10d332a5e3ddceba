"""Other tools' checkpoints: their layouts and their heads. All foreign names are kept here."""

import json
import re
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import safe_open
from torch import Tensor, nn
from transformers.utils.hub import cached_file

from spanwise.errors import ModelError, require_extra
from spanwise.runtime.hub import split_revision
from spanwise.runtime.reading.settings import Head

SPAN_BOUNDARY_HEAD = "cls.pair_target_predictions."  # SpanBERT's
COPY_HEAD = ""  # CorefBERT's one weight stands at the top
PMR_HEAD = "span_transfer."
START_END_HEAD = "qa_outputs."
COUNT_HEAD = ("coref_layer.", START_END_HEAD, "qa_classifier.")  # CorefBERT's, for Quoref

# SpanBERT was trained in fairseq, and with the names that BERT had in TensorFlow.
OLD_NAMES = {r"^decoder\.": "", r"LayerNorm\.gamma$": "LayerNorm.weight"}
OLD_NAMES |= {r"LayerNorm\.beta$": "LayerNorm.bias"}

# The papers' archives hold no tokenizer, and the size of the vocabulary tells which it is.
VOCABULARIES = {
    28_996: ("bert", "google-bert/bert-base-cased"),
    30_522: ("bert", "google-bert/bert-base-uncased"),
    50_265: ("roberta", "FacebookAI/roberta-base"),
    30_000: ("albert", "albert/albert-base-v2"),
    250_002: ("xlm-roberta", "FacebookAI/xlm-roberta-base"),
}
_VOCABULARY_FILES = "tokenizer.json vocab.txt vocab.json".split()
_SENTENCEPIECE_FILES = "spiece.model sentencepiece.bpe.model spm.model".split()
_CAPITALISED_IF_CASED = 0.05  # of the entries


def read_config(base: str) -> Any:
    """Configurations from before 2020 do not name their kind of model."""
    name, revision = split_revision(base)
    fields, _ = transformers.PreTrainedConfig.get_config_dict(name, revision=revision)
    if not fields or "model_type" in fields:
        return transformers.AutoConfig.from_pretrained(name, revision=revision)
    kind, _ = VOCABULARIES.get(fields.get("vocab_size", 0), ("bert", ""))
    return transformers.AutoConfig.for_model(kind, **fields)


def read_tokenizer(base: str, config: Any) -> Any:
    found = next((f for f in _VOCABULARY_FILES + _SENTENCEPIECE_FILES if _file(base, f)), None)
    if found in _SENTENCEPIECE_FILES:  # transformers would ask for tiktoken
        require_extra("train", f"The vocabulary {found} of {base}", ("sentencepiece",))
    if found is None:
        if config.vocab_size not in VOCABULARIES:
            raise ModelError(f"The base {base!r} has no vocabulary. Add its tokenizer files.")
        source = VOCABULARIES[config.vocab_size][1]
        try:
            return transformers.AutoTokenizer.from_pretrained(source)
        except OSError:
            raise ModelError(
                f"The base {base!r} has no tokenizer, and that of {source} cannot be fetched. "
                "Copy that model's tokenizer files into the folder."
            ) from None
    name, revision = split_revision(base)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, revision=revision, config=config)
    if getattr(tokenizer, "do_lower_case", False):  # the default, where a folder has only vocab.txt
        entries = tokenizer.get_vocab()
        if sum(entry[:1].isupper() for entry in entries) > _CAPITALISED_IF_CASED * len(entries):
            return transformers.AutoTokenizer.from_pretrained(
                name, revision=revision, config=config, do_lower_case=False
            )
    return tokenizer


def released_head(base: str) -> tuple[Head, dict[str, Tensor]] | None:
    """The kind and weights of a checkpoint's reader head, if it has one."""
    weights = saved_weights(base, (PMR_HEAD, *COUNT_HEAD))
    if _under(weights, COUNT_HEAD[0]):
        return "count", weights
    if own := _under(weights, PMR_HEAD):
        return "pmr", own
    return ("start_end", own) if (own := _under(weights, START_END_HEAD)) else None


def load_head(head: nn.Module, weights: dict[str, Tensor]) -> None:
    try:
        head.load_state_dict(weights)
    except RuntimeError:
        raise ModelError(
            f"The checkpoint's head does not fit its encoder. It has the weights {sorted(weights)}."
        ) from None


def load_pooler(pooler: nn.Linear, base: str) -> None:
    """Start from the pooler that BERT was pre-trained with. SpanBERT has none."""
    prefixes = tuple(f"{owner}pooler.dense." for owner in ("", "bert.", "roberta."))
    weights = saved_weights(base, prefixes)
    if own := {key.rpartition(".")[2]: value for key, value in weights.items()}:
        load_head(pooler, own)


def saved_weights(base: str, prefixes: tuple[str, ...]) -> dict[str, Tensor]:
    """A Hugging Face checkpoint's weights whose names start so."""
    for name in ("model.safetensors", "pytorch_model.bin"):
        if path := _file(base, name):
            return _read_weights(path, prefixes)
        if index := _file(base, f"{name}.index.json"):
            shard_of = json.loads(Path(index).read_bytes())["weight_map"]
            weights: dict[str, Tensor] = {}
            for shard in {s for key, s in shard_of.items() if _renamed(key).startswith(prefixes)}:
                if (path := _file(base, shard)) is None:
                    raise ModelError(f"The base {base!r} lacks its shard {shard}. Fetch it again.")
                weights |= _read_weights(path, prefixes)
            return weights
    return {}


def _read_weights(path: str, prefixes: tuple[str, ...]) -> dict[str, Tensor]:
    if path.endswith(".safetensors"):
        with safe_open(path, framework="pt") as saved:
            keys = saved.keys()
            names = {key: _renamed(key) for key in keys}
            return {
                new: saved.get_tensor(key) for key, new in names.items() if new.startswith(prefixes)
            }
    weights = torch.load(path, map_location="cpu", weights_only=True)
    renamed = {_renamed(key): value for key, value in weights.items()}
    return {key: value for key, value in renamed.items() if key.startswith(prefixes)}


def _renamed(key: str) -> str:
    for old, new in OLD_NAMES.items():
        key = re.sub(old, new, key)
    return key


def _under(weights: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {k.removeprefix(prefix): v for k, v in weights.items() if k.startswith(prefix)}


def _file(base: str, name: str) -> str | None:
    model, revision = split_revision(base)
    try:
        return cached_file(model, name, revision=revision)
    except OSError:
        return None
