"""TNE's news stories in the terms of graph-en: the teacher's names, in the annotators' chains."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from chains import assembled
from teacher import Nominals, Teacher

from spanwise import Document, Mention
from spanwise.decoding.anaphors import LONGEST_NOMINAL
from spanwise.text.english.grammar import it_is_empty
from spanwise.text.english.pronouns import PRONOUNS
from spanwise.text.words import word_spans

_TELLING = re.compile(r"he|him|she|her|they|them|the (company|firm|group|bank)", re.IGNORECASE)
_IT = re.compile(r"(?:(\w+) )?\b([Ii]t)\b(?=((?:\W+\w+){1,7}))")


def is_telling(record: dict) -> bool:
    """Whether the story has a third-person pronoun or a firm, and so is worth its cost."""
    return any(_TELLING.fullmatch(phrase["text"]) for phrase in record["nps"])


def stories_with_chains(records: Sequence[dict], teacher: Teacher) -> list[Document]:
    """They teach chains alone, since the teacher's faults in names would be learned as right."""
    found = teacher.mentions(map(_set_out, records))
    documents = [_document(record, *read) for record, read in zip(records, found, strict=True)]
    return list(filter(_teaches_chains, documents))


def _teaches_chains(document: Document) -> bool:
    """It needs an anaphor. A few stories have one phrase in two chains, and are left out."""
    mentions = [mention for entity in document.entities for mention in entity.mentions]
    distinct = len({(mention.start, mention.end) for mention in mentions}) == len(mentions)
    return distinct and any(mention.kind != "name" for mention in mentions)


def _set_out(record: dict) -> str:
    """The headline, the date and each paragraph get a line, and no offset moves."""
    letters = list(record["text"])
    for place in (record["title"][1], *(start - 1 for start, _ in record["paragraphs"])):
        if 0 <= place < len(letters) and letters[place] == " ":
            letters[place] = "\n"
    return "".join(letters)


def _document(record: dict, named: Document, nominals: Nominals) -> Document:
    phrases = {phrase["id"]: phrase for phrase in record["nps"]}
    owner = {i: e.id for e in named.entities for m in e.mentions for i in range(m.start, m.end)}
    labels = {entity.id: entity.label for entity in named.entities}
    chains = defaultdict(list, {entity.id: list(entity.mentions) for entity in named.entities})
    same: dict[int, int] = {}  # the entities that the annotators join to another
    for chain in record["coref"]:
        names, anaphors, kinds = Counter(), [], Counter()
        for phrase in (phrases[member] for member in chain):
            start, end, words = phrase["first_char"], phrase["last_char"], phrase["text"]
            joint = words.find(" and ")
            if joint >= 0 and start + joint not in owner:
                continue  # a group is none of its members
            if end - 1 in owner:
                names[same.get(owner[end - 1], owner[end - 1])] += 1
            elif words.lower() in PRONOUNS:
                anaphors.append(Mention(start, end, words, "pronoun"))
            elif end in nominals:
                mention, label = nominals.pop(end)
                anaphors.append(mention)
                kinds[label] += 1
            elif len(chain) > 1 and len(list(word_spans(words))) <= LONGEST_NOMINAL:
                anaphors.append(Mention(start, end, words, "nominal"))
        if names:
            [(entity, _), *others] = names.most_common()
            for other, _ in others:
                if labels[other] == labels[entity] and labels[entity] in ("PER", "ORG"):
                    chains[entity] += chains.pop(other)
                    same = {k: entity if v == other else v for k, v in same.items()}
                    same[other] = entity
        elif kinds or any(mention.kind == "pronoun" for mention in anaphors):
            entity = len(labels)
            labels[entity] = kinds.most_common(1)[0][0] if kinds else "MISC"
        else:
            continue
        chains[entity] += anaphors
    found = [(labels[entity], mentions) for entity, mentions in chains.items()]
    found += [("MISC", [it]) for it in _empty_its(named.text) if it.start not in owner]
    return assembled(Document(named.text, id=record["id"]), found, annotated=())


def _empty_its(text: str) -> Iterator[Mention]:
    """TNE marks no "it", so a rule marks those that refer to nothing."""
    for match in _IT.finditer(text):
        if it_is_empty((match[1] or "").lower(), re.findall(r"\w+|\S", match[3].lower())):
            yield Mention(*match.span(2), match[2], "pronoun")
