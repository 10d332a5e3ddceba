"""Peak memory of `spanwise train qa` on a gzipped MRQA file, and on ten times it.

    python benchmarks/training_memory.py MRQA_FILE.jsonl.gz

It prepares every window with SpanBERT's recipe, and trains the bundled reader's encoder for one
step. Each copy of a passage gets a text of its own. Linux only.
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

from measuring import run_measured

RECIPE = Path(__file__).parent.parent / "recipes/spanbert/mrqa.toml"
SHORT = "--base reader-en --max-steps 1 --batch-size 1 --set step_size=1 --set export=none"


def write_copies(passages, copies, path):
    """Gives the unpacked size in megabytes."""
    with gzip.open(path, "wb", compresslevel=1) as out:
        for copy in range(copies):
            for passage in passages:
                own = passage | {"context": f"{passage['context']} {copy}"}
                out.write(json.dumps(own).encode() + b"\n")
        return out.tell() / 1e6


def main(source):
    with gzip.open(source) as lines:
        dev, *passages = (record for record in map(json.loads, lines) if "header" not in record)
    print("| MB unpacked | Questions | Seconds | Peak MB |")
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as scratch:
            files = [Path(scratch, f"{split}.jsonl.gz") for split in ("train", "dev")]
            size = write_copies(passages, copies, files[0])
            write_copies([dev], 1, files[1])
            flags = ["--config", RECIPE, "--train", files[0], "--dev", files[1], *SHORT.split()]
            seconds, peak, _ = run_measured("train", "qa", *flags, "-o", Path(scratch, "model"))
        questions = copies * sum(len(passage["qas"]) for passage in passages)
        print(f"| {size:.0f} | {questions:,} | {seconds:.0f} | {peak:,.0f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
