"""Train a coref model on LitBank's fold 0, and score it on the fold's dev books.

    python benchmarks/coref_training.py DATA OUTPUT [KEY=VALUE]...

Three of the 80 training books are held out to follow the run, which keeps its last weights.
"""

import json
import sys
import time
from pathlib import Path

import spanwise
from spanwise.formats.datasets import DatasetReader
from spanwise.learning.api import predict
from spanwise.scoring.submissions import score_coreference

RECIPE = Path(__file__).parents[1] / "recipes/litbank.toml"


def gather(data, part, output):
    """A folder of links to the books that the fold's list names."""
    folder = output / part
    folder.mkdir(parents=True, exist_ok=True)
    for name in (data / f"litbank/splits/0/{part}.ids").read_text("utf-8").split():
        [book] = (data / "litbank/coref/conll").glob(f"{Path(name).stem}.conll*")
        (folder / book.name).unlink(missing_ok=True)
        (folder / book.name).symlink_to(book.resolve())
    return folder


def main(data, output, *assignments):
    data, output = Path(data), Path(output)
    train, dev = (gather(data, part, output) for part in ("train", "dev"))
    settings = {key: json.loads(value) for key, value in (a.split("=") for a in assignments)}
    started = time.perf_counter()
    spanwise.train("coref", config=RECIPE, train=train, output=output / "model", **settings)
    print(f"Trained in {(time.perf_counter() - started) / 60:.0f} minutes.")
    predict(output / "model", dev, DatasetReader(), output / "dev.conll")
    for singletons in (True, False):
        scores = score_coreference(
            dev, output / "dev.conll", DatasetReader(), singletons=singletons
        )
        shown = ", ".join(f"{key} {value:.1f}" for key, value in scores.items() if "f1" in key)
        print(f"{'With' if singletons else 'Without'} singletons: {shown}")


if __name__ == "__main__":
    main(*sys.argv[1:])
