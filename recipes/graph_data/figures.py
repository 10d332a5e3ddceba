"""The people, firms, places and values of scenes and tables, each with the forms of its name."""

import calendar
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from random import Random

from cast import new_figure
from lexicon import GENDERS, Lexicon

from spanwise import Document


def _listed(words: str) -> list[str]:
    return [item.strip() for item in words.split(",")]


_TRADES = _listed(
    """brewer, retailer, carmaker, airline, insurer, lender, miner, publisher, housebuilder, grocer,
    drugmaker, chipmaker, shipbuilder, steelmaker, broadcaster, caterer, jeweller, baker, utility,
    distiller, hotelier, printer, haulier, bookmaker, toymaker, refiner, developer, bank, dairy,
    software firm, biscuit maker, sofa chain, oil explorer, tour operator, coffee trader,
    phone firm, paper mill, rail operator, cement maker, fashion label, sugar group,
    games studio, parts maker, shipping line, pub operator, tyre maker, wine merchant"""
)
_SECTORS = _listed(
    """Communications, Devices, Industries, Foods, Energy, Systems, Motors, Resources, Holdings,
    Group, Technologies, Pharma, Media, Logistics, Electric, International, Steel, Brands, Air"""
)
_FIRMS = ["{0} {s}"] * 6 + ["{0}", "{0}", "{0} & {1}", "{0} {s} Inc", "{0} {s} Ltd", "{0} Corp"]
_FIRMS += ["{0} AG", "{0} plc", "Grupo {0}", "Banco {0}", "{0} {1}", "{0}-{1}", "{0} {s}, Inc."]
_WITH_INITIALS = ["{0} & {1}"] * 2 + ["{0} & {0}", "{0} {1} {s}", "{0} {s} Group", "{0} {s} {t}"]
_BROKERS = ["{0} {1}"] * 3 + [f"{{0}} {w}" for w in _listed("Securities, Capital, Research, Bank")]
_NATIONS = _listed(
    """France French, Germany German, Japan Japanese, Italy Italian, Spain Spanish, India Indian,
    Sweden Swedish, Brazil Brazilian, Canada Canadian, China Chinese, Norway Norwegian, UK British,
    Switzerland Swiss, Ireland Irish, Poland Polish, Mexico Mexican, Kenya Kenyan, US American,
    Denmark Danish, Australia Australian, Turkey Turkish, Finland Finnish, Netherlands Dutch"""
)
_STATES = _listed(
    """Ohio, Texas, Illinois, Georgia, Vermont, Kansas, Ontario, Virginia, Missouri, Kentucky, Iowa,
    California, Tennessee, Scotland, England, Massachusetts, Indiana, Queensland, New Jersey"""
)
_RIVERS = _listed(
    """Rhine, Nile, Mekong, Niger, Volga, Rhone, Ebro, Ganges, Indus, Thames, Loire, Elbe, Amazon,
    Mississippi, Zambezi, Orinoco, Severn, Vistula, Yangtze, Hudson, Okavango, Tagus"""
)
_ROMAN = _listed("I, II, III, IV, V, VI, VII, VIII, IX")
_SUMS = ["{c}{d}m", "{c}{d}bn", "{c}{n}m", "{c}{n}k", "{c}{d} million", "{c}{n} billion", "{c}{n}"]
_SUMS += ["{c}{n},{t}", "{c}{n}.99", "{n}m euros", "{d}bn yen", "EUR {n},{t}", "{n} million pounds"]
_DATES = ["{n} {m} {y}", "{m} {n}, {y}", "{n} {m}", "{m} {n}", "{w}", "{w}", "{y}-{k:02}-{n:02}"]
_DATES += ["{n:02}/{k:02}/{y}", "{n} {m:.3} {y}"]
_UNNAMED = {"p": "PER", "m": "PER", "w": "PER", "g": "PER", "o": "ORG", "l": "LOC", "x": "MISC"}


@dataclass(frozen=True, eq=False)
class Figure:
    label: str
    forms: dict[str, str] = field(default_factory=dict)
    gender: str | None = None


class Figures:
    """P is a person, M a man and W a woman; O is a firm, G one with initials, K a broker and I an
    institution; L is a town, U a state, N a nation and R a river; X is a product; D is a date, Y a
    year, S a sum of money and Q a quantity; Z only lends numbers and letters.
    """

    def __init__(self, lexicon: Lexicon, labelled: Sequence[Document], random: Random) -> None:
        self._lexicon, self._random = lexicon, random
        known = defaultdict(set)
        for entity in (entity for document in labelled for entity in document.entities):
            if entity.name.istitle() and len(entity.name.split()) <= 3:
                known[entity.label].add(entity.name)
        self._people = sorted(n.split() for n in known["PER"] if len(n.split()) == 2)
        self._bodies = sorted(known["ORG"])

    def new(self, letter: str, unlike: Iterable[Figure] = ()) -> Figure:
        used = {f.forms.get(key) for f in unlike for key in ("name", "first", "last", "trade")}
        while True:
            figure = self._drawn(letter)
            if used.isdisjoint(figure.forms.values()):
                return figure

    def known_body(self) -> Figure:
        return Figure("ORG", {"name": self._random.choice(self._bodies)})

    def _drawn(self, letter: str) -> Figure:
        random = self._random
        if letter in _UNNAMED:
            gender = {"m": "he", "w": "she"}.get(letter, random.choice(GENDERS))
            return Figure(_UNNAMED[letter], gender=gender)
        if letter in "PMW":
            return self._person({"M": "he", "W": "she"}.get(letter))
        if letter in "OGK":
            return self._firm({"O": _FIRMS, "G": _WITH_INITIALS, "K": _BROKERS}[letter])
        if letter in "LIX":
            figure = new_figure(letter, self._lexicon, random, None)
            return Figure(figure.label, {"name": figure.name, "short": figure.name.split()[0]})
        if letter == "N":
            return Figure(
                "LOC", dict(zip(("name", "adj"), random.choice(_NATIONS).split(), strict=True))
            )
        if letter in "UR":
            rivers = [*_RIVERS, *(self._lexicon.invented(random) for _ in range(9))]
            return Figure("LOC", {"name": random.choice(_STATES if letter == "U" else rivers)})
        return self._value(letter)

    def _person(self, gender: str | None) -> Figure:
        """Where no gender is asked for, a given name may be one whose gender is not known."""
        random = self._random
        is_free, gender = gender is None, gender or random.choice(GENDERS)
        first = self._lexicon.given_name(random, 0.95, gender)
        if is_free and random.random() < 0.35:
            first = random.choice(self._people)[0]
            gender = self._lexicon.genders.get(first, gender)
        last = random.choice([self._lexicon.surname(random, 0.8), random.choice(self._people)[1]])
        titles = ["Mr", "Mr.", "Mr.", "Dr"] if gender == "he" else ["Ms", "Ms.", "Mrs.", "Dr."]
        initial = random.choice("ABCDEGHJKLMRST")
        given = random.choice([first, f"{first} {initial}.", f"{first} {initial}.", f"{first[0]}."])
        forms = {"name": f"{first} {last}", "first": first, "last": last, "upper": last.upper()}
        forms |= {"title": random.choice(titles), "inverted": f"{last}, {given}"}
        return Figure("PER", forms, gender)

    def _firm(self, patterns: list[str]) -> Figure:
        random = self._random
        words = [self._lexicon.surname(random, 0.35) for _ in range(2)]
        sector, second = random.sample(_SECTORS, 2)
        name, trade = (
            random.choice(patterns).format(*words, s=sector, t=second),
            random.choice(_TRADES),
        )
        forms = {"name": name, "short": words[0], "trade": trade, "Trade": trade.capitalize()}
        return Figure("ORG", forms | {"initials": "".join(word[0] for word in name.split())})

    def _value(self, letter: str) -> Figure:
        random = self._random
        small, month, year = random.randint(1, 8), random.randint(1, 12), random.randint(1975, 2032)
        amount, decimal = random.randint(2, 990), f"{random.randint(1, 199) / 10}"
        if letter in "DY":
            date = random.choice(_DATES if letter == "D" else ["{y}"]).format(
                n=random.randint(1, 28),
                k=month,
                m=calendar.month_name[month],
                y=year,
                w=random.choice(list(calendar.day_name)),
            )
            return Figure("TIME", {"name": date})
        if letter == "S":
            sign = random.choice(["$", "$", "£", "£", "€", "€", "¥", "US$", "A$", "₹"])
            thousands = random.choice(["000", "500", "250"])
            money = random.choice(_SUMS).format(c=sign, n=amount, d=decimal, t=thousands)
            return Figure("NUM", {"name": money})
        share = random.choice([decimal, str(random.randint(2, 60))])
        forms = {"name": f"{amount * random.choice([1, 10, 100]):,}", "figure": str(small)}
        forms |= {"percent": share + random.choice(["%", "%", " per cent", " percent"])}
        forms |= {"signed": f"{random.choice('+-')}{share}%", "next_figure": str(small + 1)}
        forms |= {"roman": _ROMAN[small - 1], "next_roman": _ROMAN[small]}
        return Figure("NUM", forms | {"letter": random.choice("ABCDEFGHJKLMRSTW")})
