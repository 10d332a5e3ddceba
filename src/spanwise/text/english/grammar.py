"""The little English grammar that it takes to put a name in a pronoun's place.

Each function looks at the lower-case words beside a mention, where a mark counts as a word, and
answers None where those words do not settle the matter.
"""

from collections.abc import Sequence
from itertools import pairwise


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_DETERMINERS = _words("a an the this that these those some any no all my your his its our their")
_PRONOUNS = _words(
    """i you he she it we they me him her us them myself yourself himself herself itself ourselves
    themselves something anything nothing everything someone anyone another"""
)
_PREPOSITIONS = _words(
    """about above across against along among around at behind below beside between beyond by
    despite down during from in inside into near of off on onto out outside over through
    throughout to toward towards under up upon with within without"""
)
_OPENS_CLAUSE = _words(
    """and or but nor so yet then now that if unless because although though while when whenever
    where whether what which who whom whose why how"""
)
_LINKS = _PREPOSITIONS | _OPENS_CLAUSE | _words("after as before for like since till until than")
_ADVERBS = _words(
    """not never always also already just still even ever often soon now then once twice again too
    here there away aside apart alone anymore anyway instead indeed perhaps together enough
    today tonight tomorrow yesterday either almost afterwards forever sometimes"""
)
_MODALS = _words("can cannot could may might must shall should will would won")
_AUXILIARIES = _MODALS | _words("is was are were be been being has have had do does did")
_FUNCTION_WORDS = _DETERMINERS | _PRONOUNS | _LINKS | _ADVERBS | _AUXILIARIES
_NOT_ADVERBS = _words("family belly ally reply folly assembly supply lily only early")

# After these, "her" may be an object with a second object or a verb behind it.
_TAKE_TWO = _words(
    """let lets letting bade make makes made making help helps helped helping give gives gave given
    giving call calls called show showed offer offered teach taught tell told hear heard see saw
    watch watched ask asks asked asking send sends sent pay pays paid lend lent owe owes owed hand
    handed promise promised wish wished deny denied grant granted award awarded charge charged cost
    bring brought buy bought sell sold write wrote serve served feed fed"""
)
_LEAVE_IN_A_STATE = _words("leave leaves left find finds found keep keeps kept")
# "Her back", but also "took her back".
_NOUN_OR_NOT = _words("back home very last next every then round will stay less more much most")

_WEATHER = _words("rain rains rained raining snow snows snowed snowing")
_HAPPENINGS = _words("emerged emerges transpired happens happened follows matters mattered")
_LINKING = _words(
    """is was be been become becomes became seem seems seemed appear appears appeared remain remains
    remained look looks looked prove proves proved"""
)
_TAKE_EMPTY_OBJECT = _words("make makes made making find finds found think thought consider")
_DEGREES = _words("very quite more most less so far yet rather")
_JUDGEMENTS = _words(
    """clear unclear possible impossible important necessary essential vital hard harder difficult
    easy easier true obvious time late early wise fair unfair best better illegal worth"""
)
_REPORTS = _words(
    """thought believed understood said reported expected announced hoped known feared estimated
    alleged agreed decided revealed rumoured rumored confirmed noted likely unlikely certain"""
)

_BARE_PARTICIPLES = _words("become come cut hit hurt let put read run set shut")
_PARTICIPLES = _BARE_PARTICIPLES | _words(
    """begun born bought broken brought built caught chosen dealt done drawn driven drunk eaten
    fallen felt fled flown forgiven forgotten fought found given gone grown heard held hidden kept
    known laid learnt led left lent lost made meant met paid ridden risen said sat seen sent shot
    shown slept sold sought spent spoken stolen stood struck sung sworn taken taught thought thrown
    told torn understood won wept worn written"""
)
_PASTS = (_PARTICIPLES - _BARE_PARTICIPLES) | _words(
    """ate began broke came chose did drew drove fell forgot gave got grew had knew ran rose saw
    spoke threw took was went wore wrote couldn wouldn shouldn didn hadn wasn"""
)
_PASSIVE_WITH_OBJECT = _words("called considered named given made paid offered thought shown told")
_PRESENTS_IN_ED = _words("need feed bleed breed speed proceed succeed exceed")
_THIRD_PERSON = {"am": "is", "are": "is", "were": "was", "have": "has", "do": "does"}
_THIRD_PERSON |= {"aren": "isn", "weren": "wasn", "haven": "hasn", "don": "doesn"}


def her_is_possessive(before: str, after: Sequence[str]) -> bool | None:
    """`before` is empty at the start of a sentence."""
    word, second, third = (*after, "", "", "")[:3]
    if word and not word.isalnum():  # her "friend", her $5 gift
        return word in "\"'_*$£€" and second.isalnum()
    if word and (not before or (second == "-" and third.isalnum())):  # her off-screen life
        return True
    if word in _NOUN_OR_NOT:
        return True if before in _LINKS and word in ("back", "home", "will", "stay") else None
    if not word or word in _FUNCTION_WORDS:
        return False
    if _is_adverb(word):  # her newly built house; held her tightly
        return is_content(second)
    if before in _TAKE_TWO or (before in _LEAVE_IN_A_STATE and _is_participle(word)):
        return None
    return True


def it_is_empty(before: str, after: Sequence[str]) -> bool:
    """Whether "it" only holds the place of a clause, as in "it emerged that", or of the weather."""
    words = ["is", *after[2:]] if list(after[:2]) == ["'", "s"] else list(after)
    skipped = next((i for i, word in enumerate(words) if not _leads_up(word)), len(words))
    word, following = (*words[skipped:], "", "")[:2]
    if word in _WEATHER or (word, following) in (("turned", "out"), ("turns", "out")):
        return True
    if word in ("came", "comes") and "that" in words[skipped + 2 : skipped + 4]:
        return following in ("out", "to", "about")  # it came to light that
    is_linked = any(word in _LINKING for word in words[:skipped]) or before in _TAKE_EMPTY_OBJECT
    if not is_linked:
        return word in _HAPPENINGS and following in ("that", "whether")
    if word in ("that", "as", "like") and words[skipped - 1 : skipped] != ["is"]:
        return True  # it seems that
    if word in _JUDGEMENTS:
        return following in ("to", "for") or following in _OPENS_CLAUSE or not following.isalnum()
    if word in _REPORTS:  # but "it is expected to rise"
        return following not in _PREPOSITIONS | {"as", "for"} and following.isalnum()
    return following in ("that", "whether") and not _is_participle(word)


def full_verb(clitic: str, after: Sequence[str]) -> str | None:
    """The verb that 's, 'd and their like stand for."""
    word, following = (*after[skip_adverbs(after) :], "", "")[:2]
    if clitic not in ("s", "d"):
        return {"ll": "will", "re": "are", "ve": "have", "m": "am"}[clitic]
    if word in ("been", "got", "had"):
        return "has" if clitic == "s" else "had"
    if clitic == "d":
        if word in _BARE_PARTICIPLES:
            return None
        return "had" if word == "better" or _is_participle(word) else "would"
    if not _is_participle(word):
        return "is"
    has_object = following in _DETERMINERS | _PRONOUNS
    return "has" if has_object and word not in _PASSIVE_WITH_OBJECT else None


def third_person(verb: str, rest: Sequence[str]) -> str | None:
    """The form of the verb that agrees with a name, given the rest of its sentence."""
    if verb not in _THIRD_PERSON:
        # "You wicked girl" has no verb, and "you walked home" is not worth the risk.
        regular = verb.endswith("ed") and _is_participle(verb) and not is_content("".join(rest[:1]))
        return verb if regular or verb in _MODALS or verb in _PASTS else None
    joins = (b for a, b in pairwise(rest) if a in ("and", "or", "but"))
    shares_subject = any(word not in _DETERMINERS | _PRONOUNS for word in joins)
    return None if shares_subject else _THIRD_PERSON[verb]


def opens_clause(before: str) -> bool:
    return not before.isalnum() or before in _OPENS_CLAUSE


def is_preposition(word: str) -> bool:
    return word in _PREPOSITIONS


def helps_verb(word: str) -> bool:
    """Whether it may stand between a subject and its verb."""
    return word in _AUXILIARIES or _is_adverb(word)


def is_content(word: str) -> bool:
    return word.isalnum() and word not in _FUNCTION_WORDS


def ends_noun_phrase(following: str) -> bool:
    return not is_content(following) or following in _PASTS or _is_participle(following)


def skip_adverbs(words: Sequence[str]) -> int:
    return next((i for i, word in enumerate(words) if not _is_adverb(word)), len(words))


def _leads_up(word: str) -> bool:
    return word not in _REPORTS and (helps_verb(word) or word in _LINKING or word in _DEGREES)


def _is_adverb(word: str) -> bool:
    return word in _ADVERBS or (word.endswith("ly") and word not in _NOT_ADVERBS)


def _is_participle(word: str) -> bool:
    regular = word.endswith("ed") and len(word) > 3 and word not in _PRESENTS_IN_ED
    return regular or word in _PARTICIPLES
