"""Two rules of English that the `refer` stage has too little data to learn."""

from collections.abc import Sequence

import numpy as np

from spanwise.arrays import Arrays, Bools, Floats
from spanwise.decoding.phrases import Phrase
from spanwise.text.english.grammar import is_content, is_preposition, opens_clause
from spanwise.text.segmentation import Segmentation

_RULE_LOGIT = 8.0
_AFTER_A_VERB = ("on", "to", "at", "for")  # unlike "behind", as in "Bo looked behind him"


def syntax_logits(words: Segmentation, phrases: Sequence[Phrase], pairs: Arrays) -> Floats:
    """What to add to the logit of each pair of an anaphor and a candidate."""
    roles, subjects = _role_pairs(words, phrases, pairs), _subject_pairs(words, phrases, pairs)
    logits: Floats = _RULE_LOGIT * (roles.astype(np.float32) - subjects)
    return logits


def _role_pairs(words: Segmentation, phrases: Sequence[Phrase], pairs: Arrays) -> Bools:
    """Which pairs are a role and the name that holds it, as in "chose Ann as their captain".

    LitBank does not join the two, so a model leaves the role an entity of its own, and that one
    then draws the pronouns away from the name.
    """
    names = {
        (phrase.last, phrase.label): index
        for index, phrase in enumerate(phrases)
        # Only a verb's object: "worked with Ann as a cook" does not make her one.
        if phrase.kind == "name"
        and phrase.first
        and is_content(words.forms[phrase.first - 1].lower())
    }
    holders = np.full(len(phrases), -1)
    for index, phrase in enumerate(phrases):
        if phrase.kind == "nominal" and words.forms[phrase.first - 1] == "as":
            following = "".join(words.forms[phrase.last + 1 : phrase.last + 2])
            # Before a verb, "as" would open a clause.
            if not following.isalnum() or is_preposition(following) or following == "and":
                holders[index] = names.get((phrase.first - 2, phrase.label), -1)
    is_role: Bools = holders[pairs["anaphors"]] == pairs["candidates"]
    return is_role


def _subject_pairs(words: Segmentation, phrases: Sequence[Phrase], pairs: Arrays) -> Bools:
    """Which pairs are an object and its own subject: in "Bo trusts him", "him" is not Bo."""
    by_last = {phrase.last: index for index, phrase in enumerate(phrases)}
    subjects = np.full(len(phrases), -1)
    for index, phrase in enumerate(phrases):
        if phrase.kind == "pronoun" and phrase.spelling in ("him", "them") and phrase.first > 1:
            verb = phrase.first - 1 - (words.forms[phrase.first - 1] in _AFTER_A_VERB)
            subject = by_last.get(verb - 1) if is_content(words.forms[verb]) else None
            if subject is not None and phrases[subject].sentence == phrase.sentence:
                before = words.forms[max(phrases[subject].first - 1, 0) : phrases[subject].first]
                subjects[index] = subject if opens_clause("".join(before).lower()) else -1
    is_subject: Bools = subjects[pairs["anaphors"]] == pairs["candidates"]
    return is_subject
