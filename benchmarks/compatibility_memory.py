"""Peak memory of a training step on one window of about 400 candidates and 96 relations.

    python benchmarks/compatibility_memory.py DOCRED_FILE

The window is as many of the file's articles as 1,024 subwords hold. Linux only.
"""

import sys
import tempfile
from pathlib import Path

from measuring import run_measured

from spanwise import Document, Entity, Mention, Relation
from spanwise.formats.datasets import DatasetReader
from spanwise.text.segmentation import segment

WORDS, CANDIDATES, RELATIONS = 800, 400, 96


def crowded_document(path):
    text = " ".join(item.document.text for item in DatasetReader().read(path)[:20])
    words = segment(text)
    spans = [words.characters(n, n) for n in range(0, WORDS, 16)]
    mentions = [Mention(s.start, s.end, text[s.start : s.end]) for s in spans]
    return Document(
        text[: words.ends[WORDS - 1]],
        entities=[Entity(n, m.text, "X", [m]) for n, m in enumerate(mentions)],
        relations=[Relation(n % 40, n % 40 + 1, f"r{n}") for n in range(RELATIONS)],
    )


def main(source):
    print("| Setting | Peak MB |")
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data.jsonl")
        data.write_text(crowded_document(Path(source)).to_json())
        for setting in ("joint-m", "gc"):
            flags = ["--config", Path(__file__).parents[1] / "recipes/joint/small.toml"]
            flags += ["--setting", setting, "--train", data, "--max-steps", 2]
            for key in (
                "export=none",
                "model.window=1024",
                f"model.spans_per_word={CANDIDATES / WORDS}",
            ):
                flags += ["--set", key]
            _, peak, _ = run_measured("train", "graph", *flags, "-o", Path(folder, setting))
            print(f"| {setting} | {peak:.0f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
