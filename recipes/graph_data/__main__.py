"""Bring LitBank, GUM and GAP into the terms of graph-en: names, descriptions and pronouns.

python recipes/graph_data DATA NAMES_MODEL OUTPUT

NAMES_MODEL finds names as DocRED has them. Those names are model-labelled; which mentions belong
together is always the annotators' work, wherever they say.
"""

import sys
from pathlib import Path

from chains import with_names
from corpora import gum, litbank
from gap import completed_gap

from spanwise import Extractor
from spanwise.formats.files import write_atomically

# The last of each source's documents are kept out of training, to tune on.
TUNING = {"litbank": 5, "gum": 0, "gap": 200}


def main() -> None:
    data, model, output = map(Path, sys.argv[1:4])
    extractor = Extractor.load(model)
    sources = {
        "litbank": with_names(litbank(data), extractor),
        "gum": with_names(gum(data), extractor),
        "gap": completed_gap(data, extractor, n_tuning=TUNING["gap"]),
    }
    for name, documents in sources.items():
        cut = len(documents) - TUNING[name]
        for part, chosen in ((name, documents[:cut]), (f"{name}-tuning", documents[cut:])):
            if chosen:
                path = output / f"{part}.jsonl"
                write_atomically(path, "".join(document.to_json() + "\n" for document in chosen))
                print(f"{path}: {len(chosen):,} documents")
    (output / "public").unlink(missing_ok=True)
    (output / "public").symlink_to(data.resolve(), target_is_directory=True)


if __name__ == "__main__":
    main()
