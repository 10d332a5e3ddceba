"""Cut each noun phrase down to the name inside it, or to a nominal that ends in its noun."""

from collections import defaultdict
from collections.abc import Iterable

from corpora import Annotated, NounPhrase
from teacher import Teacher

from spanwise import Document, Entity, Mention, Span
from spanwise.decoding.anaphors import LONGEST_NOMINAL
from spanwise.document import best_name
from spanwise.text.words import word_spans

# DocRED leaves these out of a person's name.
_TITLES = frozenset(
    """mr mrs miss ms dr sir lord captain colonel major general professor aunt uncle madame mme
    monsieur mademoiselle master king president doctor the old poor little young dear""".split()
)


def with_names(sources: list[Annotated], teacher: Teacher) -> list[Document]:
    predicted = teacher.names(source.document.text for source in sources)
    return [_document(*pair) for pair in zip(sources, predicted, strict=True)]


def assembled(source: Document, chains: Iterable[tuple[str, list[Mention]]], annotated=None):
    entities = []
    for label, mentions in chains:
        plain = [Mention(m.start, m.end, m.text, m.kind) for m in mentions]
        if ordered := sorted(plain, key=lambda mention: (mention.start, mention.end)):
            entities.append(Entity(len(entities), best_name(ordered), label, ordered))
    unlabelled = frozenset(["relations"])
    return Document(
        source.text, id=source.id, entities=entities, unlabelled=unlabelled, annotated=annotated
    )


def _document(source: Annotated, predicted: Document) -> Document:
    text = source.document.text
    names = {i: m for e in predicted.entities for m in e.mentions for i in range(m.start, m.end)}
    chains: defaultdict[int, list[Mention]] = defaultdict(list)
    taken: set[int] = set()  # the characters of names, pronouns and the nouns of nominals
    for phrase in sorted(source.phrases, key=lambda phrase: len(phrase.tokens)):
        label, head = source.labels[phrase.entity], phrase.tokens[phrase.head]
        mention = _mention(text, phrase, names.get(head.start), is_person=label == "PER")
        if mention is None or (mention.kind == "nominal" and label not in source.described):
            continue
        core = range(mention.start if mention.kind == "name" else head.start, mention.end)
        if taken.isdisjoint(core):
            taken.update(core)
            chains[phrase.entity].append(mention)

    found = [(source.labels[entity], mentions) for entity, mentions in chains.items()]
    # The annotators marked every person, but not dates, numbers or titles of works.
    for entity in (entity for entity in predicted.entities if entity.label != "PER"):
        rest = [m for m in entity.mentions if taken.isdisjoint(range(m.start, m.end))]
        texts = {mention.text for mention in rest}
        same = (mentions for _, mentions in found if any(m.text in texts for m in mentions))
        if (known := next(same, None)) is None:
            found.append((entity.label, rest))
        else:
            known += rest
    return assembled(source.document, found)


def _mention(
    text: str, phrase: NounPhrase, name: Mention | None, *, is_person: bool
) -> Mention | None:
    """`name` is the model's name at the phrase's head, if there is one."""
    tokens, head = phrase.tokens, phrase.tokens[phrase.head]
    words = [text[token.start : token.end] for token in tokens]
    if phrase.kind == "pronoun":
        return Mention(head.start, head.end, words[0], "pronoun")
    if name and not (tokens[0].start - len("the ") <= name.start and name.end <= tokens[-1].end):
        if not is_person or phrase.kind == "nominal":
            return None  # a part of a longer name
        name = None
    if name and not (is_person and words[phrase.head].islower()):
        span = Span(name.start, name.end)
    elif phrase.kind == "name":
        first = phrase.head
        while first and words[first - 1][0].isupper() and words[first - 1] not in ("The", "A"):
            first -= 1
        span = Span(tokens[first].start, head.end)
    else:
        written = text[tokens[0].start : head.end]
        fits = len(list(word_spans(written))) <= LONGEST_NOMINAL
        return Mention(tokens[0].start, head.end, written, "nominal") if fits else None

    for token, word, following in zip(tokens, words, tokens[1:], strict=False):
        is_title = is_person and word.lower().rstrip(".") in _TITLES
        if is_title and token.start <= span.start < following.start < span.end:
            span = Span(following.start, span.end)
    return Mention(span.start, span.end, text[span.start : span.end])
