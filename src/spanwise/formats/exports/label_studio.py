"""Documents as Label Studio's tasks with predictions, and the configuration that shows them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO
from xml.sax.saxutils import quoteattr

from spanwise.document import Document
from spanwise.errors import warn
from spanwise.formats.datasets.annotation.markup import BAGGAGE, CHAIN, Mark, baggage, markup_of
from spanwise.formats.exports.streams import open_output, write_json
from spanwise.formats.files import write_atomically
from spanwise.version import __version__

CONFIGURATION_SUFFIX = ".config.xml"

# Label Studio would give every label the same green. These are told apart with weak colour vision.
_COLOURS = "#0072b2 #e69f00 #009e73 #cc79a7 #d55e00 #56b4e9 #882255 #999933".split()


@contextmanager
def open_project(path: Path | None) -> Iterator[tuple[TextIO, Path | None]]:
    """The stream for the tasks, and the place for their configuration."""
    is_file = path is not None and (path.is_file() or not path.exists())
    with open_output(path) as stream:
        yield stream, path.with_suffix(CONFIGURATION_SUFFIX) if path and is_file else None


def write_tasks(documents: Iterable[Document], project: tuple[TextIO, Path | None]) -> None:
    stream, configuration = project
    types, relations = set[str](), {CHAIN}

    def task(document: Document) -> dict[str, Any]:
        markup = markup_of(document)
        ids = {mark: f"m{number}" for number, mark in enumerate(markup.marks)}
        # Label Studio keeps one arrow from a span to another, which may have several labels.
        arrows: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for source, target, label in markup.links:
            arrows[ids[source], ids[target]].append(label)
        types.update(mark.label for mark in markup.marks)
        relations.update(link.label for link in markup.links)
        result = [_region(name, mark, document.text) for mark, name in ids.items()]
        result += (
            {"type": "relation", "from_id": a, "to_id": b, "direction": "right", "labels": labels}
            for (a, b), labels in arrows.items()
        )
        prediction = {"model_version": f"spanwise {__version__}", "result": result}
        name = "" if document.id is None else str(document.id)
        data = {"text": document.text, "document": name, BAGGAGE: baggage(document)}
        return {"data": data, "predictions": [prediction]}

    write_json(map(task, documents), stream, indent=None)
    if configuration:
        write_atomically(configuration, _configuration(sorted(types), sorted(relations)))
    else:
        warn("Label Studio also needs a labelling configuration. With -o, one is written too.")


def _region(name: str, mark: Mark, text: str) -> dict[str, Any]:
    value = {"start": mark.start, "end": mark.end, "text": text[mark.start : mark.end]}
    tags = {"type": "labels", "from_name": "label", "to_name": "text"}
    return {"id": name, **tags, "value": value | {"labels": [mark.label]}}


def _configuration(types: list[str], relations: list[str]) -> str:
    labels = (
        f'    <Label value={quoteattr(name)} background="{_COLOURS[n % len(_COLOURS)]}"/>'
        for n, name in enumerate(types or ["ENTITY"])
    )
    lines = [
        "<View>",
        '  <Relations choice="multiple">',
        *(f"    <Relation value={quoteattr(name)}/>" for name in relations),
        "  </Relations>",
        '  <Labels name="label" toName="text">',
        *labels,
        "  </Labels>",
        '  <Text name="text" value="$text" granularity="symbol"/>',
        "</View>\n",
    ]
    return "\n".join(lines)
