"""CPU time and peak memory of reading oversized, deeply nested and damaged files. Linux only.

    python benchmarks/input_limits.py [NAME...]

Each is read with the default limits, in a process that may take 2 GB and 60 CPU seconds.
"""

import base64
import gzip
import io
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

CHILD = """
import re, resource, sys, time, warnings
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
warnings.simplefilter("ignore")
from spanwise.formats.inputs import InputReader
n_read, error = 0, ""
for found in InputReader().read(sys.argv[1:]):
    is_error = isinstance(found, Exception)
    n_read, error = n_read + (not is_error), error or str(found).partition(": ")[2] * is_error
peak = int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]) * 1024 / 1e6
print(f"{time.process_time():5.1f} s {peak:5.0f} MB  {n_read:,} read. {error[:70]}")
"""
MB = 1_000_000
SEPARATOR = b"From - Mon Mar  4 09:30:00 2024\n"
PART = b"Content-Type: multipart/mixed; boundary=b%d\n\n--b%d\n"


def packed(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as own:
        for name, content in members.items():
            own.writestr(name, content)
    return data.getvalue()


def slides(content, times=1):
    return packed(
        {
            "ppt/presentation.xml": "<p>" + '<sldId id="1" r:id="s"/>' * times + "</p>",
            "ppt/_rels/presentation.xml.rels": '<Relationship Id="s" Target="s.xml"/>',
            "ppt/s.xml": b"<sld>%b</sld>" % content,
        }
    )


def attached(data, name, times=1):
    head = b"Content-Disposition: attachment; filename=%b\nContent-Transfer-Encoding: base64\n\n"
    part = head % name + base64.encodebytes(data)
    return PART % (0, 0) + b"\n--b0\n".join([part] * times) + b"\n--b0--\n"


def gzipped(data):
    return gzip.compress(data, 1)


FILES = {
    "bomb.pptx": lambda: slides(b" " * 210 * MB),
    "long.pptx": lambda: slides(b"<p><r><t>%b</t></r></p>" % (b"a" * 190 * MB)),
    "tags.pptx": lambda: slides(b"<a/>" * 45 * MB),
    "most-tags.pptx": lambda: slides(b"<a/>" * 7_900_000),
    "one-tag.pptx": lambda: slides(b'<a b="%b"/>' % (b"a" * 190 * MB)),
    "repeated.pptx": lambda: slides(b" " * MB, times=10_000),
    "deep.pptx": lambda: slides(b"<a>" * MB),
    "cut.pptx": lambda: slides(b"<a/>" * MB)[:-99],
    "large.eml": lambda: b"To: a\n\n" + b"a" * 210 * MB,
    "long.eml": lambda: b"To: a\n\n" + (b"a" * 75 + b"\n") * 2_500_000,
    "lines.eml.gz": lambda: gzipped(b"To: a\n" + b"\n" * 190 * MB),
    "deep.eml": lambda: b"".join(PART % (n, n) for n in range(100_000)),
    "deep-and-long.eml": lambda: b"".join(PART % (n, n) for n in range(29)) + b"\n" * 3_300_000,
    "parts.eml": lambda: PART % (0, 0) + b"\n--b0\n" * MB,
    "headers.eml": lambda: b"To: a\n" * 3 * MB,
    "encoded-words.eml": lambda: b"Subject: " + b"=?utf-8?q?a?= " * 14_000 + b"\n\na",
    "open-words.eml": lambda: b"Subject: " + b"=?a?" * 49_000 + b"\n\na",
    "comments.eml": lambda: b"To: " + b"(" * 190_000 + b"\n\na",
    "bombs.eml": lambda: attached(slides(b" " * 150 * MB), b"a.pptx", times=50),
    "25-mb.eml": lambda: attached(bytes(25 * MB), b"a.bin"),
    "large.mbox": lambda: SEPARATOR + b"To: a\n\n" + b"a" * 400 * MB + b"\n" + SEPARATOR + b"To: b",
    "bomb.mbox.gz": lambda: gzipped(SEPARATOR + b"To: a\n" + b"\n" * 400 * MB),
    "many.mbox": lambda: (
        (SEPARATOR + b"From: a@example.org\n\n" + b"word " * 400 + b"\n\n") * 20_000
    ),
    "merged-cells.html": lambda: b"<table><tr>" + b"<td rowspan=9999 colspan=1000>a" * 100_000,
}


def main(names):
    for name in names or FILES:
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, name)).write_bytes(FILES[name]())
            done = subprocess.run(
                [sys.executable, "-c", CHILD, path], capture_output=True, text=True
            )
        print(f"{name:20}", done.stdout.strip("\n") or f"killed ({done.returncode})", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
