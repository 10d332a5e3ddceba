"""The public texts that labels point at, by source and id."""

import csv
import gzip
import io
import json
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from spanwise.text.prose import tokens_to_prose

Texts = Iterator[tuple[str, str]]  # ids and texts


def unzipped(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).decode("utf-8")


def json_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in unzipped(path).split("\n") if line]


def is_held_out(source: str, text_id: str) -> bool:
    """A tenth of the documents of each source are kept for choosing weights and thresholds."""
    return zlib.crc32(f"{source}:{text_id}".encode()) % 10 == 0


@cache
def source_texts(data: Path, source: str) -> dict[str, str]:
    return dict(SOURCES[source](data))


def _field(file: str, field: str, key: str | None = None):
    def read(data: Path) -> Texts:
        for index, record in enumerate(json_lines(data / file)):
            yield str(record[key] if key else index), record[field]

    return read


def _tokens(file: str, field: str):
    def read(data: Path) -> Texts:
        for index, record in enumerate(json.loads(unzipped(data / file))):
            yield str(index), tokens_to_prose([record[field]])[0]

    return read


def _columns(file: str):
    def read(data: Path) -> Texts:
        for index, block in enumerate(unzipped(data / file).strip().split("\n\n")):
            yield str(index), tokens_to_prose([[row.split()[0] for row in block.split("\n")]])[0]

    return read


def _wikinews(data: Path) -> Texts:
    for year in ("2019", "2020"):
        rows = csv.DictReader(io.StringIO(unzipped(data / f"raw_wikinews/{year}.csv.gz")))
        yield from ((f"{year}-{index}", row["text"]) for index, row in enumerate(rows))


SOURCES = {
    "tne": _field("tne/train.jsonl.gz", "text", "id"),
    "press": _field("raw_congress_press/releases.jsonl.gz", "text"),
    "cuad": _field("cuad/contracts.jsonl.gz", "text"),
    "knowledgenet": _field("knowledgenet/test-no-facts.jsonl.gz", "documentText", "documentId"),
    "fire": _tokens("fire/train_2023_labels.json.gz", "tokens"),
    "core": _tokens("core/train.json.gz", "context"),
    "bc5cdr": _columns("bc5cdr/train.tsv.gz"),
    "ncbi": _columns("ncbi_disease/train.tsv.gz"),
    "wikinews": _wikinews,
}


def with_text(record: dict, data: Path) -> dict:
    """A record of a public text only points at it."""
    if "text" in record:
        return record
    start, end = record["span"]
    return record | {"text": source_texts(data, record["source"])[record["id"]][start:end]}


def held_out_set(data: Path, name: str) -> list[dict]:
    """The documents of a file in held_out/, with texts and names in place of offsets."""
    lines = (Path(__file__).parent / f"held_out/{name}.jsonl").read_text("utf-8").splitlines()
    records = [with_text(json.loads(line), data) for line in lines]
    for record in records:
        for triple in record["triples"]:
            for names in (triple["head"], triple["tail"], *triple.get("details", {}).values()):
                names[:] = [n if isinstance(n, str) else record["text"][slice(*n)] for n in names]
    return records
