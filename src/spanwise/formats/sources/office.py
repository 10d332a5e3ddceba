"""What Word, Excel and PowerPoint files share: they are ZIP archives of XML, and may be bombs."""

import io
import posixpath
import re
import zipfile
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import unquote
from xml.parsers import expat

from spanwise.errors import DataError, SpanwiseError
from spanwise.formats.sources.settings import Allowance
from spanwise.limits import unpacks_too_far

Attributes = dict[str, str]

_MEDIA = re.compile(r"/(media|embeddings|fonts)/")  # never unpacked
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_DEEPEST = 1000
_BLOCK, _LONGEST_TAG = 1 << 20, 1 << 24  # in bytes


class Walker:
    """Takes the events of a part. Tags come without a prefix, so Strict files read like others."""

    def __init__(self) -> None:
        self.path: list[str] = []  # the open tags, with the one that starts or ends

    def start(self, tag: str, attributes: Attributes) -> None: ...

    def end(self, tag: str) -> None: ...

    def data(self, text: str) -> None: ...


class Relation(NamedTuple):
    kind: str  # such as "worksheet"
    part: str


class Package:
    """The parts of an Office file. Each reading of one counts against the `allowance`."""

    def __init__(self, archive: zipfile.ZipFile, place: str, allowance: Allowance) -> None:
        self.place, self._archive, self._allowance = place, archive, allowance
        self._members = {m.filename.replace("\\", "/").lower(): m for m in archive.infolist()}
        self.names = list(self._members)  # in lower case, which Office takes to be the same

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._members

    def read(self, name: str) -> bytes:
        return b"".join(self._blocks(name))

    def relations(self, name: str) -> dict[str, Relation]:
        """The parts that this one refers to, by their ids."""
        folder, file = posixpath.split(name)
        listing, found = posixpath.join(folder, "_rels", f"{file}.rels"), {}
        for _, own in self.elements(listing, "Relationship") if listing in self else ():
            if own.get("TargetMode") != "External":
                target = posixpath.join("/", folder, unquote(own.get("Target", "")))
                kind = own.get("Type", "").rpartition("/")[2]
                found[own.get("Id", "")] = Relation(kind, posixpath.normpath(target).lstrip("/"))
        return found

    def elements(self, name: str, *tags: str) -> list[tuple[str, Attributes]]:
        """The parent's tag and the attributes of each of these."""
        found = []

        class Collector(Walker):
            def start(self, tag: str, attributes: Attributes) -> None:
                if tag in tags:
                    found.append(("".join(self.path[-2:-1]), attributes))

        self.walk(name, Collector())
        return found

    def walk(self, name: str, walker: Walker) -> None:
        """For a part that is not streamed, and so has a limit on its tags."""
        for block in self._blocks(name, spend=False):
            self._allowance.spend_tags(block.count(b"<"), self.place)
        deque(self.stream(name, walker), maxlen=0)

    def stream(self, name: str, walker: Walker) -> Iterator[None]:
        """Pauses after each block, so that the caller can take what the walker has found."""
        path = walker.path

        def start(tag: str, attributes: Attributes) -> None:
            path.append(tag := tag.rpartition(":")[2])
            if len(path) > _DEEPEST:
                raise damaged(self.place, "its elements nest too deeply")
            walker.start(tag, attributes)

        def end(_: str) -> None:
            walker.end(path[-1])
            path.pop()

        def doctype(*_: Any) -> None:
            raise DataError(f"{self.place}: its XML declares entities, which no Office file does.")

        parser, fed = expat.ParserCreate(), 0
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = walker.data, doctype
        try:
            for block in self._blocks(name):
                parser.Parse(block)
                if (fed := fed + len(block)) - parser.CurrentByteIndex > _LONGEST_TAG:
                    raise damaged(self.place, "a tag does not end")
                yield
            parser.Parse(b"", True)
        except expat.ExpatError as error:
            raise damaged(self.place, error) from None
        yield

    def _blocks(self, name: str, *, spend: bool = True) -> Iterator[bytes]:
        if name not in self:
            raise damaged(self.place, f"{name} is missing")
        member = self._members[name.lower()]
        self._allowance.spend(member.file_size * spend, self.place)
        with self._archive.open(member) as part:
            yield from iter(partial(part.read, _BLOCK), b"")


@contextmanager
def open_archive(data: bytes, place: str, max_unpacked_mb: int) -> Iterator[zipfile.ZipFile]:
    """No member can unpack to more than it declares, so the declared sizes are the limit."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            if any(member.flag_bits & 1 for member in members):
                raise DataError(f"{place}: the file is encrypted. Save it without its password.")
            read = (
                m
                for m in members
                if m.filename.endswith((".xml", ".rels")) or not _MEDIA.search(m.filename)
            )
            if sum(member.file_size for member in read) > max_unpacked_mb * 1_000_000:
                raise unpacks_too_far(place, max_unpacked_mb)
            yield archive
    except SpanwiseError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
        raise damaged(place, error) from None


def attribute(attributes: Attributes, name: str, default: str = "") -> str:
    """Under whatever prefix it has. One with a prefix counts first, as `r:id` does before `id`."""
    prefixed = (value for key, value in attributes.items() if key.endswith(f":{name}"))
    return next(prefixed, attributes.get(name, default))


def is_on(value: str) -> bool:
    return value.lower() not in ("0", "false", "off")


def unescaped(text: str) -> str:
    """Office writes a character that XML cannot hold as _x000B_, and a real "_x" as _x005F_x."""
    if "_x" not in text:
        return text
    halves = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def damaged(place: str, cause: object) -> DataError:
    return DataError(f"{place}: the file is damaged or cut off ({cause}). Save or fetch it again.")
