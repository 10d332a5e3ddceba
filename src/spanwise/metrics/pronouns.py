"""GAP's score, for any document: are "he" and "she" in one entity with the right name?"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from spanwise.document import Document, Entity, Mention
from spanwise.metrics.counts import Counts
from spanwise.text.english.pronouns import Gender, gender_of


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
    names = {"he": "masculine", "she": "feminine"}
    return score_gap_counts({names[gender]: totals[gender] for gender in sorted(totals)})


def score_gap_counts(by_gender: Mapping[str, Counts]) -> dict[str, float]:
    """`bias` is the feminine F1 as a percentage of the masculine one."""
    if not by_gender:
        return {}
    scores = sum(by_gender.values(), Counts()).scores("pronoun")
    scores |= {f"{gender}_f1": counts.f1 for gender, counts in by_gender.items()}
    if scores.get("masculine_f1") and scores.get("feminine_f1"):
        scores["bias"] = 100 * scores["feminine_f1"] / scores["masculine_f1"]
    return scores


def _name_offsets(entity: Entity) -> Iterator[int]:
    return (i for m in entity.mentions if m.kind == "name" for i in range(m.start, m.end))
