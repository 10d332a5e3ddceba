"""What makes two names equal, and whether one means the same in another document."""

import re
import unicodedata

from spanwise.document import UNTYPED
from spanwise.text.english.pronouns import PERSON_LABELS

Words = tuple[str, ...]
Key = tuple[str, Words]  # a label and the words of a name

ORGANIZATIONS = {"org", "organization", "organisation", "company"}
THINGS = {"loc", "location", "gpe", "misc", *ORGANIZATIONS}
TIMES, _NUMBERS = {"time", "date"}, {"num", "number", "value"}
_PEOPLE = {*PERSON_LABELS, "people", UNTYPED.lower()}
_TITLES = frozenset(
    "mr mrs ms miss mx dr doctor prof professor sir dame lord lady madam madame president senator "
    "governor mayor judge justice general colonel major captain lieutenant sergeant rev reverend "
    "father sister king queen prince princess aunt uncle st saint sen gov rep gen col capt "
    "lt sgt hon officer detective inspector agent coach prime minister vice secretary chief "
    "chairman chancellor admiral commander bishop rabbi imam nurse brother herr frau monsieur "
    "mme señor señora signor baron count countess duke duchess earl".split()
)
# With these a name is still only a surname: "van Gogh", "Smith Jr".
_PARTICLES = frozenset(
    "van von de der den da di del della du la le al el bin ibn jr sr o d".split()
)
_LEGAL_FORMS = frozenset(
    "inc incorporated ltd limited llc llp lp plc gmbh corp corporation co company ag sa se nv bv "
    "spa pty oyj kk".split()
)


def name_words(name: str, *, hyphens_part: bool = True) -> Words:
    """Case, accents, full stops and "the" make no difference."""
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", name) if not "\u0300" <= c <= "\u036f"
    )
    folded = re.sub(r"['\u2019]s$|(?<=\b\w)\.(?=\w\b)", "", letters.casefold())
    folded = folded.replace("&", " and ").replace("-", " " if hyphens_part else "")
    words = re.findall(r"[^\s.,'\u2019\"()\u2013]+", folded)
    return tuple(words[words[:1] == ["the"] and len(words) > 1 :])


def without_legal_form(words: Words) -> Words:
    """Without "Inc.", "Co., Ltd." or "& Co."."""
    end = len(words)
    while end > 1 and words[end - 1] in _LEGAL_FORMS:
        end -= 1 + (end > 2 and words[end - 2] == "and")
    return words[:end]


def name_key(label: str, name: str) -> Key:
    words = name_words(name, hyphens_part=label.lower() in THINGS)  # Lloyd-Jones is one surname
    return label, words if label.lower() in _PEOPLE else without_legal_form(words)


def identifies(key: Key) -> bool:
    """Whether the name would mean the same in another document."""
    kind, words = key[0].lower(), key[1]
    if kind in TIMES:
        return any(re.fullmatch(r"\d{4}s?", word) for word in words)
    if kind in THINGS or kind in _NUMBERS:
        return bool(words) and kind in THINGS
    proper = [word for word in words if word not in _TITLES and word not in _PARTICLES]
    if kind in _PEOPLE:  # initials identify nobody either
        return sum(len(word) > 1 or not word.isascii() for word in proper) > 1
    return len(proper) > 1 or len(proper) == len(words) == 1
