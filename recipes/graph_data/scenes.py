"""Short invented texts with all their names and chains, from the patterns of scenes.txt.

A pattern is a line under `## rule`. In it, <rule> is any pattern of that rule and {a|b} a choice.
A slot is a letter of figures.py, with a digit to tell two apart:

    [P] [P.last]   a name, or another form of it        [O=the firm]      a nominal
    [P:he/she]     a pronoun, by gender                 [l+%R.name Bay]   a name made here
    %O.trade       a figure's words, as plain text      [x:it]            of nothing named

A slot in lower case has no name of its own.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

from chains import assembled
from figures import Figure, Figures

from spanwise import Document, Mention

# How many texts each rule gives, as shares.
_SHARES = {"news": 20, "company": 7, "letter": 9, "transcript": 6, "plural": 7, "family": 7}
_SHARES |= {"places": 7, "namesakes": 7, "objects": 6, "speech": 6, "empty": 4, "values": 4}
_SHARES |= {"numbered": 3, "inverted": 5, "chat": 6, "post": 3, "letters": 3}

_RULE = re.compile(r"<([a-z-]+)>")
_CHOICE = re.compile(r"\{([^{}]*)\}")
_PART = re.compile(
    r"\[(?P<slot>\w\d?)(?:(?:\.(?P<form>\w+))?\]|(?P<opens>[:=+]))"
    r"|%(?P<source>\w\d?)\.(?P<words>\w+)|(?P<closes>\])|(?P<plain>[^][%]+)"
)
_KINDS = {":": "pronoun", "=": "nominal", "+": "name"}


def read_rules() -> dict[str, list[str]]:
    rules: dict[str, list[str]] = {}
    for line in Path(__file__).with_name("scenes.txt").read_text("utf-8").splitlines():
        if line.startswith("## "):
            patterns = rules[line[3:]] = []
        elif line and not line.startswith("#"):
            patterns.append(line.replace("\\n", "\n"))
    return rules


def scenes(figures: Figures, random: Random, count: int) -> Iterator[Document]:
    rules = read_rules()
    for number, rule in enumerate(random.choices(list(_SHARES), list(_SHARES.values()), k=count)):
        pattern = f"<{rule}>"
        while _RULE.search(pattern):
            pattern = _RULE.sub(lambda name: random.choice(rules[name[1]]), pattern)
        while _CHOICE.search(pattern):
            pattern = _CHOICE.sub(lambda choice: random.choice(choice[1].split("|")), pattern)
        pattern = re.sub(" +", " ", pattern)
        yield _written(pattern, figures, random, f"{rule} {number}", lower=rule == "chat")


def _written(pattern: str, figures: Figures, random: Random, name: str, *, lower: bool) -> Document:
    text, opened = "", []
    cast: dict[str, Figure] = {}
    chains: defaultdict[str, list[Mention]] = defaultdict(list)

    def figure(slot: str) -> Figure:
        if slot not in cast:
            cast[slot] = figures.new(slot[0], unlike=cast.values())
        return cast[slot]

    for part in _PART.finditer(pattern):
        if part["plain"]:
            words = part["plain"]
            if opened and opened[-1][1] == "pronoun":
                words = words.split("/")[-(figure(opened[-1][0]).gender == "she")]
            text += words.removeprefix(".") if text.endswith(".") else words
        elif part["source"]:
            text += figure(part["source"]).forms[part["words"]]
        elif part["opens"]:
            opened.append((part["slot"], _KINDS[part["opens"]], len(text)))
        elif part["closes"]:
            slot, kind, start = opened.pop()
            chains[slot].append(Mention(start, len(text), text[start:], kind))
            if kind == "name":
                figure(slot).forms.update(name=text[start:], stem=text[start:].rsplit(" ", 1)[0])
        else:
            forms, form = figure(part["slot"]).forms, part["form"] or "name"
            form = random.choice(["last", "last", "mr", "name"]) if form == "again" else form
            if form == "mr":
                text, form = f"{text}{forms['title']} ", "last"
            words = forms[form].lower() if lower else forms[form]
            chains[part["slot"]].append(Mention(len(text), len(text) + len(words), words))
            text += words
    labelled = [(figure(slot).label, mentions) for slot, mentions in chains.items()]
    return assembled(Document(text, id=name), labelled, annotated=("name",))
