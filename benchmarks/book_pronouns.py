"""How often a third-person pronoun in LitBank's dev books is given to the right named person.

    python benchmarks/book_pronouns.py DATA [MODEL]

The pronouns are each "he" and "she", in any case, whose gold chain is a person with a name. The
baseline takes the nearest person that the model has named before the pronoun.
"""

import sys
from collections import Counter
from pathlib import Path

from spanwise import Extractor
from spanwise.text.english.pronouns import gender_of

sys.path.insert(0, str(Path(__file__).parents[1] / "recipes/graph_data"))
from corpora import litbank


def verdicts(book, extractor):
    """(method, verdict) for each pronoun. An entity is the gold one that most of its names head."""
    text = book.document.text
    predicted = extractor.extract(text, check=False)
    heads = {p.tokens[p.head].end: p.entity for p in book.phrases if p.kind == "name"}
    people = {entity for entity in heads.values() if book.labels[entity] == "PER"}
    meant, owner, person_names = {}, {}, []
    for entity in predicted.entities:
        names = [m for m in entity.mentions if m.kind == "name"]
        votes = Counter(heads[m.end] for m in names if m.end in heads)
        if names:
            meant[entity.id] = votes.most_common(1)[0][0] if votes else None
            owner |= {mention.start: entity.id for mention in entity.mentions}
        person_names += [(m.end, entity.id) for m in names if entity.label == "PER"]

    for phrase in book.phrases:
        span = phrase.tokens[0]
        gendered = phrase.kind == "pronoun" and gender_of(text[span.start : span.end].lower())
        if gendered and phrase.entity in people:
            nearest = max((n for n in person_names if n[0] <= span.start), default=(0, None))[1]
            for method, entity in (("model", owner.get(span.start)), ("nearest", nearest)):
                right = entity is not None and meant[entity] == phrase.entity
                yield method, "right" if right else "no name" if entity is None else "wrong"


def report(books, extractor):
    counts = Counter(verdict for book in books for verdict in verdicts(book, extractor))
    total = counts.total() // 2
    print(f"| {total:,} pronouns | Right | Wrong | Given no name |")
    for method in ("model", "nearest"):
        cells = (f"{counts[method, v] / total:.1%}" for v in ("right", "wrong", "no name"))
        print(f"| {method} | {' | '.join(cells)} |")


if __name__ == "__main__":
    report(litbank(Path(sys.argv[1]), "dev"), Extractor.load(*sys.argv[2:]))
