"""Time and peak memory of `spanwise extract`, start-up included, from an article to a book.

    python benchmarks/extract_cost.py DOCRED_FILE

The texts are the file's articles, apart and joined. Run it on an idle Linux machine.
"""

import json
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

from spanwise.formats.datasets import DatasetReader

# The child reports its own peak, since getrusage would count its parent's too.
CHILD = """
import atexit, re, sys
from spanwise.cli.app import main
peak = lambda: re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]
atexit.register(lambda: print(peak(), file=sys.stderr))
main()
"""


def measure(name, texts):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "texts.jsonl")
        path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        command = [sys.executable, "-c", CHILD, "extract", path, "-o", Path(folder, "out.jsonl")]
        started = time.perf_counter()
        done = subprocess.run(command, check=True, capture_output=True, text=True)
        seconds = time.perf_counter() - started
    words = sum(len(text.split()) for text in texts)
    megabytes = int(done.stderr.split()[-1]) * 1024 / 1e6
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
    measure("One article", articles[:1])
    measure(f"{len(articles)} articles", articles)
    for words in (15_000, 150_000):
        measure("One long text", [joined(articles, words)])


if __name__ == "__main__":
    main()
