"""A document as a piece of HTML for a notebook: the marked text, and its relations."""

from html import escape

from spanwise.document import Document

_MAX_CHARACTERS = 20_000  # a notebook stores its output, and a book would freeze it
_MAX_RELATIONS = 200
_HUES = {"PER": 195, "ORG": 300, "LOC": 130, "TIME": 50, "NUM": 240}


def document_to_html(document: Document) -> str:
    # The class keeps MathJax away from dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{_text(document)}{_table(document)}</div>'


def _text(document: Document) -> str:
    text = document.text[:_MAX_CHARACTERS]
    mentions = [(m, entity) for entity in document.entities for m in entity.mentions]
    parts, position = [], 0
    for mention, entity in sorted(mentions, key=lambda pair: (pair[0].start, -pair[0].end)):
        if mention.start >= position and mention.end <= len(text):
            colour = f"hsla({_HUES.get(entity.label, 20)}, 70%, 55%, 0.3)"
            title = escape(f"{entity.name} ({entity.label})")
            parts += [
                escape(text[position : mention.start]),
                f'<mark style="background: {colour}; color: inherit; border-radius: 3px" '
                f'title="{title}">{escape(mention.text)}</mark>',
            ]
            position = mention.end
    marked = "".join(parts) + escape(text[position:])
    more = _more(len(document.text) - len(text), "characters")
    return f'<p style="white-space: pre-wrap; line-height: 1.7">{marked}</p>{more}'


def _table(document: Document) -> str:
    if not document.relations:
        return ""
    shown = list(zip(document.triples(), document.relations, strict=True))[:_MAX_RELATIONS]
    rows = [_row("th", "Head", "Relation", "Tail", "Score")] + [
        _row("td", *triple, "" if relation.score is None else f"{relation.score:.2f}")
        for triple, relation in shown
    ]
    return (
        f"<table>{''.join(rows)}</table>{_more(len(document.relations) - len(shown), 'relations')}"
    )


def _row(tag: str, *cells: str) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"


def _more(count: int, what: str) -> str:
    return f"<p><em>{count:,} more {what} are not shown.</em></p>" if count else ""
