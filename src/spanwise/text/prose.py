"""Turn a data set's tokens back into ordinary prose, so that training sees what users send."""

from collections.abc import Sequence

from spanwise.document import Span

_CLITICS = [c.replace("'", mark) for c in "'s n't 're 've 'll 'm 'd".split() for mark in "'\u2019"]
_LEANS_LEFT = frozenset([*",.;:?!%)]\u201d-/", *_CLITICS])
_LEANS_RIGHT = frozenset("([\u201c$£#-/")
BRACKETS = dict(zip("-LRB- -RRB- -LSB- -RSB- -LCB- -RCB-".split(), "()[]{}", strict=True))


def tokens_to_prose(sentences: Sequence[Sequence[str]]) -> tuple[str, list[list[Span]]]:
    """The text, and for each sentence the place of each of its tokens."""
    parts: list[str] = []
    places: list[list[Span]] = []
    length = quotes = 0
    wants_space = False
    for sentence in sentences:
        places.append([])
        for index, given in enumerate(sentence):
            token = '"' if given in ("``", "''") else given
            left, right = token in _LEANS_LEFT, token in _LEANS_RIGHT
            if token == "'" and list(sentence[index + 1 : index + 2]) == ["s"]:
                left = right = True
            if token == '"':  # straight quotes open and close in turn
                quotes = {"``": 1, "''": 0}.get(given, quotes + 1)
                left, right = quotes % 2 == 0, quotes % 2 == 1
            parts.append(" " + token if wants_space and not left else token)
            length += len(parts[-1])
            places[-1].append(Span(length - len(token), length))
            wants_space = not right
    return "".join(parts), places


def without_escapes(tokens: Sequence[str]) -> list[str]:
    """With brackets in place of the Penn Treebank's names for them."""
    return [BRACKETS.get(token.upper(), token) for token in tokens]
