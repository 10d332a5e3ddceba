"""The people, firms and places of invented stories, by the letter of their slot."""

import calendar
from dataclasses import dataclass
from random import Random

from lexicon import GENDERS, Lexicon

_REAL = 0.5
_TRADES = """Systems Foods Logistics Energy Bank Motors Labs Media Capital Holdings Textiles
    Shipping Robotics Pharmaceuticals Insurance Airlines Software Mining Partners Industries
    Technologies Brewery Engineering Analytics Mills Group Electric Marine Studios Health""".split()
_TOWN_ENDINGS = "ton ford bury by field mouth ville wick stead dale haven burg port ham".split()
_TITLE_WORDS = """Winter Salt Glass Orchard River Lantern Harvest Silence Iron Garden Shadow Tide
    Stranger Crown Letter Island Morning Road Ember Mirror""".split()
_COUNTRIES = """France Germany Canada Brazil Japan Kenya Norway India Australia Mexico Poland
    Ireland Portugal Nigeria Chile Egypt Sweden Italy Spain Vietnam""".split()

# {0} and {1} are name words, {t} is a trade, and {a} and {b} are words for a title.
_FIRMS = ["{0} {t}"] * 5 + ["{0}", "{0}", "{0} {t} Ltd", "{0} Inc.", "{0} & {1}", "{a} {t}"]
_FIRMS += ["{0} Corporation", "{0} {t} GmbH", "{0} {t} LLC", "{0}{a}"]
_PATTERNS = {
    "O": ("ORG", _FIRMS),
    "U": ("ORG", ["{0} University", "{0} College", "{0} Polytechnic", "{0} State University"]),
    "I": ("ORG", ["{0} Hospital", "{0} Institute", "{0} Trust", "{0} Museum", "{0} Foundation"]),
    "J": ("ORG", ["{0} Herald", "{0} Times", "{0} Gazette", "{0} Post"]),
    "P": ("ORG", ["{a} Party", "{0} Alliance", "Liberal Party", "Green Party", "Labour Party"]),
    "T": ("ORG", ["{0} United", "{0} Rovers", "FC {0}", "{0} City"]),
    "G": ("ORG", ["{a} {b}", "{0}"]),
    "L": (
        "LOC",
        ["{0}"] * 6 + ["{0}{e}"] * 3 + ["Port {0}", "{0} Springs", "East {0}", "{c}", "{c}"],
    ),
    "R": ("LOC", ["{0} County", "{0}shire", "{0} Province"]),
    "V": ("LOC", ["{0} River", "River {0}"]),
    "F": ("LOC", ["{0} Hall", "{0} Castle", "{0} Park", "{0} Abbey"]),
    "K": ("LOC", _COUNTRIES),
    "W": ("MISC", ["The {a} {b}", "{a} and {b}", "The {a} of {0}", "A {a} in {0}", "{a} {b}"]),
    "X": ("MISC", ["{0} {n}", "{0}", "{0} Pro", "{a}{b}"]),
    "Z": ("MISC", ["{0} Prize", "{0} Medal", "{0} Award"]),
    "Y": ("TIME", ["{y}"]),
    "D": ("TIME", ["{n} {m} {y}", "{m} {n}, {y}"]),
    "E": ("TIME", [*calendar.day_name, "{n} {m}", "{m} {n}"]),
    "N": ("NUM", ["{n} million", "{n},000", "{n},500"]),
}
_CITIES = """London Paris Berlin Chicago Toronto Madrid Dublin Sydney Boston Lisbon Oslo Mumbai
    Seattle Leeds Lyon Munich Austin Nairobi Denver Zurich""".split()
_SAME_KIND = {"B": "A", "C": "A", "Q": "O", "M": "L", "y": "Y"}


@dataclass(frozen=True, eq=False)
class Figure:
    kind: str
    label: str
    name: str
    short_names: tuple[str, ...] = ()
    gender: str | None = None


def kind_of(slot: str) -> str:
    return _SAME_KIND.get(slot, slot)


def new_figure(kind: str, lexicon: Lexicon, random: Random, namesake: Figure | None) -> Figure:
    """A town or a firm takes a word of its name from the `namesake`, a person."""
    words = [lexicon.surname(random, _REAL) for _ in range(2)]
    if kind == "A":
        gender = random.choice(GENDERS)
        given = lexicon.given_name(random, 0.7, gender)
        if random.random() < 0.1:
            return Figure(kind, "PER", given, gender=gender)
        return Figure(kind, "PER", f"{given} {words[0]}", (words[0], words[0], given), gender)

    if namesake:
        words[0] = namesake.name.split()[-1]
    label, patterns = _PATTERNS[kind]
    first, second = random.sample(_TITLE_WORDS, 2)
    pattern = "{0}" if namesake and kind == "L" else random.choice(patterns)
    name = pattern.format(
        *words,
        a=first,
        b=second,
        c=random.choice(_CITIES),
        e=random.choice(_TOWN_ENDINGS),
        t=random.choice(_TRADES),
        n=random.randint(2, 28),
        m=calendar.month_name[random.randint(1, 12)],
        y=random.randint(1930, 2035),
    )
    shortens = kind == "O" and pattern.startswith("{0} ") and not namesake
    return Figure(kind, label, name, (words[0],) if shortens else ())
