"""Converts a QA checkpoint of over 2 GB with `ask --model`, and exports it in fp32 too.

    python benchmarks/large_export.py

The weights are random, and lie in two wide layers so that tracing is quick. It takes about 12 GB
of memory, and several GB of temporary disk. Linux only.
"""

import json
import os
import tempfile
from pathlib import Path

import transformers
from measuring import run_measured

from spanwise.learning.api import as_trained
from spanwise.runtime.folder import TOKENIZER, open_model

TEXT = "Marie Curie was born in Warsaw."


def save_checkpoint(folder):
    sizes = {"vocab_size": 250_002, "hidden_size": 1024, "intermediate_size": 73_728}
    config = transformers.BertConfig(num_hidden_layers=2, num_attention_heads=16, **sizes)
    transformers.BertForQuestionAnswering(config).save_pretrained(folder, max_shard_size="1GB")
    vocabulary = str(open_model("reader-en").file(TOKENIZER))
    transformers.PreTrainedTokenizerFast(tokenizer_file=vocabulary).save_pretrained(folder)


def report(name, folder, peak, printed):
    sizes = {path.name: round(path.stat().st_size / 1e6) for path in folder.rglob("*.onnx*")}
    print(f"{name}: MB of files {sizes}, peak {peak:,.0f} MB, {json.loads(printed)['answers']}")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        checkpoint, cache, full, text = (Path(scratch, name) for name in "abcd")
        os.environ["SPANWISE_CACHE"] = str(cache)
        save_checkpoint(checkpoint)
        text.write_text(TEXT)
        ask = ["ask", "Where?", text, "--always-answer", "--model"]
        report("int8", cache, *run_measured(*ask, checkpoint)[1:])
        with as_trained(str(checkpoint), "qa", {}) as folder:
            _, peak, _ = run_measured("export", folder.path, "-o", full)
        report("fp32", full, peak, run_measured(*ask, full)[2])


if __name__ == "__main__":
    main()
