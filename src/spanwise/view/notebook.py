"""A document in a notebook: the viewer's page, in a frame that cannot reach the notebook."""

from html import escape

from spanwise.document import Document
from spanwise.view.viewer import page_of

_MAX_CHARACTERS = 2_000_000  # a notebook stores its output, at about three bytes a character


def document_to_html(document: Document) -> str:
    if len(document.text) > _MAX_CHARACTERS:
        return (
            f"<p>This document has {len(document.text):,} characters, and a notebook shows up to "
            f"{_MAX_CHARACTERS:,}. <code>spanwise extract -o graph.html</code> has no such limit."
            "</p>"
        )
    page = escape(page_of(document))
    height = 680 if document.relations else 460
    return (
        '<iframe title="spanwise document" sandbox="allow-scripts allow-downloads" '
        f'style="box-sizing: border-box; width: 100%; height: {height}px; resize: vertical; '
        f'border: 1px solid #8884; border-radius: 6px" srcdoc="{page}"></iframe>'
    )
