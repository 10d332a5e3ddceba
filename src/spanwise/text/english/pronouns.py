"""English personal pronouns, and the titles that tell people of one surname apart."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Role = Literal["subject", "object", "either", "possessive", "her", "reflexive"]
Gender = Literal["he", "she"]


class Pronoun(NamedTuple):
    """`person` is its subject form. The role "her" is an object or a possessive."""

    person: str
    role: Role


_FORMS: dict[str, dict[Role, str]] = {
    "he": {"subject": "he", "object": "him", "possessive": "his", "reflexive": "himself"},
    "she": {"subject": "she", "her": "her", "possessive": "hers", "reflexive": "herself"},
    "it": {"either": "it", "possessive": "its", "reflexive": "itself"},
    "they": {
        "subject": "they",
        "object": "them",
        "possessive": "their theirs",
        "reflexive": "themselves themself",
    },
    "i": {"subject": "i", "object": "me", "possessive": "my mine", "reflexive": "myself"},
    "we": {"subject": "we", "object": "us", "possessive": "our ours", "reflexive": "ourselves"},
    "you": {
        "either": "you thou ye",
        "object": "thee",
        "possessive": "your yours thy thine",
        "reflexive": "yourself yourselves thyself",
    },
}
PERSON_LABELS = ("per", "person")  # in lower case
PERSONS = tuple(_FORMS)  # trained weights depend on the order
PRONOUNS = {
    form: Pronoun(person, role)
    for person, roles in _FORMS.items()
    for role, forms in roles.items()
    for form in forms.split()
}

_TITLES: dict[str, Gender] = {
    **dict.fromkeys("mr mister sir lord monsieur herr signor señor uncle".split(), "he"),
    **dict.fromkeys("mrs miss ms lady dame madame mme mademoiselle frau aunt".split(), "she"),
}
_NOUNS: dict[str, Gender] = {
    **dict.fromkeys(
        """man boy gentleman husband father son brother uncle nephew grandfather grandson widower
        boyfriend king prince spokesman""".split(),
        "he",
    ),
    **dict.fromkeys(
        """woman girl lady wife mother daughter sister aunt niece grandmother granddaughter widow
        girlfriend queen princess spokeswoman chairwoman actress""".split(),
        "she",
    ),
}


def is_pronoun(forms: Sequence[str], index: int) -> bool:
    """Whether the word is one, as "US", "IT" and the "i" of "i.e." are not."""
    form = forms[index]
    if form.lower() not in PRONOUNS:
        return False
    if form == "i":
        return forms[index + 1 : index + 2] not in (["."], [")"])
    nearby = (*forms[max(index - 1, 0) : index], *forms[index + 1 : index + 2])
    return form not in ("US", "IT") or any(len(word) > 1 and word.isupper() for word in nearby)


def title_at(forms: Sequence[str], first: int) -> int | None:
    """The word that is the title of the name at `first`, be it inside the name or before it."""
    before = first - 1 - (first > 1 and forms[first - 1] == ".")
    for index in (first, before):
        if index >= 0 and forms[index].lower() in _TITLES and forms[index][0].isupper():
            # Only an abbreviation has a full stop. "Yes, Sir. Tom is here" has none.
            if index < first - 1 and forms[index].lower() not in ("mr", "mrs", "ms", "mme"):
                return None
            return index
    return None


def gender_of(word: str) -> Gender | None:
    """What a title or a pronoun, in lower case, says of its person."""
    person = PRONOUNS[word].person if word in PRONOUNS else _TITLES.get(word)
    return "he" if person == "he" else "she" if person == "she" else None


def gender_of_noun(noun: str) -> Gender | None:
    return _NOUNS.get(noun)


def titles_clash(a: str, b: str) -> bool:
    """Mr., Mrs. and Miss Bennet are three people."""
    return bool(a and b) and (gender_of(a) != gender_of(b) or {a, b} == {"mrs", "miss"})
