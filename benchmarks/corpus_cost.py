"""Peak memory of `spanwise extract` on a folder of 500 documents and on one of 5,000.

    python benchmarks/corpus_cost.py DOCRED_FILE [FLAG...]

The documents are the first two sentences of the file's articles, each with a line of its own
added. The peak is that of all the command's processes together. Linux only.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from spanwise.formats.datasets import DatasetReader


def peak_megabytes(command):
    peak = 0
    with subprocess.Popen(command) as run:
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [(parent := psutil.Process(run.pid)), *parent.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))
            time.sleep(0.1)
    assert run.returncode == 0
    return peak / 1e6


def main(source, *flags):
    articles = (item.document for item in DatasetReader().read(Path(source)))
    texts = [article.text[: article.meta["sentences"][:2][-1][1]] for article in articles]
    print("| Documents | Peak MB |")
    for count in (500, 5000):
        with tempfile.TemporaryDirectory() as folder:
            (inputs := Path(folder, "texts")).mkdir()
            for number in range(count):
                text = f"{texts[number % len(texts)]}\n\nThis is note {number}."
                (inputs / f"{number}.txt").write_text(text, "utf-8")
            output = Path(folder, "out.jsonl")
            command = [sys.executable, "-m", "spanwise", "extract", inputs, "-o", output, *flags]
            peak = peak_megabytes(command)
            assert len(output.read_bytes().splitlines()) == count
        print(f"| {count:,} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
