"""Invented lists, tables and rosters: many names in a window, and little or no prose."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from figures import Figure, Figures
from lexicon import Lexicon
from stories import Sentence, Story

from spanwise import Document, Entity, Mention, Relation, Span
from spanwise.formats.wikidata import PROPERTY_LABELS

# For rows about people and about firms: a column's headings, its figure and the fact it states.
# A list of words in place of a figure's letter gives cells that are no names.
_ROLES = ["Engineer", "Sales", "Director", "Finance", "Nurse", "Manager", "Legal", "Analyst"]
_STATES = ["Yes", "No", "Paid", "Open", "Pending", "Confirmed", "Active", "n/a"]
_COLUMNS = {
    "P": [
        (["Company", "Works for", "Organisation", "Employer", "Firm"], "O", "P108"),
        (["Birthplace", "Place of birth", "Born"], "L", "P19"),
        (["Lives in", "Residence", "Home town"], "L", "P551"),
        (["Date of birth", "DOB"], "Y", "P569"),
        (["Citizenship", "Nationality"], "N", "P27"),
        (["Visited", "Destination", "Venue"], "L", None),
        (["Reviewer", "Contact", "Buddy"], "P", None),
        (["Date", "Due", "Last seen"], "D", None),
        (["Salary", "Fee", "Amount"], "S", None),
        (["Role", "Department", "Job Title"], _ROLES, None),
        (["Status", "Attending"], _STATES, None),
    ],
    "O": [
        (["Headquarters", "Based in", "Head office"], "L", "P159"),
        (["Founded", "Established"], "Y", "P571"),
        (["Founder", "Founded by"], "P", "P112"),
        (["Country"], "N", "P17"),
        (["Owner", "Owned by"], "O", "P127"),
        (["Auditor", "Supplier", "Main Rival"], "O", None),
        (["Revenue", "Invoice Total", "Price"], "S", None),
        (["Staff", "Units"], "Q", None),
        (["Renewal", "Date"], "D", None),
        (["Status"], _STATES, None),
    ],
}
_FIRST_HEADINGS = {
    "P": ["Name", "Employee", "Full Name", "Person", "Speaker", "Member"],
    "O": ["Company", "Name", "Customer", "Vendor", "Account"],
}
_TITLES = {
    "P": ["Participants", "Present", "Guest List", "Team", "Authors", "Apologies", "Board Members"],
    "O": ["Sponsors", "Our Clients", "Suppliers", "Shortlist", "Partners", "Exhibitors"],
    "L": ["Offices", "Stops", "Tour Dates", "Locations", "Branches"],
}
_MARKERS = ["", "", "", "", "- ", "* ", "\u2022 ", "{n}. "]
_ROWS = [("", "\t", "")] * 3 + [("", " | ", "")] * 3 + [("| ", " | ", " |"), ("", ", ", "")]


class _Sheet:
    def __init__(self) -> None:
        self.text, self.entities, self.relations = "", {}, []

    def name(self, figure: Figure, form: str = "name") -> int:
        words = figure.forms.get(form, figure.forms["name"])
        new = Entity(len(self.entities), words, figure.label, [])
        entity = self.entities.setdefault((words, figure.label), new)
        entity.mentions.append(Mention(len(self.text), len(self.text) + len(words), words))
        self.text += words
        return entity.id

    def document(self, name: str) -> Document:
        entities = list(self.entities.values())
        return Document(
            self.text, id=name, entities=entities, relations=self.relations, annotated=("name",)
        )


def lists_and_tables(figures: Figures, random: Random, count: int) -> Iterator[Document]:
    for number in range(count):
        yield random.choice([_list, _table])(figures, random).document(f"sheet {number}")


def rosters(
    sentences: Sequence[Sentence], lexicon: Lexicon, random: Random, count: int
) -> Iterator[Document]:
    """Up to two dozen short sentences of one to four patterns, each about someone else."""
    short = [s for s in sentences if len(s.text) < 50 and 2 <= len(s.slots) <= 3]
    short = [s for s in short if "K" not in s.slots]  # there are too few countries to go round
    stating = [s for s in short if s.facts]
    for number in range(count):
        patterns = [random.choice(stating), *random.sample(short, random.choice([0, 0, 1, 3]))]
        story = Story(lexicon, random, recurring=random.choice(["", "", "L", "OL"]))
        for _ in range(random.randint(4, 24)):
            story.add(random.choice(patterns))
        document = story.document(f"roster {number}")
        yield replace(document, relations=[replace(r, score=1.0) for r in document.relations])


def _figure(letter: str, figures: Figures, random: Random) -> Figure:
    return figures.known_body() if letter == "O" and random.random() < 0.5 else figures.new(letter)


def _list(figures: Figures, random: Random) -> _Sheet:
    sheet, letter, marker = _Sheet(), random.choice("PPPOOL"), random.choice(_MARKERS)
    form = random.choice(["name"] * 6 + ["inverted", "first"])
    ending, has_role = random.choice(["\n", "\n", "\n\n"]), letter == "P" and random.random() < 0.2
    if random.random() < 0.7:
        sheet.text = random.choice(_TITLES[letter]) + random.choice(["", "", ":"]) + ending
    for number in range(1, random.randint(3, 14)):
        sheet.text += marker.format(n=number)
        sheet.name(_figure(letter, figures, random), form)
        sheet.text += f" ({random.choice(_ROLES)})" * has_role + ending
    return sheet


def _table(figures: Figures, random: Random) -> _Sheet:
    sheet, letter = _Sheet(), random.choice("PPO")
    columns = random.sample(_COLUMNS[letter], random.randint(1, 4))
    (left, between, right), ending = random.choice(_ROWS), random.choice(["\n", "\n", "\n\n"])
    headings = [random.choice(_FIRST_HEADINGS[letter]), *(random.choice(c[0]) for c in columns)]
    sheet.text = left + between.join(headings) + right + ending
    if left and ending == "\n":
        sheet.text += left + between.join(["---"] * len(headings)) + right + ending
    for _ in range(random.randint(2, 9)):
        start, facts = len(sheet.text), []
        sheet.text += left
        subject = sheet.name(_figure(letter, figures, random))
        for _, kind, key in columns:
            sheet.text += between
            if isinstance(kind, list):
                sheet.text += random.choice(kind)
            else:
                facts.append((sheet.name(_figure(kind, figures, random)), key))
        row = [Span(start, len(sheet.text))]
        sheet.relations += [
            Relation(subject, value, PROPERTY_LABELS[key], key, 1.0, row)
            for value, key in facts
            if key and value != subject
        ]
        sheet.text += right + ending
    return sheet
