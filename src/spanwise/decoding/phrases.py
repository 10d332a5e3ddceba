"""A mention in words, as the stages after the first one see it."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from spanwise.arrays import Arrays, Floats
from spanwise.document import MentionKind
from spanwise.text.english.pronouns import title_at
from spanwise.text.segmentation import Segmentation

KINDS: tuple[MentionKind, ...] = ("name", "nominal", "pronoun")

_IDLE_PUNCTUATION = re.compile(r"""["'()!?]|(?<!\d)[.,:/\u2013-]|[.,:/\u2013-](?!\d)""")


@dataclass(frozen=True, slots=True)
class Phrase:
    """A mention's place, and its spelling without case and punctuation."""

    first: int
    last: int
    sentence: int
    quotation: int
    kind: MentionKind
    label: int  # means nothing for a pronoun
    words: tuple[str, ...]
    spelling: str  # run together, so that "U.S." is "US"; but "3.5" is not "35", nor "C#" "C"
    initials: str  # of the capitalised words
    bracketed: bool  # as in "World Health Organization (WHO)"
    title: str  # such as "mrs", or empty

    @property
    def letters(self) -> str:
        """The spelling, as it would be if it were someone's initials: "J&J" is "jj"."""
        return self.spelling.replace("&", "") or self.spelling

    @staticmethod
    def at(
        text: Segmentation, first: int, last: int, label: int, kind: MentionKind = "name"
    ) -> Phrase:
        forms = text.forms[first : last + 1]
        written = "".join(forms).casefold()
        forms = [form for form in forms if form.isalnum()] or forms
        before = text.forms[max(first - 2, 0) : first]
        title = title_at(text.forms, first) if kind == "name" else None
        return Phrase(
            first=first,
            last=last,
            sentence=int(text.sentence[first]),
            quotation=int(text.quotation[first]),
            kind=kind,
            label=label,
            words=tuple(form.casefold() for form in forms),
            spelling=_IDLE_PUNCTUATION.sub("", written) or written,
            initials="".join(form[0] for form in forms if not form.islower()).casefold(),
            bracketed=before[-1:] == ["("] or before == ["(", '"'],
            title="" if title is None else text.forms[title].lower(),
        )


def mention_inputs(phrases: Sequence[Phrase], *, offset: int) -> Arrays:
    """The phrases' words, labels and kinds, in a window whose first word is `offset`."""
    rows = [(p.first - offset, p.last - offset, p.label, KINDS.index(p.kind)) for p in phrases]
    columns = np.array(rows, dtype=np.int64).T.copy()
    return dict(zip(("first_words", "last_words", "labels", "kinds"), columns, strict=True))


def shared_share(items: Sequence[Collection[Hashable]]) -> Floats:
    """(a, b): the share of a's distinct items that b has too."""
    columns: dict[Hashable, int] = {}
    cells = [
        (row, columns.setdefault(item, len(columns)))
        for row, collection in enumerate(items)
        for item in collection
    ]
    incidence = np.zeros((len(items), len(columns)), dtype=np.float32)
    incidence[tuple(np.array(cells).T)] = 1
    common = incidence[:, incidence.sum(axis=0) > 1]
    # Not `@`: BLAS would wake threads of its own, which then spin on the encoder's cores.
    share: Floats = np.einsum("ai,bi->ab", common, common) / incidence.sum(axis=1, keepdims=True)
    np.fill_diagonal(share, 1)
    return share
