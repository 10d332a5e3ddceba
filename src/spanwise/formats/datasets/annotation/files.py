"""For the commands that take results: which of their files come from an annotation tool."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from spanwise.document import Document
from spanwise.errors import DataError, UsageError
from spanwise.formats.datasets.items import Labelled
from spanwise.formats.datasets.reader import DatasetReader, data_files
from spanwise.formats.files import STDIN

TOOLS = ("label-studio", "doccano", "brat")


@dataclass(slots=True)
class ToolFiles:
    """With a `data_format`, every file is read as that, which may be any data set's."""

    data_format: str | None
    max_unpacked_mb: int
    _seen: set[Path] = field(default_factory=set)

    def read(self, name: Path | str) -> Iterable[Document] | None:
        """None for a file that should be spanwise's own results."""
        reader = DatasetReader(self.data_format, max_unpacked_mb=self.max_unpacked_mb)
        if self.data_format == "spanwise" or (name == STDIN and not self.data_format):
            return None
        if name == STDIN:
            raise UsageError("--data-format needs a file or a folder, not standard input.")
        if not (files := data_files(Path(name))):  # a tool's configuration
            return []
        [path] = files
        if path.suffix == ".ann":  # its text leads to it too
            if path in self._seen:
                return []
            self._seen.add(path)
        elif not (self.data_format or _is_of_a_tool(reader, path)):
            return None
        return [item.document for item in reader.read(path)]


def linked_tools(items: Iterable[Labelled]) -> set[str]:
    """Those whose data has chains or relations. With neither, a project only marked spans."""
    return {
        item.data_format
        for item in items
        if item.data_format in TOOLS
        and (item.document.relations or any(len(e.mentions) > 1 for e in item.document.entities))
    }


def _is_of_a_tool(reader: DatasetReader, path: Path) -> bool:
    try:
        return path.is_file() and reader.read_format(path) in TOOLS  # a pipe reads only once
    except DataError:
        return False
