"""DWIE's own JSON: mentions at characters, concepts with tags, and relations between concepts."""

from collections import Counter, defaultdict

import msgspec

from spanwise.document import UNTYPED, Document, Entity, Mention, Relation, best_name
from spanwise.formats.records import Record

# A concept has every tag on its path through DWIE's hierarchy. These are the broadest but one.
_TYPES = "person organization location event ethnicity language time money role other".split()


class _Mention(msgspec.Struct):
    begin: int
    end: int  # exclusive, whatever DWIE's README says
    concept: int
    text: str | None = None


class _Concept(msgspec.Struct):
    concept: int
    tags: list[str] | None = None


class _Relation(msgspec.Struct):
    s: int
    p: str
    o: int


class _Article(msgspec.Struct):
    mentions: list[_Mention]
    concepts: list[_Concept]
    relations: list[_Relation] | None = None
    id: str | None = None
    content: str | None = None
    tags: list[str] = []


def parse_dwie(record: Record, repairs: Counter[str]) -> Document:
    """Concepts that the text never mentions go, with their relations, as in Xu and Choi 2022."""
    article = record.parse(_Article)
    if article.content is None:
        raise record.error(
            "this DWIE file has no `content`, since its repository leaves out the articles. Fetch "
            "them with its download script, and give the folder annos_with_content."
        )
    text, tags = article.content, {c.concept: c.tags or [] for c in article.concepts}
    owners: dict[tuple[int, int], int] = {}
    for mention in article.mentions:
        start, end = mention.begin, mention.end
        if not 0 <= start < end <= len(text) or mention.text not in (None, text[start:end]):
            raise record.error(
                f"the content at [{start}, {end}) is not the mention {mention.text!r}. Has the "
                "article changed since it was labelled?"
            )
        if mention.concept not in tags:
            raise record.error(f"the mention at {start} has the unknown concept {mention.concept}.")
        shared = owners.setdefault((start, end), mention.concept) != mention.concept
        repairs["mentions in two entities, kept in the first"] += shared

    chains = defaultdict(list)
    for (start, end), concept in sorted(owners.items()):
        chains[concept].append(Mention(start, end, text[start:end]))
    entities = [Entity(n, best_name(chain), _type(tags[n]), chain) for n, chain in chains.items()]
    relations = []
    for fact in article.relations or []:
        if fact.s == fact.o or not {fact.s, fact.o} <= chains.keys():
            repairs["triples of an entity with no mention, or with itself, left out"] += 1
        else:
            relations.append(Relation(fact.s, fact.o, fact.p))
    return Document(
        text,
        id=article.id,
        entities=entities,
        relations=relations,
        meta={"tags": article.tags},
        unlabelled=frozenset(["relations"] if article.relations is None else []),
        annotated=("name",),
    )


def _type(tags: list[str]) -> str:
    types = [tag.removeprefix("type::") for tag in tags if tag.startswith("type::")]
    return next((name for name in _TYPES if name in types), types[0] if types else UNTYPED)
