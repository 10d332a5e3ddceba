"""The little English grammar that it takes to put a name in a pronoun's place.

Each function looks at the lower-case words beside the pronoun, where a mark counts as a word.
"""

from collections.abc import Sequence


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_DETERMINERS = _words(
    "a an the this that these those some any no another my your his its our their"
)
_PRONOUNS = _words(
    """i you he she it we they me him her us them myself yourself himself herself itself ourselves
    themselves something anything nothing everything someone anyone"""
)
_PREPOSITIONS = _words(
    """about above across against along among around at behind below beside between beyond by
    despite down during from in inside into near of off on onto out outside over round through
    throughout to toward towards under up upon with within without"""
)
_LINKS = _PREPOSITIONS | _words(
    """after as before for like since till until and or but nor so yet if unless because although
    though while when whenever where whether than what which who whom whose why how"""
)
_ADVERBS = _words(
    """not never always also already just still even ever often soon now then once twice again too
    here there away aside apart alone anymore anyway instead indeed perhaps together enough
    today tonight tomorrow yesterday either all almost afterwards forever"""
)
_MODALS = _words("can cannot could may might must shall should will would won")
_AUXILIARIES = _MODALS | _words("is was are were be been being has have had do does did")
_BARE_VERBS = _words("go come feel know see get say take give tell think believe become sit stay")
_TAKES_BARE_VERB = _words("let lets letting bade")
_LY_BEFORE_NOUNS = _words(
    "family belly ally reply folly early only lovely daily weekly elderly lonely friendly likely"
)
_PARTICIPLES = _words(
    """become begun born bought brought built caught come done drawn driven eaten fallen felt found
    forgotten given gone grown heard held hidden kept known led left lost made meant met paid put
    read run said seen sent set shown sold spent spoken stood taken taught thought told won worn
    written broken chosen"""
)
_PASTS = _PARTICIPLES | _words(
    """ate began broke came chose did drew drove fell forgot gave got grew had knew lay ran rose sat
    saw spoke threw took went wore wrote couldn wouldn shouldn didn hadn"""
)
_PRESENTS_IN_ED = _words("need feed bleed breed speed proceed succeed exceed")
_THIRD_PERSON = {"am": "is", "are": "is", "were": "was", "have": "has", "do": "does"}
_THIRD_PERSON |= {"aren": "isn", "weren": "wasn", "haven": "hasn", "don": "doesn"}


def her_is_possessive(before: str, after: Sequence[str]) -> bool:
    """It owns the next word, unless that word cannot begin a noun phrase."""
    word, following = (*after, "", "")[:2]
    if word == '"' or following == "-":  # her "friend"; her off-screen life
        return word.isalnum() or following.isalnum()
    if word == "back":
        return before in _LINKS or following in ("was", "to", "on")
    if word == "will":
        return before in _LINKS
    if not word.isalnum() or before in _TAKES_BARE_VERB:
        return False
    if _is_adverb(word) and word not in _ADVERBS:  # her newly built house; held her tightly
        return _is_participle(following)
    closed = (_DETERMINERS, _PRONOUNS, _LINKS, _ADVERBS, _AUXILIARIES, _BARE_VERBS)
    return not any(word in words for words in closed)


def full_verb(clitic: str, after: Sequence[str]) -> str | None:
    """The verb that 's, 'd and their like stand for; None where "is" and "has" both fit."""
    word, following = (*after[skip_adverbs(after) :], "", "")[:2]
    if clitic == "d":
        return (
            "had" if word in ("better", "been", "got", "had") or _is_participle(word) else "would"
        )
    if clitic != "s":
        return {"ll": "will", "re": "are", "ve": "have", "m": "am"}[clitic]
    if word in ("been", "got", "had"):
        return "has"
    if _is_participle(word):
        return "has" if following in _DETERMINERS | _PRONOUNS else None
    return "is"


def third_person(verb: str) -> str | None:
    """The form that agrees with a name; None if the word is not surely a verb."""
    if verb in _THIRD_PERSON:
        return _THIRD_PERSON[verb]
    same = verb == "was" or verb in _MODALS or verb in _PASTS or _is_participle(verb)
    return verb if same else None


def is_auxiliary(word: str) -> bool:
    """As before the subject of a question. "t" ends one such as "don't"."""
    return word in _AUXILIARIES or word in ("am", "t")


def is_preposition(word: str) -> bool:
    return word in _PREPOSITIONS


def skip_adverbs(words: Sequence[str]) -> int:
    return next((i for i, word in enumerate(words) if not _is_adverb(word)), len(words))


def _is_adverb(word: str) -> bool:
    return word in _ADVERBS or (word.endswith("ly") and word not in _LY_BEFORE_NOUNS)


def _is_participle(word: str) -> bool:
    regular = word.endswith("ed") and len(word) > 3 and word not in _PRESENTS_IN_ED
    return regular or word in _PARTICIPLES
