"""GAP's score, for any document: are "he" and "she" in one entity with the right name?"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from spanwise.document import Document, Entity, Mention
from spanwise.metrics.counts import Counts
from spanwise.text.pronouns import Gender, gender_of


def gendered_pronouns(document: Document) -> Iterator[tuple[Mention, Gender, Entity]]:
    for entity in document.entities:
        for mention in entity.mentions:
            if mention.kind == "pronoun" and (gender := gender_of(mention.text.lower())):
                yield mention, gender, entity


def score_pronouns(pairs: Iterable[tuple[Document, Document]]) -> dict[str, float]:
    """Each gold pronoun and each gold entity with a name make one decision.

    The prediction says yes if a name in the pronoun's entity overlaps one of that entity's.
    """
    totals: defaultdict[Gender, Counts] = defaultdict(Counts)
    for gold, predicted in pairs:
        named = {offset: e.id for e in gold.entities for offset in _name_offsets(e)}
        chosen: dict[tuple[int, int], set[int]] = {}
        for entity in predicted.entities:
            meant = {named[offset] for offset in _name_offsets(entity) if offset in named}
            chosen |= {(mention.start, mention.end): meant for mention in entity.mentions}
        have_names = set(named.values())
        for pronoun, gender, entity in gendered_pronouns(gold):
            given = chosen.get((pronoun.start, pronoun.end), set())
            totals[gender] += Counts.of_sets({entity.id} & have_names, given)
    if not totals:
        return {}
    both = sum(totals.values(), Counts())
    scores = {"pronoun_f1": both.f1, "pronoun_precision": both.precision}
    scores["pronoun_recall"] = both.recall
    names = {"he": "masculine_f1", "she": "feminine_f1"}
    return scores | {names[gender]: totals[gender].f1 for gender in sorted(totals)}


def _name_offsets(entity: Entity) -> Iterator[int]:
    return (i for m in entity.mentions if m.kind == "name" for i in range(m.start, m.end))
