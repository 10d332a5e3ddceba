"""Documents whose relations have details, and whose entities have types of the user's own."""

from dataclasses import replace

from spanwise import Detail, Document, Entity, Mention, Relation, Span

from helpers import hostile_document


def deal(price="$5 million", name="deal"):
    """Its ids are not its indices, so that a writer which confuses them fails."""
    first = f"Acme Mills bought Nova Labs for {price} in May 2021."
    text = f"{first} Its drug Zorvan causes nausea."
    labels = {
        "Acme Mills": "ORG",
        "Nova Labs": "ORG",
        price: "NUM",
        "May 2021": "TIME",
        "Zorvan": "drug",
        "nausea": "side effect",
    }
    entities = [
        Entity(10 + n, words, label, [Mention(at := text.index(words), at + len(words), words)])
        for n, (words, label) in enumerate(labels.items())
    ]
    details = {"price": Detail(12, 0.9), "date": Detail(13, 0.6)}
    relations = [
        Relation(10, 11, "acquired", None, 0.95, [Span(0, len(first))], details),
        Relation(14, 15, "causes", None, 0.8, [Span(len(first) + 1, len(text))]),
    ]
    return Document(text, id=name, entities=entities, relations=relations)


def deals():
    """Two sources agree on the price, and one does not."""
    return [deal(name="a"), deal("$6 million", "b"), deal(name="c")]


def without_details(document):
    return replace(document, relations=[replace(r, details={}) for r in document.relations])


def hostile_detail(words):
    """`words` also stand as a detail's name and as its value."""
    document = hostile_document(words)
    return replace(document, relations=[replace(document.relations[0], details={words: Detail(0)})])
