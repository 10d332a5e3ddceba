"""Label Studio's JSON: a list of tasks, each with its annotations. It counts code points."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from spanwise.document import Document, Layer
from spanwise.errors import DataError
from spanwise.formats.datasets.annotation import counting
from spanwise.formats.datasets.annotation.assembly import assembled
from spanwise.formats.datasets.annotation.markup import BAGGAGE, Link, Mark, Markup, unpacked
from spanwise.formats.datasets.items import Labelled
from spanwise.formats.records import Record

_EXPORT_AS_JSON = "Export the project from Label Studio as JSON."


class _Result(msgspec.Struct):
    type: str
    id: str | int | None = None
    to_name: str = "text"
    value: dict[str, Any] = {}
    from_id: str | int | None = None
    to_id: str | int | None = None
    direction: str = "right"
    labels: list[str] | None = None


class _Region(msgspec.Struct):
    start: int
    end: int
    labels: list[str] = []
    text: str | None = None


class _Annotation(msgspec.Struct):
    result: list[_Result] | None = None
    was_cancelled: bool = False
    ground_truth: bool = False
    updated_at: str | None = None


class _Task(msgspec.Struct):
    data: dict[str, Any]
    id: str | int | None = None
    annotations: list[_Annotation] | None = None
    completions: list[_Annotation] | None = None  # their name before version 1
    predictions: list[_Annotation | int] | None = None  # an export may have only their ids


def is_task(fields: dict[str, Any]) -> bool:
    is_whole = isinstance(fields.get("data"), dict) and "text" not in fields
    return is_whole or _is_minimal(fields)


def refuse_table(sample: str, path: Path) -> None:
    """Its column `label` would pass for the classes of the texts."""
    header = re.findall(r"\w+", sample.lstrip().partition("\n")[0])
    if _is_minimal(header) and '""start""' in sample:
        raise DataError(f"{path}: this table has lost the relations and chains. {_EXPORT_AS_JSON}")


def _is_minimal(keys: Iterable[str]) -> bool:
    return {"annotation_id", "annotator", "lead_time"} <= set(keys)


def parse_tasks(records: Iterable[Record], repairs: Counter[str]) -> Iterator[Labelled]:
    tasks = [(record, _task(record)) for record in records]
    chosen = [_chosen(task, repairs) for _, task in tasks]
    # Only the whole project shows whether a task without relations was searched for them.
    relates = any(r.type == "relation" for own in chosen if own for r in own.result or [])
    unlabelled = frozenset[Layer]([] if relates else ["relations"])
    for (record, task), annotation in zip(tasks, chosen, strict=True):
        predictions = [own for own in task.predictions or [] if isinstance(own, _Annotation)]
        shown = annotation or next(iter(predictions), None)
        results = (shown.result or []) if shown else []
        key = _text_key(record, task, results)
        text, packed = task.data[key], task.data.get(BAGGAGE)
        sent = unpacked(packed if isinstance(packed, str) else None, text, record.place, repairs)
        if annotation is None:
            fate = "taken as unreviewed predictions" if sent or shown else "left out"
            repairs[f"tasks that nobody has annotated, {fate}"] += 1
        if shown is None:
            yield from [Labelled(sent, record.place)] if sent else []
            continue
        meta = {name: value for name, value in task.data.items() if name not in (key, BAGGAGE)}
        sent = sent or Document(text, id=task.id, meta=meta, unlabelled=unlabelled)
        markup = _markup(record, text, results, repairs)
        document = assembled(sent, markup, record.place, repairs, finished=annotation is not None)
        if annotation is None:
            document = _unreviewed(document, sent)
        yield Labelled(_with_class(document, results, repairs), record.place)


def _task(record: Record) -> _Task:
    if "data" not in record.fields and _is_minimal(record.fields):
        raise record.error(f"this is JSON-MIN, which loses relations and chains. {_EXPORT_AS_JSON}")
    return record.parse(_Task)


def _chosen(task: _Task, repairs: Counter[str]) -> _Annotation | None:
    done = [own for own in task.annotations or task.completions or [] if not own.was_cancelled]
    several = "tasks with several annotations, of which the ground truth or the latest is taken"
    repairs[several] += len(done) > 1
    return max(reversed(done), key=lambda a: (a.ground_truth, a.updated_at or ""), default=None)


def _text_key(record: Record, task: _Task, results: list[_Result]) -> str:
    """The export does not say which field was shown, so its name or the spans must."""
    texts = {k: v for k, v in task.data.items() if isinstance(v, str) and k != BAGGAGE}
    quoted = [_bare(words) for r in results if isinstance(words := r.value.get("text"), str)]
    fitting = [k for k, text in texts.items() if all(words in _bare(text) for words in quoted)]
    for keys in (fitting, list(texts)):
        named = [key for key in (*(r.to_name for r in results), "text") if key in keys]
        if named or len(keys) == 1:
            return (named or keys)[0]
    raise record.error(
        f"which field of `data` has the text is not plain, among {list(texts)}. Name it `text`."
    )


def _markup(record: Record, text: str, results: list[_Result], repairs: Counter[str]) -> Markup:
    labelled = [r for r in results if r.type == "labels"]
    if any(isinstance(r.value.get("start"), str) and "startOffset" in r.value for r in labelled):
        raise record.error("its spans are in HTML or paragraphs. Only the tag <Text> is read.")
    regions = [replace(record, value=r.value).parse(_Region) for r in labelled]
    convert = _counting(record, text, regions)
    markup, by_id = Markup(), dict[str | int | None, Mark]()
    for result, region in zip(labelled, regions, strict=True):
        marks = [Mark(convert(region.start), convert(region.end), own) for own in region.labels]
        markup.marks += marks
        by_id |= {result.id: marks[0]} if marks else {}
        repairs["spans without a label, left out"] += not marks
    for r in results:
        if r.type == "relation" and not (r.labels and r.from_id in by_id and r.to_id in by_id):
            repairs["relations without a label or between no labelled spans, left out"] += 1
        elif r.type == "relation":
            ends = by_id[r.from_id], by_id[r.to_id]
            ways = {"left": [ends[::-1]], "bi": [ends, ends[::-1]]}.get(r.direction, [ends])
            markup.links += (Link(a, b, label) for a, b in ways for label in r.labels or [])
        elif r.type not in ("labels", "choices"):
            repairs[f"results of the type {r.type!r}, left out"] += 1
    return markup


def _counting(record: Record, text: str, regions: list[_Region]) -> counting.Convert:
    """Early versions counted UTF-16 units. The quoted words tell."""
    wrong: list[_Region] = []
    for way in (counting.code_points, counting.utf16, counting.single_line_ends):
        convert = way(text)
        missed = [
            r
            for r in regions
            if r.text is not None
            and _bare(text[convert(r.start) : convert(r.end)]) != _bare(r.text)
        ]
        if not missed:
            return convert
        wrong = wrong or missed
    raise record.error(
        f"the text at [{wrong[0].start}, {wrong[0].end}) is not {wrong[0].text!r}. Was it changed "
        "after it was annotated?"
    )


def _bare(words: str) -> str:
    """Label Studio quotes a line end as a backslash and an n."""
    return "".join(words.replace("\\n", "").split())


def _unreviewed(document: Document, sent: Document) -> Document:
    """A relation that only a prediction brings is no person's."""
    if any(r.review == "added" for r in sent.relations):
        return document
    relations = [replace(r, review=None) if r.review == "added" else r for r in document.relations]
    return replace(document, relations=relations)


def _with_class(document: Document, results: list[_Result], repairs: Counter[str]) -> Document:
    picked = [r.value for r in results if r.type == "choices"]
    match picked:
        case [{"choices": [str(label)], **rest}] if not rest:
            return replace(document, label=label)
    repairs["choices other than one class for the whole text, left out"] += len(picked)
    return document
