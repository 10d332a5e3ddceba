"""The page around the documents: its markup, styles and scripts, and its security policy."""

import io
import json
import re
from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from importlib.resources import files
from string import Template
from typing import TextIO

from spanwise.document import Document
from spanwise.view.viewer.payload import pack
from spanwise.view.viewer.vocabulary import Vocabulary

# Joined in this order into one scope, because a page of one file cannot import modules.
_SCRIPTS = (
    "dom offsets palette vocabulary documents search filter "
    "blocks selection text table columns subgraph layout labels graph panes status "
    "spans edits history saving picker choices editor relation-commands entity-commands "
    "review actions controls host app"
)
_STYLES = "page corrections phone"


def write_page(
    documents: Iterable[Document], stream: TextIO, vocabulary: Vocabulary | None = None
) -> None:
    """Write a page that shows the documents and needs no other file and no network.

    Each document is written as it arrives. The page is ASCII, so any encoding of `stream` will do.
    `vocabulary` has labels to offer for corrections, beyond those that the documents use.
    """
    before, after = _frame()
    stream.write(before)
    vocabulary = vocabulary or Vocabulary()
    content = sha256()  # the browser keeps unsaved corrections under this name
    for document in documents:
        vocabulary.add(document)
        block = _data_block("document", *pack(document))
        content.update(block.encode())
        stream.write(block)
    stream.write(_data_block("vocabulary", vocabulary.packed()))
    stream.write(_data_block("digest", content.hexdigest()))
    stream.write(after)


def page_of(document: Document) -> str:
    page = io.StringIO()
    write_page([document], page)
    return page.getvalue()


def content_security_policy(*, scripts: Iterable[str] = (), styles: Iterable[str] = ()) -> str:
    """The page's policy, which allows its own scripts and styles and nothing else.

    A frame with `srcdoc` also obeys the policy of the page around it, which can add its own here.
    """
    script_hashes = " ".join(map(_hash, [_library(), _program(), *scripts]))
    style_hashes = " ".join(map(_hash, [_style(), *styles]))
    return (
        f"default-src 'none'; script-src {script_hashes}; style-src {style_hashes}; "
        "base-uri 'none'; form-action 'none'"
    )


def _data_block(kind: str, *values: object) -> str:
    lines = "\n".join(json.dumps(value, separators=(",", ":")) for value in values)
    # Without "<", no text can close the element or open a comment in it.
    lines = lines.replace("<", "\\u003c")
    return f'<script type="application/jsonl" class="{kind}">{lines}</script>\n'


@cache
def _frame() -> tuple[str, str]:
    """What comes before the documents, and what comes after."""
    parts = {
        "policy": content_security_policy(),
        "style": _style(),
        "library": _library(),
        "program": _program(),
    }
    before, after = _asset("page.html").split("$documents\n")
    return Template(before).substitute(parts), Template(after).substitute(parts)


def _library() -> str:
    licence, end, code = _asset("vendor/cytoscape.min.js").partition("*/")
    return re.sub("[\u201c\u201d]", '"', licence) + end + _ascii(code)


def _style() -> str:
    return "".join(_asset(f"{name}.css") for name in _STYLES.split())


def _program() -> str:
    scripts = "\n".join(_asset(f"scripts/{name}.js") for name in _SCRIPTS.split())
    return _ascii(f'"use strict";\n{{\n{scripts}}}\n')


def _ascii(script: str) -> str:
    return re.sub(r"[^\x00-\x7f]", lambda match: json.dumps(match[0])[1:-1], script)


def _asset(path: str) -> str:
    return files("spanwise.view.viewer").joinpath(path).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
