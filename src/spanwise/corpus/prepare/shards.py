"""A prepared corpus: gzipped shards of JSON Lines, under a manifest that completes the folder."""

from __future__ import annotations

import gzip
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec

from spanwise.errors import DataError
from spanwise.formats.files import write_atomically
from spanwise.formats.records import explain

FORMAT = 1
MANIFEST = "corpus.json"
Kind = Literal["text", "anchors"]
Split = Literal["train", "dev"]


class Shard(msgspec.Struct, frozen=True):
    split: Split
    name: str
    records: int
    sha256: str


class CorpusManifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    kind: Kind
    settings: dict[str, Any]
    sources: list[str]
    counts: dict[str, int]
    shards: list[Shard]


def write_shard(folder: Path, split: Split, number: int, lines: Sequence[bytes]) -> Shard:
    name = f"{split}-{number:05}.jsonl.gz"
    packed = gzip.compress(b"".join(line + b"\n" for line in lines), compresslevel=4, mtime=0)
    write_atomically(folder / name, packed)
    return Shard(split, name, len(lines), hashlib.sha256(packed).hexdigest())


@dataclass(frozen=True, slots=True)
class Corpus:
    path: Path
    manifest: CorpusManifest

    @staticmethod
    def open(path: Path) -> Corpus:
        if not (path / MANIFEST).is_file():
            raise DataError(
                f"{path} is not a prepared corpus: it has no {MANIFEST}. One comes from `spanwise "
                "prepare`; if that run was interrupted, give the same command again."
            )
        try:
            fields = msgspec.json.decode((path / MANIFEST).read_text("utf-8-sig"), type=dict)
            if fields.get("format") != FORMAT:
                raise DataError(
                    f"The corpus {path} has format {fields.get('format')}, and this spanwise "
                    f"reads format {FORMAT}. Upgrade spanwise."
                )
            corpus = Corpus(path, msgspec.convert(fields, CorpusManifest))
        except msgspec.DecodeError as error:
            raise _damaged(path, f"{MANIFEST}: {explain(error)}") from None
        except UnicodeDecodeError:
            raise _damaged(path, f"{MANIFEST} is not UTF-8") from None
        for shard in corpus.manifest.shards:
            if Path(shard.name).name != shard.name or not (path / shard.name).is_file():
                raise _damaged(path, f"{shard.name} is missing")
        return corpus

    def seal(self) -> None:
        content = msgspec.json.format(msgspec.json.encode(self.manifest))
        write_atomically(self.path / MANIFEST, content + b"\n")

    def shards(self, split: Split) -> list[Shard]:
        return [shard for shard in self.manifest.shards if shard.split == split]

    def size(self, split: Split) -> int:
        return sum(shard.records for shard in self.shards(split))

    def lines(self, shard: Shard) -> list[bytes]:
        packed = (self.path / shard.name).read_bytes()
        if hashlib.sha256(packed).hexdigest() != shard.sha256:
            raise _damaged(self.path, f"{shard.name} is cut off or changed")
        return gzip.decompress(packed).split(b"\n")[:-1]


def _damaged(path: Path, cause: str) -> DataError:
    return DataError(f"The corpus {path} is damaged: {cause}. Copy or prepare it again.")
