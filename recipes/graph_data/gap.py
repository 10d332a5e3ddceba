"""GAP's texts with all their names, so that a pronoun has every rival that it will meet in use."""

from pathlib import Path

from chains import assembled
from teacher import Teacher

from spanwise import Document, Mention
from spanwise.formats.datasets import DatasetReader


def completed_gap(data: Path, teacher: Teacher, *, n_tuning: int) -> list[Document]:
    """The last `n_tuning` documents stay as they are."""
    items = DatasetReader().read(data / "pronouns/gap/gap-development.tsv.gz")
    documents = [item.document for item in items]
    training, tuning = documents[:-n_tuning], documents[-n_tuning:]
    predicted = teacher.names(document.text for document in training)
    return [*filter(None, map(_completed, training, predicted)), *tuning]


def _completed(gold: Document, predicted: Document) -> Document | None:
    """None if the pronoun means neither name and may mean a third, since GAP does not say which."""
    given = [mention for entity in gold.entities for mention in entity.mentions]
    chains, used = [], set()
    for entity in gold.entities:
        mentions = [m for m in entity.mentions if m.kind == "pronoun"]
        for name in (m for m in entity.mentions if m.kind == "name"):
            rivals = [m for m in given if m != name]
            mentions += _chain(name, rivals, predicted, used)
        chains.append(("PER", mentions))
    for entity in predicted.entities:
        free = [m for m in entity.mentions if m not in used and not _overlaps(m, given)]
        if free and entity.label == "PER" and len(gold.entities) == 3:
            return None
        chains.append((entity.label, free))
    return assembled(gold, chains, annotated=("name",))


def _chain(
    name: Mention, rivals: list[Mention], predicted: Document, used: set[Mention]
) -> list[Mention]:
    """The name as the model would cut it, with the names that the model joins to it."""
    for entity in predicted.entities:
        found = [m for m in entity.mentions if _overlaps(m, [name]) and not _overlaps(m, rivals)]
        inside = len(found) == 1 and (found[0].end == name.end or found[0].start == name.start)
        if inside and entity.label == "PER":
            others = [m for m in entity.mentions if m not in used and not _overlaps(m, rivals)]
            if any(_overlaps(m, rivals) for m in entity.mentions):  # it has fused the two
                others = [m for m in others if m.text == found[0].text]
            used.update(others)
            return others or [name]
    return [name]


def _overlaps(mention: Mention, others: list[Mention]) -> bool:
    return any(mention.start < other.end and other.start < mention.end for other in others)
