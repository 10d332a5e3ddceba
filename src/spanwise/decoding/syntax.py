"""Which two mentions of a sentence English keeps apart, as far as word lists can tell."""

from collections.abc import Iterator, Sequence

from spanwise.decoding.phrases import Phrase
from spanwise.decoding.settings import Decoding
from spanwise.text.english import grammar
from spanwise.text.segmentation import Segmentation

# For an anaphor, other mentions with the factor on its odds of sharing an entity with each.
Disjoint = dict[int, list[tuple[int, float]]]

_AFTER_A_VERB = ("on", "to", "at", "for")  # unlike "behind", as in "Bo looked behind him"
_MOST_HELPERS = 4  # auxiliaries and adverbs before a verb


def disjoint_mentions(
    words: Segmentation, phrases: Sequence[Phrase], settings: Decoding, *, first_new: int
) -> Disjoint:
    """For each anaphor from `first_new` on. Mentions are given by their index in `phrases`."""
    by_last = {phrase.last: index for index, phrase in enumerate(phrases)}
    found: Disjoint = {}
    for index, phrase in enumerate(phrases[first_new:], start=first_new):
        constraints = (
            (_subject(words, phrase, phrases, by_last), settings.own_subject),
            (_possessors(words, phrase, phrases, by_last), settings.own_possessor),
        )
        found[index] = [(other, f) for others, f in constraints if f < 1 for other in others]
    return found


def _subject(
    words: Segmentation, phrase: Phrase, phrases: Sequence[Phrase], by_last: dict[int, int]
) -> Iterator[int]:
    """In "Bo trusts him" and "Bo, who never paid him", "him" is not Bo."""
    opening, end = words.sentence_starts[phrase.sentence : phrase.sentence + 2].tolist()

    def form(word: int) -> str:
        return words.forms[word].lower() if opening <= word < end else ""

    if phrase.kind != "pronoun" or phrase.spelling not in ("him", "her", "them"):
        return
    after = [form(phrase.last + step) for step in (1, 2, 3)]
    owns = phrase.spelling == "her" and grammar.her_is_possessive(form(phrase.first - 1), after)
    verb = phrase.first - 1 - (form(phrase.first - 1) in _AFTER_A_VERB)
    if owns is not False or not grammar.is_content(form(verb)):
        return
    last = verb - 1
    while last not in by_last and verb - last <= _MOST_HELPERS and grammar.helps_verb(form(last)):
        last -= 1
    if relative := form(last) == "who":
        last -= 1 + (form(last - 1) == ",")
    if last >= opening and (subject := by_last.get(last)) is not None:
        before = form(phrases[subject].first - 1)
        if before != "of" if relative else grammar.opens_clause(before):
            yield subject


def _possessors(
    words: Segmentation, phrase: Phrase, phrases: Sequence[Phrase], by_last: dict[int, int]
) -> Iterator[int]:
    """A man is not "his wife", nor is Acme "Acme's rival"."""
    for word in range(phrase.first, phrase.last) if phrase.kind == "nominal" else ():
        inner = by_last.get(word)
        if inner is not None and (phrases[inner].kind == "pronoun" or words.forms[word + 1] == "'"):
            yield inner
