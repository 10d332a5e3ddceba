"""The texts to read, from files, folders and standard input."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from spanwise.document import Document
from spanwise.errors import DataError, note
from spanwise.formats.documents import parse_document
from spanwise.formats.encodings import check_encoding, sample_text
from spanwise.formats.exports.neo4j import FILES as NEO4J_FILES
from spanwise.formats.files import STDIN, files_under, open_source
from spanwise.formats.own_outputs import KINDS, own_output
from spanwise.formats.records import opens_records, read_records, whole
from spanwise.formats.sources.kinds import going_on, read_source
from spanwise.formats.sources.settings import InputSettings
from spanwise.formats.sources.table import INPUTS
from spanwise.limits import MAX_CHARACTERS, MAX_UNPACKED_MB

_SIZE_SAYS_LITTLE = {".gz", ".bz2"}.union(
    *(own.suffixes for own in INPUTS.values() if not own.is_mostly_text)
)


def read_files(
    *paths: str | os.PathLike[str],
    text_column: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    max_characters: int = MAX_CHARACTERS,
    max_unpacked_mb: int = MAX_UNPACKED_MB,
) -> Iterator[Document]:
    """The texts of files and folders, as the commands read them. A bad one raises `DataError`."""
    reader = InputReader(None, max_characters, max_unpacked_mb, text_column, encoding, header)
    yield from whole(reader.read(os.fspath(path) for path in paths))


@dataclass(slots=True)
class InputReader(InputSettings):
    """Yields a `DataError` in place of what it cannot read, and goes on with the rest."""

    skip: os.stat_result | None = None  # the output, which may lie in an input folder

    def __post_init__(self) -> None:
        if self.encoding is not None:
            check_encoding(self.encoding)

    def read(self, inputs: Iterable[str]) -> Iterator[Document | DataError]:
        return self._each(inputs, self._read_file)

    def read_results(
        self, inputs: Iterable[str], data_format: str | None = None
    ) -> Iterator[Document | DataError]:
        """Documents with their entities and relations, from `extract` or an annotation tool."""
        from spanwise.formats.datasets.annotation.files import ToolFiles

        tools = ToolFiles(data_format, self.max_unpacked_mb)

        def read(path: Path | str) -> Iterator[Document | DataError]:
            annotated = tools.read(path)
            yield from self._read_results(path) if annotated is None else annotated

        return self._each(inputs, read, KINDS if data_format else ("documents", "annotations"))

    def _each(
        self,
        inputs: Iterable[str],
        read: Callable[[Path | str], Iterator[Document | DataError]],
        outputs: Collection[str] = (),
    ) -> Iterator[Document | DataError]:
        for name in inputs:
            try:
                paths = self.files(name, outputs)
            except DataError as error:
                yield error
                continue
            for path in paths:
                yield from going_on(read(path), str(path), is_named=name == path)

    def files(self, name: str, outputs: Collection[str] = ()) -> list[Path | str]:
        """`outputs` are the kinds of spanwise's own files that are read in a folder."""
        paths = self._files(name)
        return paths if paths == [name] else _without_outputs(paths, name, outputs)

    def read_file(self, path: Path | str, *, is_named: bool) -> Iterator[Document | DataError]:
        return going_on(self._read_file(path), str(path), is_named=is_named)

    def total_bytes(self, inputs: Iterable[str]) -> int | None:
        """Roughly the characters to come; None where a pipe or a format hides their number."""
        total = 0
        for name in inputs:
            with suppress(DataError, OSError):  # reading will report it
                for path in map(Path, self._files(name)):
                    if path.suffix.lower() in _SIZE_SAYS_LITTLE or str(path) == STDIN:
                        return None
                    total += path.stat().st_size
        return total or None

    def _files(self, name: str) -> list[Path | str]:
        if name == STDIN or not Path(name).is_dir():
            return [name]
        self.saw_collection = True
        return [path for path in files_under(Path(name)) if not self._is_output(path)]

    def _is_output(self, path: Path) -> bool:
        if self.skip is None or not path.exists():
            return False
        outputs = [path, path.parent] if path.name in NEO4J_FILES else [path]
        return any(os.path.samestat(own.stat(), self.skip) for own in outputs)

    def _read_file(self, path: Path | str) -> Iterator[Document | DataError]:
        with open_source(path, max_unpacked_mb=self.max_unpacked_mb, binary=True) as source:
            yield from read_source(source, self)

    def _read_results(self, path: Path | str) -> Iterator[Document | DataError]:
        wanted = "Give what `spanwise extract` wrote as JSON Lines."
        with open_source(path, max_unpacked_mb=self.max_unpacked_mb) as source:
            if source.sample.strip() and not opens_records(sample_text(source.sample)):
                raise DataError(f"{source.place}: this is not JSON. {wanted}")
            for record in read_records(source):
                try:
                    if isinstance(record, DataError):
                        raise record
                    if not {"text", "entities"} <= record.fields.keys():
                        raise record.error(f"this is no document with entities. {wanted}")
                    document = parse_document(record)
                except DataError as error:
                    yield error
                else:
                    unnamed = f"{source.place}:{record.number}"
                    yield replace(document, id=unnamed) if document.id is None else document


def _without_outputs(
    paths: list[Path | str], folder: str, outputs: Collection[str]
) -> list[Path | str]:
    """Earlier results would double every relation, unless they are all that the folder has."""
    kinds = {path: own_output(Path(path)) for path in paths}
    wanted = {None, *outputs, *["documents"] * all(kinds.values())}
    passed = [os.path.relpath(path, folder) for path in paths if kinds[path] not in wanted]
    if passed and len(passed) == len(paths):
        raise DataError(f"{folder}: it has only spanwise's own exports, such as {passed[0]}.")
    if passed:
        more = f" and {len(passed) - 5} more" * (len(passed) > 5)
        note(
            f"{folder}: spanwise's own earlier outputs are passed over: {', '.join(passed[:5])}"
            f"{more}. To read one, name it as an input."
        )
    return [path for path in paths if kinds[path] in wanted]
