"""Time and peak memory of `spanwise extract`, start-up included, from 1,000 to 1,000,000 words.

    python benchmarks/extract_cost.py DOCRED_FILE [MOST_WORDS [FLAG...]]

The texts are the file's articles, joined, and the flags are those of `extract`.
Run it on an idle Linux machine.
"""

import json
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from measuring import run_measured

from spanwise.formats.datasets import DatasetReader


def measure(name, texts):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "texts.jsonl")
        path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        output = Path(folder, "out.jsonl")
        seconds, megabytes, _ = run_measured("extract", path, "-o", output, *sys.argv[3:])
    words = sum(len(text.split()) for text in texts)
    print(f"| {name} | {words:,} | {seconds:.1f} | {words / seconds:,.0f} | {megabytes:.0f} |")


def joined(articles, words):
    parts = []
    for article in cycle(articles):
        parts.append(article)
        words -= len(article.split())
        if words <= 0:
            break
    return "\n\n".join(parts)


def main():
    articles = [item.document.text for item in DatasetReader().read(Path(sys.argv[1]))]
    print("| Input | Words | Seconds | Words a second | Peak MB |")

    for words in (1_000, 10_000, 100_000, 1_000_000):
        if len(sys.argv) < 3 or words <= int(sys.argv[2]):
            measure("One long text", [joined(articles, words)])


if __name__ == "__main__":
    main()
