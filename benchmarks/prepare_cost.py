"""Speed and peak memory of `spanwise prepare` in one process, on a dump and on ten times it.

    python benchmarks/prepare_cost.py DUMP.bz2

Each copy of the dump gets titles and links of its own. Run it on an idle Linux machine.
"""

import bz2
import json
import re
import sys
import tempfile
from pathlib import Path

from measuring import run_measured

RUNS = [
    ("text --tagger none", 1),
    ("text --tagger none", 10),
    ("anchors --min-links 1", 1),
    ("anchors --min-links 1", 10),
    ("text", 1),
]


def write_copies(dump, copies, path):
    header, opening, pages = dump.partition("<page>")
    pages = opening + pages[: pages.rindex("</page>")] + "</page>\n"
    title = re.compile(r"(<title>|\[\[)([^]|<:\n]+)(?=</title>|\||\]\])")
    with path.open("w", encoding="utf-8") as out:
        out.write(header + pages)
        for copy in range(1, copies):
            out.write(title.sub(rf"\1\2 {copy}", pages))


def main(source):
    dump = bz2.decompress(Path(source).read_bytes()).decode()
    print("| Command | MB of XML | Records | MB a second | Peak MB |")
    for command, copies in RUNS:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "dump.xml")
            write_copies(dump, copies, path)
            size = path.stat().st_size / 1e6
            arguments = [*command.split(), path, "--processes", 1, "-o", Path(folder, "corpus")]
            seconds, peak, printed = run_measured("prepare", *arguments)
        records = json.loads(printed)["train"]
        row = f"| `{command}` | {size:.0f} | {records:,} | {size / seconds:.2f} | {peak:.0f} |"
        print(row, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
