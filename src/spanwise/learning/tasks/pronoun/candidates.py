"""A text with each candidate in the pronoun's place, and hidden there."""

from collections.abc import Sequence

import numpy as np

from spanwise.arrays import Arrays
from spanwise.document import Document, Mention, Span
from spanwise.errors import DataError
from spanwise.formats.datasets.details import PronounProblem
from spanwise.text.english.grammar import her_is_possessive
from spanwise.text.english.pronouns import PERSON_LABELS, PRONOUNS
from spanwise.text.segmentation import segment
from spanwise.text.subwords import SubwordTokenizer

# Data sets copy a candidate with the capital that it had in its own place.
_DETERMINERS = frozenset("the a an his her its their my our your some someone this that".split())


def cloze_inputs(
    text: str, pronoun: Span, candidates: Sequence[str], tokenizer: SubwordTokenizer, size: int
) -> tuple[list[Arrays], bool]:
    """One input for each candidate, and whether they have the whole text. All have one context."""
    before, after = text[: pronoun.start], text[pronoun.end :]
    opens, owns = _grammar(text, pronoun)
    after = "'s" + after if owns else " " + after.lstrip() if after[:1].isspace() else after
    after = after.lstrip() if after.startswith(" 's") else after
    filled = []
    for candidate in (_fitted(candidate, opens) for candidate in candidates):
        words = segment(before + candidate + after)
        subwords = tokenizer.split(words, leading_space=False)
        covered = words.covering_words(len(before), len(before) + len(candidate))
        if covered is None:
            raise DataError(f"the candidate {candidate!r} has no word.")
        filled.append(
            (subwords, int(subwords.first[covered[0]]), int(subwords.last[covered[1]]) + 1)
        )

    frame = tokenizer.frame
    room = (
        size - len(frame.prefix) - len(frame.suffix) - max(end - start for _, start, end in filled)
    )
    if room < 0:
        raise DataError("a candidate is longer than `model.window`.")
    n_before = max(start for _, start, _ in filled)
    n_after = max(len(subwords.ids) - end for subwords, _, end in filled)
    right = min(n_after, max(room // 4, room - n_before))  # an antecedent mostly comes first
    inputs = []
    for subwords, start, end in filled:
        kept = slice(max(start - room + right, 0), end + right)
        ids = np.concatenate([frame.prefix, subwords.ids[kept], frame.suffix])
        cases = np.concatenate([0 * frame.prefix, subwords.cases[kept], 0 * frame.suffix])
        places = np.arange(start, end) - kept.start + len(frame.prefix)
        targets = ids[places]
        ids[places], cases[places] = tokenizer.mask_id or 0, 0
        inputs.append(
            {"piece_ids": ids, "piece_cases": cases, "places": places, "targets": targets}
        )
    return inputs, n_before + n_after <= room


def rivals(problem: PronounProblem, tagged: Document) -> dict[str, int | None]:
    """Each person's name that the tagger found, with the candidate that it stands for, if any."""
    names = (
        mention
        for entity in tagged.entities
        if entity.label.lower() in PERSON_LABELS
        for mention in entity.mentions
        if mention.kind == "name"
    )
    found: dict[str, int | None] = {}
    for name in sorted(names, key=lambda mention: mention.start):
        if found.get(name.text) is None:
            found[name.text] = _candidate_of(name, problem)
    return found


def _candidate_of(name: Mention, problem: PronounProblem) -> int | None:
    """The one in its place, or else the one that has all of its words or only words of it."""
    for index, place in enumerate(problem.places or ()):
        if name.start < place.end and place.start < name.end:
            return index
    own = set(name.text.split())
    others = [set(candidate.split()) for candidate in problem.candidates]
    alike = [index for index, words in enumerate(others) if own <= words or words <= own]
    return min(alike, key=lambda index: len(own ^ others[index]), default=None)


def _grammar(text: str, pronoun: Span) -> tuple[bool, bool]:
    """Whether the pronoun opens its sentence, and whether it is a possessive."""
    words = segment(text)
    first, last = words.covering_words(pronoun.start, pronoun.end) or (0, 0)
    opens = first == words.sentence_starts[words.sentence[first]]
    known = PRONOUNS.get(text[pronoun.start : pronoun.end].lower())
    if known is None or known.role != "her":
        return opens, known is not None and known.role == "possessive"
    after = [form.lower() for form in words.forms[last + 1 : last + 4]]
    return opens, bool(her_is_possessive("" if opens else words.forms[first - 1].lower(), after))


def _fitted(candidate: str, opens_sentence: bool) -> str:
    if opens_sentence:
        return candidate[:1].upper() + candidate[1:]
    lowers = candidate.partition(" ")[0].lower() in _DETERMINERS
    return candidate[:1].lower() + candidate[1:] if lowers else candidate
