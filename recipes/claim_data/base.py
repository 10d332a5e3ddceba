"""The NLI checkpoint with a smaller vocabulary: all 128,000 embeddings would not fit the wheel."""

import json
from collections import Counter
from pathlib import Path

import torch
from texts import SOURCES, source_texts
from tokenizers import Tokenizer
from transformers import AutoModelForSequenceClassification, AutoTokenizer, PreTrainedTokenizerFast

CHECKPOINT = "cross-encoder/nli-deberta-v3-xsmall"
_SIZE = 54_000
_LATIN_AND_SIGNS = 0x2E00  # characters below it stay, so that no European name has an unknown one


def write_base(data: Path, output: Path) -> None:
    """A token is kept by its frequency in DeBERTa's own corpus, which gave its id, and in ours."""
    tokenizer = AutoTokenizer.from_pretrained(CHECKPOINT)
    spec = json.loads(tokenizer.backend_tokenizer.to_str())
    vocabulary = spec["model"]["vocab"]
    documents: Counter[int] = Counter()
    for source in SOURCES:
        texts = [text[:2000] for text in source_texts(data, source).values()][:5000]
        for encoding in tokenizer.backend_tokenizer.encode_batch(texts):
            documents.update(set(encoding.ids))

    def rank(index: int) -> float:
        token = vocabulary[index][0]
        essential = index in tokenizer.all_special_ids
        essential |= len(token) == 1 and (ord(token) < _LATIN_AND_SIGNS or token == "▁")
        return -1 if essential else index / (1 + documents[index] / 3)

    kept = sorted(sorted(range(len(vocabulary)), key=rank)[:_SIZE])
    spec["model"]["vocab"] = [vocabulary[index] for index in kept]
    spec["added_tokens"] = [
        token | {"id": kept.index(token["id"])}
        for token in spec["added_tokens"]
        if token["id"] in kept
    ]
    model = AutoModelForSequenceClassification.from_pretrained(CHECKPOINT)
    rows = model.get_input_embeddings().weight.data[kept]
    model.set_input_embeddings(torch.nn.Embedding.from_pretrained(rows, padding_idx=0))
    model.config.vocab_size = len(kept)
    model.save_pretrained(output)
    smaller = Tokenizer.from_str(json.dumps(spec))
    PreTrainedTokenizerFast(tokenizer_object=smaller).save_pretrained(output)
