"""Make the files that graph-en trains on, and those that test it on unfamiliar names.

python recipes/graph_data chains DATA NAMES_MODEL OUTPUT
python recipes/graph_data relations DATA TEACHER OUTPUT
python recipes/graph_data everyday DATA TEACHER OUTPUT
python recipes/graph_data renamed DATA FILE OUTPUT

`chains` brings LitBank, GUM and GAP into the terms of graph-en. NAMES_MODEL finds names as DocRED
has them. Those names are model-labelled; which mentions belong together is always the annotators'
work, wherever they say. `relations` goes on in the same folder: it completes DocRED's relations
with the TEACHER, renames articles and writes stories. `everyday` makes all files of the fifth
stage in a folder of its own; `everyday-chains`, `everyday-names` and `everyday-relations` make a
part of them. `renamed` gives every person and organisation of a labelled FILE an invented name.
"""

import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from random import Random

from chains import with_names
from corpora import gum, litbank
from everyday import chain_files, name_files, replayed_relations
from gap import completed_gap
from lexicon import Lexicon
from relations import articles, relation_files
from renaming import renamed
from teacher import Teacher

from spanwise import Document, Extractor, save

# The last of each source's documents are kept out of training, to tune on.
TUNING = {"litbank": 5, "gum": 0, "gap": 200}


def write_chains(data: Path, model: Path, output: Path) -> None:
    teacher = Teacher(model)
    sources = {
        "litbank": with_names(litbank(data), teacher),
        "gum": with_names(gum(data), teacher),
        "gap": completed_gap(data, teacher, n_tuning=TUNING["gap"]),
    }
    for name, documents in sources.items():
        cut = len(documents) - TUNING[name]
        for part, chosen in ((name, documents[:cut]), (f"{name}-tuning", documents[cut:])):
            if chosen:
                _write(output / f"{part}.jsonl", chosen)
    _link(data, output)


def write_relations(data: Path, model: Path, output: Path) -> None:
    gap = articles(output / "gap.jsonl")
    for name, documents in relation_files(data, Extractor.load(model), gap):
        _write(output / f"{name}.jsonl", documents)


def write_renamed(data: Path, file: Path, output: Path) -> None:
    lexicon, random = Lexicon(articles(data / "docred/train_annotated.json.gz")), Random(0)
    labels = ("PER", "ORG")
    _write(output, [renamed(d, lexicon, random, labels=labels, every=True) for d in articles(file)])


def write_everyday(parts: Iterable[Callable], data: Path, model: Path, output: Path) -> None:
    for part in parts:
        for name, documents in part(data, model, output):
            _write(output / f"{name}.jsonl", documents)
    _link(data, output)


def _link(data: Path, output: Path) -> None:
    (output / "public").unlink(missing_ok=True)
    (output / "public").symlink_to(data.resolve(), target_is_directory=True)


def _write(path: Path, documents: list[Document]) -> None:
    save(documents, path, format="jsonl")
    print(f"{path}: {len(documents):,} documents")


if __name__ == "__main__":
    commands = {"chains": write_chains, "relations": write_relations, "renamed": write_renamed}
    parts = {"chains": chain_files, "names": name_files, "relations": replayed_relations}
    commands["everyday"] = partial(write_everyday, parts.values())
    commands |= {f"everyday-{n}": partial(write_everyday, [part]) for n, part in parts.items()}
    if len(sys.argv) != 5 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    commands[sys.argv[1]](*map(Path, sys.argv[2:]))
