"""What the page asks of the server: the text of a file, and a text read into the viewer."""

import io
import re
import threading
import tomllib
from collections.abc import Callable, Iterable
from typing import Any, TextIO

from spanwise.document import Document
from spanwise.errors import DataError, UsageError, warn
from spanwise.formats.exports.sheets import write_mentions, write_relations
from spanwise.formats.files import unpacked
from spanwise.formats.schemas import wanted_relations
from spanwise.formats.sources.kinds import read_source
from spanwise.formats.sources.settings import InputSettings
from spanwise.limits import too_long
from spanwise.runtime.extraction.extractor import Extractor
from spanwise.runtime.reading.reader import Reader
from spanwise.runtime.stopping import raise_if_stopped
from spanwise.server.bodies import Paste
from spanwise.view.viewer import Vocabulary, write_page

_UNPACKS_TO = 10  # times the largest request
_SLOT = re.compile(r"\{[^{}]*\}")
_ONE_FILE = threading.Lock()  # PDFium is not safe on two threads


def text_of_file(data: bytes, name: str, max_request_mb: int) -> dict[str, Any]:
    """`name` only tells the format. The texts of a table or a mailbox are joined."""
    longest, texts, length = max_request_mb * 1_000_000, [], 0
    faults: list[DataError] = []
    settings = InputSettings(max_characters=longest, max_unpacked_mb=_UNPACKS_TO * max_request_mb)
    with _ONE_FILE, unpacked(io.BytesIO(data), name, settings.max_unpacked_mb) as source:
        for document in read_source(source, settings):
            raise_if_stopped()
            if isinstance(document, DataError):
                faults.append(document)
                continue
            texts.append(document.text)
            if (length := length + len(document.text)) > longest:
                raise too_long(name, longest)
    if not any(map(str.strip, texts)):
        raise faults[0] if faults else DataError(f"{name} has no text to read.")
    if faults:  # as a bad row or attachment
        warn(f"Parts of {name} that are not read: {len(faults):,}. The first is {faults[0]}")
    if len(texts) > 1:
        warn(f"{name} has {len(texts):,} texts, and here they are read as one.")
    return {"text": "\n\n".join(texts)}


def read_pasted(body: Paste, extractor: Extractor, reader: Reader) -> dict[str, Any]:
    """The result as each of the files that the page offers. It shows the one in HTML."""
    vocabulary = Vocabulary()
    if body.labels:
        document = reader.find(body.document(), body.labels)
        vocabulary.types = dict.fromkeys(body.labels)
    else:
        source = body.safe_schema() if body.toml is None else _tables(body.toml)
        relations = list(map(_named, body.relations)) if body.relations else None
        schema, _ = wanted_relations(source, relations)
        for relation in schema.relations if schema else ():
            vocabulary.relations[relation.name] = None
            vocabulary.details |= dict.fromkeys(detail.name for detail in relation.details)
        document = extractor.extract(
            body.document(),
            schema=source,
            relations=relations,
            check=body.check,
            min_score=body.min_score,
        )

    def written(write: Callable[[Iterable[Document], TextIO], None]) -> str:
        write([document], stream := io.StringIO())
        return stream.getvalue()

    files = {
        "html": written(lambda documents, stream: write_page(documents, stream, vocabulary)),
        "jsonl": document.to_json() + "\n",
        "csv": "\ufeff" + written(write_mentions if body.labels else write_relations),
    }
    return {"files": files}


def _tables(toml: str) -> dict[str, Any]:
    try:
        return tomllib.loads(toml)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(
            f"The schema is not valid TOML: {error}. Each wording needs straight quotes around it."
        ) from None


def _named(line: str) -> str:
    """On the page, a wording needs no name before it: its own words make one."""
    name, equals, _ = line.partition("{")[0].partition("=")
    if len(_SLOT.findall(line)) != 2:
        raise UsageError(
            f"{line!r} needs two types in braces, as in: {{person}} studied at {{organization}}"
        )
    words = re.findall(r"\w+", _SLOT.sub(" ", line))
    return line if name and equals else f"{'_'.join(words).lower() or 'related'}={line}"
