"""Labelled documents from a file or folder, in a format recognised from the content."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from spanwise.document import Document
from spanwise.errors import DataError, UsageError, warn
from spanwise.formats import documents
from spanwise.formats.datasets import (
    choices,
    claims,
    classes,
    columns,
    conll,
    corefud,
    docred,
    dwie,
    dygie,
    entities,
    gap,
    glue,
    judgements,
    questions,
    sentence_pairs,
    winograd,
)
from spanwise.formats.datasets.annotation import brat, doccano, label_studio
from spanwise.formats.datasets.items import Labelled
from spanwise.formats.datasets.splits import Split, of_half, of_split
from spanwise.formats.encodings import decode, refuse_binary, sample_text
from spanwise.formats.files import Source, files_under, open_source
from spanwise.formats.records import Record, nearest, opens_records, read_records, whole
from spanwise.formats.sources.kinds import suffix_of
from spanwise.formats.sources.workbooks import workbook_tables
from spanwise.limits import MAX_UNPACKED_MB

_ZIP = b"PK\x03\x04"
_COMPANIONS = (".ans", ".conf", ".spanwise", ".config.xml")
_KEYS_OF_LABELS = {"entities", "mentions", "kind", "relations", "evidence", "vertexSet", "labels"}
_KEYS_OF_LABELS |= {"label", "questions", "answers"}

# Every parser counts what it repairs in the Counter that it is given.
_JsonParser = Callable[[Iterable[Record], Counter[str]], Iterator[Labelled]]


@dataclass(frozen=True, slots=True)
class JsonFormat:
    telltale_keys: set[str]  # any one of them in the first record
    parse: _JsonParser
    unknown_keys: Callable[[dict[str, Any]], Iterator[tuple[str, set[str]]]] | None = None


@dataclass(frozen=True, slots=True)
class TextFormat:
    matches: Callable[[str], bool]  # on the start of the file
    parse: Callable[[str, Path, Counter[str]], Iterator[Labelled]]


def _one_each(parse: Callable[[Record, Counter[str]], Document]) -> _JsonParser:
    return lambda records, repairs: (Labelled(parse(r, repairs), r.place) for r in records)


# The first format that fits is taken.
JSON_FORMATS = {
    "docred": JsonFormat(
        {"sents", "vertexSet"}, _one_each(docred.parse_docred), docred.unknown_keys
    ),
    "dwie": JsonFormat({"concepts"}, _one_each(dwie.parse_dwie)),
    "dygie": JsonFormat({"sentences"}, _one_each(dygie.parse_dygie)),
    "tacred": JsonFormat({"subj_start"}, _one_each(sentence_pairs.parse_tacred)),
    "squad": JsonFormat({"data"}, questions.parse_squad),
    "quoref": JsonFormat(set(), partial(questions.parse_squad, as_parts=True)),
    "multispanqa": JsonFormat(set(), questions.parse_multi_span),
    "mrqa": JsonFormat({"header", "qas"}, questions.parse_mrqa),
    "mrc-ner": JsonFormat({"entity_label"}, entities.parse_mrc_ner),
    "spans": JsonFormat({"entity_mentions", "sentence"}, entities.parse_spans),
    "race": JsonFormat({"article"}, choices.parse_race),
    "obqa": JsonFormat({"answerKey"}, choices.parse_obqa),
    "fever": JsonFormat({"claim"}, claims.parse_claims),
    "fm2": JsonFormat({"retrieved_evidence"}, claims.parse_fool_me_twice),
    "claims": JsonFormat({"claims"}, judgements.parse_judgements, judgements.unknown_keys),
    "dream": JsonFormat(set(), choices.parse_dream),  # its records are lists
    "label-studio": JsonFormat(set(), label_studio.parse_tasks),
    "doccano": JsonFormat(set(), doccano.parse_examples),
    "spanwise": JsonFormat(
        {"text", "entities"},
        _one_each(lambda record, _: documents.parse_document(record)),
        documents.unknown_keys,
    ),
}
TEXT_FORMATS = {
    "brat": TextFormat(lambda sample: False, brat.parse_brat),  # told by its suffix
    "conll": TextFormat(conll.looks_like_conll, conll.parse_conll),
    "corefud": TextFormat(corefud.looks_like_corefud, corefud.parse_corefud),
    "semeval": TextFormat(sentence_pairs.looks_like_semeval, sentence_pairs.parse_semeval),
    "gap": TextFormat(gap.looks_like_gap, gap.parse_gap),
    "winogender": TextFormat(winograd.looks_like_winogender, winograd.parse_winogender),
    "fever-csv": TextFormat(claims.looks_like_claim_table, claims.parse_claim_table),
    "glue": TextFormat(glue.looks_like_glue, glue.parse_glue),
    "csv": TextFormat(classes.looks_like_csv, classes.parse_csv),
    "mctest": TextFormat(lambda sample: "\tAuthor: " in sample[:100], choices.parse_mctest),
    "winograd": TextFormat(winograd.looks_like_blocks, winograd.parse_blocks),
    "columns": TextFormat(columns.looks_like_columns, columns.parse_columns),
}
DATA_FORMATS = sorted([*JSON_FORMATS, *TEXT_FORMATS])
_CHOICES = f"See docs/formats.md, or give --data-format: {', '.join(DATA_FORMATS)}."


@dataclass(frozen=True, slots=True)
class DatasetReader:
    """Reads all of the data or none: the first fault raises `DataError` with its place.

    An unknown key is a fault if it looks like a missing key of labels misspelled, since those
    would be lost unnoticed, or if the reader is `strict`. Any other unknown key gets a warning.
    """

    data_format: str | None = None
    strict: bool = False
    max_unpacked_mb: int = MAX_UNPACKED_MB
    split: Split = "test"  # what to take of a folder that has both
    half: int | None = None

    def read(self, path: Path) -> list[Labelled]:
        return list(self.stream(path))

    def stream(self, path: Path) -> Iterator[Labelled]:
        """As `read`, with one line of a JSON Lines file in memory at a time."""
        if self.data_format not in (None, *DATA_FORMATS):
            raise UsageError(
                f"There is no data format {self.data_format!r}. "
                f"Choose from: {', '.join(DATA_FORMATS)}."
            )
        items = chain.from_iterable(map(self._read_file, data_files(path)))
        wanted = of_split(items, self.split, path)
        return of_half(wanted, self.half, path) if self.half else wanted

    def read_format(self, path: Path) -> str:
        """The format of the first file, without parsing its records."""
        file = data_files(path)[0]
        with open_source(file, max_unpacked_mb=self.max_unpacked_mb, binary=True) as source:
            if name := self._text_format(file, source):
                return name
            return next(map(_recognise_json, whole(read_records(source))), "")

    def records(self, path: Path) -> Iterator[Record]:
        """The JSON records of a file or folder as they are, for a scorer."""
        for file in files_under(path):
            with open_source(file, max_unpacked_mb=self.max_unpacked_mb) as source:
                yield from whole(read_records(source))

    def _read_file(self, path: Path) -> Iterator[Labelled]:
        repairs: Counter[str] = Counter()
        found: Iterable[Labelled]
        empty = True
        with open_source(path, max_unpacked_mb=self.max_unpacked_mb, binary=True) as source:
            name = self._text_format(path, source)
            if name == "xlsx":
                found = self._read_workbook(path, source.read_whole(self.max_unpacked_mb))
            elif name == "doccano" and source.sample.startswith(_ZIP):
                found = doccano.parse_archive(source, self.max_unpacked_mb, repairs)
            elif name in TEXT_FORMATS:
                found = TEXT_FORMATS[name].parse(decode(source.read(), source.place), path, repairs)
            else:
                name, found = self._read_json(source, name, repairs)
            for item in found:
                empty = False
                yield replace(item, data_format=name or "")
        if empty:
            raise DataError(f"{path}: the file has no documents.")
        for repair, times in (+repairs).items():
            warn(f"{path}: {repair}: {times}.")

    def _text_format(self, path: Path, source: Source) -> str | None:
        if suffix_of(path.name) == ".xlsx" and source.sample.startswith(b"PK"):
            return "xlsx"
        if suffix_of(path.name) == ".zip" and source.sample.startswith(_ZIP):
            return "doccano"
        refuse_binary(source.sample, source.place)
        return self.data_format or _recognise_text(path, sample_text(source.sample))

    def _read_workbook(self, path: Path, data: bytes) -> list[Labelled]:
        tables = workbook_tables(data, str(path), classes.LABEL_NAMES, self.max_unpacked_mb)
        return list(classes.parse_tables(tables, path))

    def _read_json(
        self, source: Source, name: str | None, repairs: Counter[str]
    ) -> tuple[str, Iterable[Labelled]]:
        records = whole(read_records(source))
        first = next(records, None)
        if first is None:
            return "", []
        name = name or _recognise_json(first)
        data_format = JSON_FORMATS[name]
        ignored: dict[str, str] = {}

        def checked(record: Record) -> Record:
            if data_format.unknown_keys:
                for key, missing in data_format.unknown_keys(record.fields):
                    self._check_unknown(record, key, missing)
                    ignored.setdefault(key, record.place)
            return record

        def parsed() -> Iterator[Labelled]:
            yield from data_format.parse(map(checked, chain([first], records)), repairs)
            for key, place in ignored.items():
                warn(f"{place}: the unknown field {key!r} is ignored, here and in later records.")

        return name, parsed()

    def _check_unknown(self, record: Record, key: str, missing: set[str]) -> None:
        if meant := nearest(key, missing & _KEYS_OF_LABELS):
            raise record.error(f"unknown field {key!r}. Did you mean {meant!r}?")
        if self.strict:
            raise record.error(f"unknown field {key!r}. Remove it, or leave out --strict.")


def data_files(path: Path) -> list[Path]:
    """The files to parse. brat's texts and MCTest's answers are read by their companions."""
    files = [
        file.with_suffix(".ann")
        if file.suffix == ".txt" and file.with_suffix(".ann").exists()
        else file
        for file in files_under(path)
    ]
    return [file for file in dict.fromkeys(files) if not file.name.endswith(_COMPANIONS)]


def _recognise_text(path: Path, sample: str) -> str | None:
    """None for JSON, whose format shows in its first record."""
    if path.suffix == ".ann":
        return "brat"
    if opens_records(sample) or not sample.strip() or ".json" in path.name:
        return None
    label_studio.refuse_table(sample, path)
    for name, data_format in TEXT_FORMATS.items():
        if data_format.matches(sample):
            return name
    raise DataError(f"{path}: the file is in no known data format. {_CHOICES}")


def _recognise_json(record: Record) -> str:
    if isinstance(record.value, list):
        return "dream"
    if label_studio.is_task(record.fields):
        return "label-studio"
    if doccano.is_example(record.fields):
        return "doccano"
    for name, data_format in JSON_FORMATS.items():
        # A user's own records may carry any further key, so `text` decides for them.
        own = "text" in record.fields and name not in ("docred", "fm2", "claims", "spanwise")
        if not own and not data_format.telltale_keys.isdisjoint(record.fields):
            return questions.dialect(record.fields) if name == "squad" else name
    raise record.error(
        f"a record with the keys {list(record.fields)[:8]} is in no known data format. {_CHOICES}"
    )
