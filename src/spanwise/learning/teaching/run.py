"""`spanwise train reader --schema`: derive claims, train on them, and make a whole reader."""

import gzip
import random
import shutil
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from spanwise.document import Document
from spanwise.errors import DataError, UsageError, warn
from spanwise.formats.files import atomic_path, check_output
from spanwise.formats.records import dump_json
from spanwise.learning.teaching.lessons import Lessons
from spanwise.learning.teaching.verdicts import verdicts_of
from spanwise.learning.training.data import warn_of_notes
from spanwise.learning.training.recipe import DataSource, Recipe
from spanwise.learning.training.run import run_training
from spanwise.metrics.reviews import is_reviewed
from spanwise.runtime.claims.predictor import ClaimPredictor
from spanwise.runtime.claims.reader import ClaimReader, ReaderFolders
from spanwise.runtime.claims.settings import BUNDLED_CLAIMS, TASK
from spanwise.runtime.folder import CARD, MANIFEST, RECIPE, ModelFolder, find_model, open_model
from spanwise.runtime.schemas.entity_types import GRAPH_TYPES, own_types
from spanwise.schema import Schema
from spanwise.text.segmentation import segment
from spanwise.view.progress import tracked

DEFAULTS = {
    "base": "reader-en",
    "batch_size": 4,
    "encoder_lr": 3e-5,
    "head_lr": 3e-4,
    "freeze_layers": 4,
}
# Passages of the bundled model's own training, mixed in so that it forgets nothing.
_REHEARSAL = Path(__file__).with_name("rehearsal.jsonl.gz")
_REHEARSAL_CREDIT = "Model-written and model-labelled passages that come with spanwise."
_ENOUGH_PASSAGES, _MOST_REPEATS, _REHEARSED = 300, 4, 0.4  # shown in all; per passage shown


def teach(
    recipe: Recipe, schema: Schema, output: Path, *, data_dir: Path, overwrite: bool
) -> dict[str, float]:
    """`recipe` is for the claims task, but its data are documents and its base is a reader."""
    check_output(output, unfinished=TASK, finished=[MANIFEST], overwrite=overwrite)
    if not schema.relations and not schema.entities:
        raise UsageError("The schema has no [relations] and no [entities] to teach.")
    base = open_model(recipe.base or "reader-en")
    if base.path.resolve() == output.resolve():
        raise UsageError(f"{output} is both the base and the output. Choose another output folder.")
    folders = ReaderFolders.open(base.path)
    reader = ClaimReader(folders, backend=None, device="cpu", threads=1)

    def lessons(sources: Sequence[DataSource]) -> list[list[dict[str, Any]]]:
        return [
            records
            for source in sources
            for records in _lessons(source, _documents(recipe, source, data_dir), schema, reader)
        ]

    train, dev = lessons(recipe.train), lessons(recipe.dev)
    chance = random.Random(recipe.seed)
    if not dev and len(train) > 1 and recipe.dev_share:  # whole documents, as passages overlap
        chance.shuffle(train)
        held = max(round(recipe.dev_share * len(train)), 1)
        train, dev = train[held:], train[:held]
    count = sum(map(len, train))
    repeat = 1 if recipe.epochs else min(-(-_ENOUGH_PASSAGES // count), _MOST_REPEATS)
    rehearsal = _rehearsal(reader.judge)
    rehearsal = chance.sample(rehearsal, min(round(_REHEARSED * count * repeat), len(rehearsal)))

    sources = [DataSource(path="corrections.jsonl", repeat=repeat, credit=_origin(recipe.train))]
    sources += [DataSource(path="rehearsal.jsonl", credit=_REHEARSAL_CREDIT)] * bool(rehearsal)
    derived = msgspec.structs.replace(
        recipe,
        base=_name_of(folders.judge),
        train=sources,
        dev=[DataSource(path="held-out.jsonl", credit=_origin(recipe.dev or recipe.train))],
        data_format=None,
        epochs=recipe.epochs or 1,
    )
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "rehearsal.jsonl").write_bytes(b"".join(rehearsal))
        for name, documents in (("corrections", train), ("held-out", dev or train)):
            lines = (dump_json(record) + "\n" for records in documents for record in records)
            Path(scratch, f"{name}.jsonl").write_text("".join(lines), "utf-8")
        scores = run_training(
            derived,
            output / TASK,
            data_dir=Path(scratch),
            overwrite=overwrite,
            dev_documents=len(dev),
        )
    if scores:  # of several processes, only the first has them
        _copy_reader(open_model("reader-en") if base.manifest.task == TASK else base, output)
    return scores


def _rehearsal(judge: ClaimPredictor) -> list[bytes]:
    """Those that fit a window, so that every warning of the run is about the user's own data."""
    windowing = judge.settings.windowing(judge.tokenizer)

    def fits(line: bytes) -> bool:
        words = segment(msgspec.json.decode(line)["text"])
        return len(list(windowing.plan(words, judge.tokenizer.split(words)))) == 1

    return list(filter(fits, gzip.decompress(_REHEARSAL.read_bytes()).splitlines(keepends=True)))


def _documents(recipe: Recipe, source: DataSource, data_dir: Path) -> list[Document]:
    return [item.document for item in recipe.reader.read(data_dir / Path(source.path).expanduser())]


def _lessons(
    source: DataSource, documents: Sequence[Document], schema: Schema, reader: ClaimReader
) -> list[list[dict[str, Any]]]:
    """The records of each document that has any."""
    reviewed, notes = any(map(is_reviewed, documents)), Counter[str]()
    relations = [r for document in documents for r in (*document.relations, *document.rejected)]
    if not reviewed and any(relation.score is not None for relation in relations):
        warn(
            f"{source.path}: no edge is marked as reviewed, so every edge in the file is taken as "
            "right, and every other one as wrong."
        )
    known = {relation.name for relation in schema.relations}
    notes.update(
        f"edges left out, as the schema has no relation {r.label!r}"
        for r in relations
        if r.label not in known
    )
    types, found = own_types(schema.types, GRAPH_TYPES), []
    for document in tracked(documents, f"Reading {source.path}"):
        verdicts = verdicts_of(document, schema, reviewed=reviewed)
        notes["edges left out, as nobody has looked at them"] += sum(
            (r.head, r.tail, r.label) in verdicts.unreviewed for r in document.relations
        )
        if verdicts.stated or verdicts.rejected or verdicts.complete:
            lessons = Lessons(
                document, verdicts, schema=schema, own_types=types, judge=reader.judge
            )
            found.append(lessons.records(notes))
    warn_of_notes(source, notes)
    if not any(found):
        raise DataError(
            f"{source.path}: there is nothing to teach. Give documents with entities and with "
            f"edges of the schema's relations ({', '.join(sorted(known)) or 'none'}), as the "
            "viewer saves them after you accept, reject or add some."
        )
    return [records for records in found if records]


def _origin(sources: Sequence[DataSource]) -> str:
    return "Claims derived from " + ", ".join(Path(source.path).name for source in sources)


def _name_of(judge: ModelFolder) -> str:
    """A bundled model goes by its name, so that the card holds no path of the installation."""
    return BUNDLED_CLAIMS if judge.path == find_model(BUNDLED_CLAIMS) else str(judge.path)


def _copy_reader(reader: ModelFolder, output: Path) -> None:
    """The part that answers questions is unchanged. Its manifest comes last and completes it."""
    notes = [name for name in (CARD, RECIPE) if (reader.path / name).exists()]
    for name in (*reader.manifest.files, *notes, MANIFEST):
        with atomic_path(output / name) as destination:
            shutil.copyfile(reader.path / name, destination)
