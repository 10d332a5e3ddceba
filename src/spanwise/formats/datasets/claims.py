"""Claims with their evidence: KGAT's lines, FEVER's own, and the sets that were made after it."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from spanwise.document import Document
from spanwise.errors import DataError
from spanwise.formats.csv_tables import csv_table
from spanwise.formats.datasets.details import Claim, Evidence, EvidenceId
from spanwise.formats.datasets.items import NO_GRAPH, Labelled
from spanwise.formats.records import Record, whole
from spanwise.formats.tables import folded_name
from spanwise.metrics.claims import UNVERIFIABLE
from spanwise.text.prose import BRACKETS, tokens_to_prose

LABELS = ("SUPPORTS", "REFUTES", UNVERIFIABLE)  # in KGAT's order
_NUMBERED = {"0": UNVERIFIABLE, "1": "SUPPORTS", "2": "REFUTES"}
_ESCAPES = BRACKETS | {"-COLON-": ":"}
_ESCAPE = re.compile("|".join(_ESCAPES))


class _Climate(msgspec.Struct):
    evidence_id: str
    article: str
    evidence: str


class _Sentence(msgspec.Struct):
    text: str


class _Claim(msgspec.Struct):
    claim: str
    id: str | int | None = None
    label: str | int | None = None
    evidence: str | list[Any] | None = None
    claim_id: str | int | None = None
    claim_label: str | None = None
    evidences: list[_Climate] | None = None


class _FoolMeTwice(msgspec.Struct):
    text: str
    retrieved_evidence: list[_Sentence]
    gold_evidence: list[_Sentence] = []
    wikipedia_page: str = ""
    id: str | int | None = None
    label: str | None = None


def parse_claims(records: Iterable[Record], _: Counter[str]) -> Iterator[Labelled]:
    for record in records:
        raw = record.parse(_Claim)
        label = plain_label(raw.claim_label or raw.label)
        name = raw.id if raw.claim_id is None else raw.claim_id
        if raw.evidences is not None:
            lines = (item.evidence_id.rpartition(":")[2] for item in raw.evidences)
            evidence = tuple(
                Evidence(item.evidence, item.article, int(line) if line.isdecimal() else 0)
                for item, line in zip(raw.evidences, lines, strict=True)
            )
            claim = Claim(raw.claim, label, evidence)
        elif raw.evidence is None:
            claim = Claim(raw.claim, label, None)
        elif _holds_groups(raw.evidence):
            claim = Claim(raw.claim, label, None, _groups(record, raw.evidence))
        else:
            claim = Claim(raw.claim, label, _sentences(record, raw.evidence))
        yield _labelled(claim, name, record.place)


def parse_fool_me_twice(records: Iterable[Record], _: Counter[str]) -> Iterator[Labelled]:
    """Its sentences have no line numbers, so they are numbered as they come."""
    for record in records:
        raw = record.parse(_FoolMeTwice)
        texts = [sentence.text for sentence in (*raw.retrieved_evidence, *raw.gold_evidence)]
        page = raw.wikipedia_page
        evidence = tuple(
            Evidence(s.text, page, texts.index(s.text)) for s in raw.retrieved_evidence
        )
        group = frozenset((page, texts.index(sentence.text)) for sentence in raw.gold_evidence)
        claim = Claim(raw.text, plain_label(raw.label), evidence, (group,) if group else None)
        yield _labelled(claim, raw.id, record.place)


def looks_like_claim_table(sample: str) -> bool:
    with warnings.catch_warnings(action="ignore"):  # it may be no table at all
        table = csv_table([sample], "", ["claim"])
    return bool(table and table.column("claim") and table.column("evidence"))


def parse_claim_table(text: str, path: Path, _: Counter[str]) -> Iterator[Labelled]:
    """A cell of `evidence` is one sentence, or a list of them as Python prints it."""
    table = csv_table([text], str(path), ["claim"])
    if not (table and table.column("claim") and table.column("evidence")):
        raise DataError(f"{path}: the header must name the columns `claim` and `evidence`.")
    for record in whole(table.records):
        row = {folded_name(name): cell for name, cell in record.fields.items()}
        evidence = row["evidence"].strip()
        if evidence.startswith("[") and evidence.endswith("]"):
            try:
                evidence = ast.literal_eval(evidence)
            except (ValueError, SyntaxError, MemoryError, RecursionError, TypeError):
                raise record.error("`evidence` is not a list of quoted sentences.") from None
        label = row.get("label", "").strip()
        if "verifiable" in row:  # the tables that were made from FEVER number its labels
            label = _NUMBERED.get(label, label)
        claim = Claim(row["claim"], plain_label(label), _sentences(record, evidence))
        yield _labelled(claim, row.get("id"), record.place)


def plain_label(label: str | int | None) -> str | None:
    """FEVER's three labels in one spelling. Any other stays as it is."""
    written = "" if label is None else str(label).strip()
    usual = written.upper().replace("_", " ")
    return usual if usual in LABELS else written or None


def readable(text: str) -> str:
    """Prose in place of FEVER's tokens."""
    plain = _ESCAPE.sub(lambda match: _ESCAPES[match[0]], text)
    return tokens_to_prose([plain.split()])[0] if plain != text or " ." in text else text


def _labelled(claim: Claim, name: str | int | None, place: str) -> Labelled:
    document = Document(claim.text, id=name, unlabelled=NO_GRAPH)
    return Labelled(document, place, detail=claim, graded=claim.label is not None)


def _holds_groups(evidence: str | list[Any]) -> bool:
    first = evidence[0] if evidence else None
    return isinstance(first, list) and bool(first) and isinstance(first[0], list)


def _groups(record: Record, evidence: Any) -> tuple[frozenset[EvidenceId], ...]:
    schema = list[list[tuple[Any, Any, str | None, int | None]]]
    groups = Record(f"{record.place}, `evidence`", record.number, evidence).parse(schema)
    return tuple(
        frozenset((page or "", line or 0) for _, _, page, line in group) for group in groups
    )


def _sentences(record: Record, evidence: str | list[Any]) -> tuple[Evidence, ...]:
    found = []
    for item in [evidence] if isinstance(evidence, str) else evidence:
        match item:
            case str():
                found.append(Evidence(item))
            case [str(page), int() | str() as line, str(text), *_] if str(line).isdecimal():
                found.append(Evidence(text, page, int(line)))
            case _:
                raise record.error(
                    "each item of `evidence` must be a sentence, or [page, line, sentence]."
                )
    return tuple(item for item in found if item.text.strip())
