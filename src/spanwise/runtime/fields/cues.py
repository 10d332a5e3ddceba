"""What the words around a span say of it: 'Due date: 3 May', or '3 May (the "Start Date")'."""

import re
from collections.abc import Sequence

from spanwise.document import Span
from spanwise.text.english.dates import date_spans
from spanwise.text.english.legal import definitions
from spanwise.text.english.questions import is_stop_word, search_words, stem

# If a question has a word before the first colon, formal papers may use any word of the line. A
# star marks what a paper says of itself at its start.
_WORDINGS = """
    effect effective start begin commence commencement force : made entered dated : *
    sign signed made execute executed concluded : entered dated : *
    party parties sides signatories between : among : *
    end expire expiry expiration terminate : until through :
    govern law laws : governed construed :
"""
_GROUPS = [
    ({*map(stem, asked.split())}, (asked + further).split(), "*" in star)
    for asked, further, star in (line.split(":") for line in _WORDINGS.strip().splitlines())
]
_VAGUE = frozenset("agreement contract date day name".split())
_WORDS_BEFORE = 16
_REACH = 300  # the characters from a name to the definition of its short form
_LABEL = re.compile(r"([^\n:.;]{1,40}):\s*$")
_DATES_A_PAPER = re.compile(
    r"\b(?:made|entered\s+into|dated?|effective|executed|as\s+of)(?:\W+(?:on|this|the))*[\W_]*$",
    re.I,
)
_LEADS_TO_A_PARTY = re.compile(r"(?:\b(?:between|among|and)|[;&])(?:\W+(?:the|\d))*\W*$", re.I)


def cue_words(question: str) -> list[str]:
    """The question's own words, and those that mean the same in an agreement."""
    own = [word.lower() for word in search_words(question) if not is_stop_word(word)]
    stems = set(map(stem, own))
    return own + [word for asked, words, _ in _GROUPS if asked & stems for word in words]


def asks_of_the_preamble(question: str) -> bool:
    """Whether it asks for a paper's own date or parties."""
    stems = set(map(stem, search_words(question)))
    stars = [star for asked, _, star in _GROUPS if asked & stems]
    return bool(stars) and all(stars)


def cues(
    text: str, span: Span, others: Sequence[Span], question: str, *, in_preamble: bool
) -> dict[str, float]:
    """`others` are the passage's sure candidates, which take the words beyond them.

    A span is "introduced" by "made as of" or "between", "labelled" with a word of the question,
    and "cued" by such words before it.
    """
    wanted = cue_words(question)
    stems = {stem(word) for word in wanted if word not in _VAGUE} or set(map(stem, wanted))
    start = max((other.end for other in others if other.end <= span.start), default=0)
    end = min((other.start for other in others if other.start >= span.end), default=len(text))
    following = (pair for pair in definitions(text) if span.end <= pair[0].start)
    place, term = next(following, (None, ""))
    is_defined = place is not None and place.start <= min(end, span.end + _REACH)
    lead = text[max(start, span.start - 50) : span.start]
    label = _LABEL.search(lead)
    names = search_words(f"{term * is_defined} {label[1] if label else ''}")
    before = search_words(text[start : span.start])[-_WORDS_BEFORE:]
    is_date = any(date_spans(text[span.start : span.end]))
    is_introduced = (_DATES_A_PAPER if is_date else _LEADS_TO_A_PARTY).search(lead)
    return {
        "introduced": float(in_preamble and bool(is_introduced)),
        "labelled": float(any(stem(w) in stems and w.lower() not in _VAGUE for w in names)),
        "cued": min(len(stems.intersection(map(stem, before))), 2) / 2,
    }
