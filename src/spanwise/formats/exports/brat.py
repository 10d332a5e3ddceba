"""Documents as a brat collection: a folder of texts and annotations, with its configuration."""

import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from spanwise.document import Document
from spanwise.errors import UsageError
from spanwise.formats.datasets.annotation.brat import (
    CONFIGURATION,
    LABELS_COMMENT,
    sent_document,
    stated_labels,
    text_beside,
    type_name,
)
from spanwise.formats.datasets.annotation.markup import BAGGAGE, CHAIN, baggage, markup_of
from spanwise.formats.files import read_text
from spanwise.formats.records import dump_json

_DISPLAY = "visual.conf"
_LINE = re.compile("[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")  # a span must be cut at these
_NOT_UTF8 = re.compile("[\ud800-\udfff]")


class _Types:
    """A name for each label that brat can store."""

    def __init__(self, labels: dict[str, str]) -> None:
        self.names = {label: name for name, label in labels.items()}
        self.entities: set[str] = set()
        self.relations: set[str] = set()

    def __getitem__(self, label: str) -> str:
        if label not in self.names:
            taken = {CHAIN, "SEPARATOR", *self.names.values()}
            self.names[label] = _unused(type_name(label), taken)
        return self.names[label]


@contextmanager
def open_collection(folder: Path | None) -> Iterator[Path]:
    """The files wait in a hidden folder until all are written."""
    if folder is None or folder.is_file():
        raise UsageError("The format brat has several files. Name a folder for them with -o.")
    earlier = _replaceable(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for abandoned in folder.glob(".brat-*.part"):  # by a run that was killed
        shutil.rmtree(abandoned)
    with TemporaryDirectory(prefix=".brat-", suffix=".part", dir=folder) as scratch:
        yield Path(scratch)
        for path in earlier:
            path.unlink()
        for path in list(Path(scratch).iterdir()):
            path.replace(folder / path.name)


def write_collection(documents: Iterable[Document], folder: Path) -> None:
    types, taken = _Types({}), set[str]()
    for document in documents:
        name = PurePath("" if document.id is None else str(document.id)).name
        stem = re.sub(r"[^\w-]+", "_", re.sub(r"\.[A-Za-z]{2,5}$", "", name))[:60].strip("_")
        taken.add((stem := _unused(stem or "document", taken)).casefold())
        files = {"txt": document.text, "ann": _standoff(document, types)}
        for suffix, content in (files | {BAGGAGE: baggage(document) + "\n"}).items():
            _write(folder / f"{stem}.{suffix}", content)
    _write(folder / CONFIGURATION, _configuration(types))
    _write(folder / _DISPLAY, _display(types))


def _write(path: Path, content: str) -> None:
    path.write_bytes(_NOT_UTF8.sub("\ufffd", content).encode())


def _unused(stem: str, taken: set[str]) -> str:
    numbered = (stem if n == 1 else f"{stem}-{n}" for n in count(1))
    return next(name for name in numbered if name not in taken and name.casefold() not in taken)


def _standoff(document: Document, types: _Types) -> str:
    markup, lines = markup_of(document), []
    ids = {mark: f"T{number}" for number, mark in enumerate(markup.marks, start=1)}
    for mark, name in ids.items():
        parts = list(_LINE.finditer(document.text, mark.start, mark.end))
        offsets = ";".join(f"{part.start()} {part.end()}" for part in parts)
        lines.append(f"{name}\t{types[mark.label]} {offsets}\t{' '.join(p[0] for p in parts)}")
        types.entities.add(types[mark.label])
    links = [link for link in markup.links if link.label != CHAIN]
    for number, (source, target, label) in enumerate(links, start=1):
        lines.append(f"R{number}\t{types[label]} Arg1:{ids[source]} Arg2:{ids[target]}\t")
        types.relations.add(types[label])
    owners = {(m.start, m.end): e.id for e in document.entities for m in e.mentions}
    chains: defaultdict[int, list[str]] = defaultdict(list)
    for mark, name in ids.items():
        chains[owners[mark.start, mark.end]].append(name)
    lines += (f"*\t{CHAIN} {' '.join(chain)}" for chain in chains.values() if len(chain) > 1)
    return "".join(f"{line}\n" for line in lines)


def _configuration(types: _Types) -> str:
    anything = "Arg1:<ENTITY>, Arg2:<ENTITY>"
    lines = [
        LABELS_COMMENT + dump_json({name: label for label, name in types.names.items()}),
        "\n[entities]",
        *sorted(types.entities),
        "\n[relations]",
        f"<OVERLAP>\t{anything}, <OVL-TYPE>:<ANY>",
        f"{CHAIN}\t{anything}, <REL-TYPE>:symmetric-transitive",
        *(f"{name}\t{anything}" for name in sorted(types.relations)),
        "\n[events]\n\n[attributes]\n",
    ]
    return "\n".join(lines)


def _display(types: _Types) -> str:
    # brat reads `|`, `<` and `>` as syntax, and shows labels as HTML.
    shown = {name: re.sub("[|<>&\"']", "_", label) for label, name in types.names.items()}
    lines = "".join(f"{name} | {label}\n" for name, label in sorted(shown.items()))
    return f"[labels]\n{lines}\n[drawing]\n{CHAIN}\tcolor:gray, dashArray:3-3, arrowHead:none\n"


def _replaceable(folder: Path) -> list[Path]:
    """The files of an earlier export in which nobody has worked. brat edits them in place."""
    files = [path for path in folder.glob("*") if not path.name.startswith(".")]
    types, settings = _Types(stated_labels(folder)), folder / CONFIGURATION
    is_export = settings.is_file() and read_text(settings).startswith(LABELS_COMMENT)
    own = {settings, folder / _DISPLAY} if is_export else set()
    for path in folder.glob("*.ann"):
        text = path.with_suffix(".txt")
        sent = sent_document(path, text_beside(path), Counter()) if text.is_file() else None
        if sent and _standoff(sent, types) == read_text(path):
            own |= {path, text, path.with_suffix(f".{BAGGAGE}")}
    if other := sorted(set(files) - own):
        raise UsageError(
            f"{folder} holds annotations or other files, such as {other[0].name}, which could be "
            "lost. Choose a new or empty folder."
        )
    return files
