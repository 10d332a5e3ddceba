"""GLUE's rows: reading them, the classes or the range that they teach, and the submission."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from spanwise.errors import DataError
from spanwise.formats.datasets import DatasetReader, Labelled
from spanwise.formats.datasets.details import GlueMetric, GlueRow
from spanwise.formats.labels import distinct_labels
from spanwise.runtime.reading.class_predictor import GlueSettings


def read_rows(path: Path, reader: DatasetReader) -> list[Labelled]:
    """Any text with a class counts as a row of one text."""
    items = []
    for item in reader.read(path):
        if not isinstance(item.detail, GlueRow):
            label = item.document.label
            if label is None and item.data_format not in ("spanwise", "csv", "xlsx"):
                raise DataError(
                    f"{item.place}: this is {item.data_format} data. Give GLUE's tables, or texts "
                    "with a `label`."
                )
            item = replace(
                item, detail=GlueRow((item.document.text,), label), graded=label is not None
            )
        items.append(item)
    return items


def row_of(record: Labelled) -> GlueRow:
    assert isinstance(record.detail, GlueRow)
    return record.detail


def number_of(record: Labelled) -> float:
    try:
        number = float(str(row_of(record).label))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise DataError(
            f"{record.place}: a regression needs a number, not {row_of(record).label!r}."
        )
    return number


def class_names(settings: GlueSettings) -> dict[str, str]:
    """From each class as the training data wrote it to its name."""
    return dict(zip(settings.written, settings.class_labels, strict=True))


def written_class(record: Labelled, classes: dict[str, str]) -> str:
    """The record's class as the model writes it: "positive" may be "1" there."""
    label = str(row_of(record).label)
    named = (written for written, name in classes.items() if name == record.document.label)
    return label if label in classes else next(named, label)


def _usual_metric(records: Sequence[Labelled], base: GlueSettings | None) -> GlueMetric:
    """Labels that are numbers ask for a regression if some have a fraction, or the base is one."""
    try:
        numbers = list(map(number_of, records))
    except DataError:
        return row_of(records[0]).metric
    is_regression = (base and base.bounds) or not all(number.is_integer() for number in numbers)
    return "correlation" if is_regression else row_of(records[0]).metric


def new_settings(
    records: Sequence[Labelled],
    metric: GlueMetric | None,
    window: int,
    max_window: int,
    base: GlueSettings | None,
) -> GlueSettings:
    first = row_of(records[0])
    metric, bounds, names = metric or _usual_metric(records, base), None, dict[str, str]()
    if metric == "correlation":
        numbers = list(map(number_of, records))
        bounds = min(numbers), max(numbers)
    else:
        for record in sorted(records, key=lambda record: str(row_of(record).label)):
            written = written_class(record, names)
            names.setdefault(written, record.document.label or written)
        distinct_labels(list(names))
        known = class_names(base) if base else {}
        if all(written_class(record, known) in known for record in records):
            names = known
        if len(names) < 2:
            raise DataError("The training data has one class, and classifying needs at least two.")
    return GlueSettings(
        head="classes",
        window=window,
        find_window=window,
        max_window=max_window,
        longest_span=1,
        class_labels=dict.fromkeys(names.values(), ""),
        written=list(names),
        n_texts=len(first.texts),
        metric=metric,
        bounds=bounds,
    )


def glue_table(rows: Iterable[tuple[str | int | None, str]]) -> str:
    """The submission for rows of an id and a label. A row without an id gets its number."""
    lines = ["index\tprediction\n"]
    for number, (name, label) in enumerate(rows):
        cells = (number if name in (None, "") else name, label)
        lines.append("\t".join(" ".join(str(cell).split()) for cell in cells) + "\n")
    return "".join(lines)
